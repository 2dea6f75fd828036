package infer_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"codemap/pkg/internal/program/infer"
	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/scan/scantest"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

// change is a project's files before and after an edit.
type change [2]map[string]string

// readChanges reads testdata/refresh.txtar, which explains its format. The changes are by the kind of key that they need.
func readChanges(t *testing.T) map[string]change {
	archive, err := txtar.ParseFile("testdata/refresh.txtar")
	require.NoError(t, err)
	changes := map[string]change{}
	for _, file := range archive.Files {
		kind, path, _ := strings.Cut(file.Name, "/")
		if _, ok := changes[kind]; !ok {
			changes[kind] = change{{}, {}}
		}
		var before, after string
		for line := range strings.Lines(string(file.Data)) {
			if line[0] != '+' {
				before += strings.TrimPrefix(line, "-")
			}
			if line[0] != '-' {
				after += strings.TrimPrefix(line, "+")
			}
		}
		path, isNew := strings.CutSuffix(path, " (new)")
		if changes[kind][1][path] = after; !isNew {
			changes[kind][0][path] = before
		}
	}
	return changes
}

// keyKinds returns the names of the kinds of keys, in order from 1.
func keyKinds(t *testing.T) (names []string) {
	source, err := os.ReadFile("key.go")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`(?m)^\t(\w+)Key\b`).FindAllStringSubmatch(string(source), -1) {
		names = append(names, match[1])
	}
	require.Len(t, names, infer.KeyKinds-1)
	return names
}

// scanned scans some versions of a project one after another, and returns the index after each.
func scanned(ctx context.Context, t require.TestingT, scratch string, versions ...map[string]string) (all []scantest.Records) {
	root := filepath.Join(scratch, "project")
	require.NoError(t, os.RemoveAll(root))
	var last map[string]string
	for _, files := range versions {
		for path := range last {
			if _, stays := files[path]; !stays {
				require.NoError(t, os.Remove(filepath.Join(root, path)))
			}
		}
		testenv.Write(t, root, files)
		tree, err := workspace.Open(root)
		require.NoError(t, err)
		report, err := scan.Update(ctx, scan.Options{Tree: tree, Incremental: true, Delta: true})
		tree.Close()
		require.NoError(t, err)
		all, last = append(all, scantest.RecordsAt(t, report.Path)), files
	}
	return all
}

// unproven lists the kinds for which no edit is known that needs them. Their edits refresh correctly even with the kind left out.
var unproven = strings.Fields(`bases hasMembers documented reflection spelling entry note reached looked site option read
	action mappedClass mappedAttribute`)

// Each kind of key has an edit whose refresh equals a cold scan, and, unless it is unproven, no longer does once that kind is left out.
func TestEveryKindOfKeyIsNeeded(t *testing.T) {
	testenv.Isolate(t)
	changes := readChanges(t)
	for i, kind := range keyKinds(t) {
		t.Run(kind, func(t *testing.T) {
			require.Contains(t, changes, kind)
			before, after, scratch := changes[kind][0], changes[kind][1], t.TempDir()
			forth, back := scanned(t.Context(), t, scratch, before, after), scanned(t.Context(), t, scratch, after, before)
			scantest.RequireEqual(t, back[0], forth[1])
			scantest.RequireEqual(t, forth[0], back[1])

			infer.LeaveOut(t, i+1)
			isStillRight := reflect.DeepEqual(forth, scanned(t.Context(), t, scratch, before, after)) &&
				reflect.DeepEqual(back, scanned(t.Context(), t, scratch, after, before))
			require.Equal(t, slices.Contains(unproven, kind), isStillRight, "whether the refresh is right without this kind")
		})
	}
}

func TestTheOrderOfModulesChangesNoAnswer(t *testing.T) {
	testenv.Isolate(t)
	scratch, rules, ctx := t.TempDir(), readFiles(t, os.DirFS("testdata/rules")), t.Context()
	changes := readChanges(t)
	testenv.CheckFew(t, 25, func(t *rapid.T) {
		edit := changes[rapid.SampledFrom(slices.Sorted(maps.Keys(changes))).Draw(t, "change")]
		before, after := maps.Clone(rules), maps.Clone(rules)
		maps.Copy(before, edit[0])
		maps.Copy(after, edit[1])
		path := rapid.SampledFrom(slices.Sorted(maps.Keys(rules))).Draw(t, "file")
		parts := strings.SplitAfter(after[path], "\n\n\n")
		at := rapid.IntRange(0, len(parts)-1).Draw(t, "dropped part")
		after[path] = strings.Join(slices.Delete(parts, at, at+1), "")
		want := slices.Concat(scanned(ctx, t, scratch, before), scanned(ctx, t, scratch, after))

		defer infer.Shuffle(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "order"), 0)).Shuffle)()
		for i, got := range scanned(ctx, t, scratch, before, after) {
			scantest.RequireEqual(t, want[i], got)
		}
	})
}
