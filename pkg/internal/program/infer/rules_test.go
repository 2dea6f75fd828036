package infer_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/scan/scantest"
)

// The marks that testdata/rules/README.md explains.
const (
	resolved = "->"
	possible = "?"
	escapes  = "!"
)

// TestRules compares the marks in the comments of testdata/rules with the index of those files.
func TestRules(t *testing.T) {
	checkMarks(t, readFiles(t, os.DirFS("testdata/rules")), 50)
}

// TestInstalledRules does the same for testdata/installed, whose folder site-packages is the project's environment.
func TestInstalledRules(t *testing.T) {
	files := map[string]string{".venv/pyvenv.cfg": ""}
	for path, text := range readFiles(t, os.DirFS("testdata/installed")) {
		files[strings.Replace(path, "site-packages/", ".venv/lib/python3.13/site-packages/", 1)] = text
	}
	checkMarks(t, files, 5)
}

func checkMarks(t *testing.T, files map[string]string, atLeast int) {
	_, reader := scantest.Scan(t, files)
	expected, got := marksInComments(files), marksInIndex(reader)

	require.Greater(t, len(expected[resolved]), atLeast)
	for place, names := range expected[resolved] {
		assert.Equal(t, sorted(names), sorted(got[resolved][place]), "resolved at %s", place)
	}
	for place, names := range expected[possible] {
		assert.Equal(t, sorted(names), sorted(got[possible][place]), "possible at %s", place)
	}
	for place, names := range got[possible] {
		assert.NotNil(t, expected[possible][place], "%s is possible for %v", place, names)
	}
	for place, names := range expected[escapes] {
		assert.Subset(t, got[escapes][place], names, "escapes at %s", place)
	}
}

func readFiles(t *testing.T, folder fs.FS) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(folder, path)
		files[path] = string(text)
		return err
	}))
	return files
}

func sorted(names []string) string {
	return cmp.Or(strings.Join(slices.Sorted(slices.Values(names)), " "), "-")
}

// marks holds qualified names by mark, and then by "path:line".
type marks map[string]map[string][]string

func (m marks) add(mark, path string, line int, name string) {
	if m[mark] == nil {
		m[mark] = map[string][]string{}
	}
	if place := fmt.Sprint(path, ":", line); !slices.Contains(m[mark][place], name) {
		m[mark][place] = append(m[mark][place], name)
	}
}

func marksInComments(files map[string]string) marks {
	found, comment := marks{}, regexp.MustCompile(`  # ((->|\?|!) .*)`)
	for path, text := range files {
		for i, line := range strings.Split(text, "\n") {
			match := comment.FindStringSubmatch(line)
			if match == nil || !strings.HasSuffix(path, ".py") {
				continue
			}
			mark := ""
			for word := range strings.FieldsSeq(match[1]) {
				if word == resolved || word == possible || word == escapes {
					mark = word
				} else {
					found.add(mark, path, i+1, word)
				}
			}
		}
	}
	return found
}

// marksInIndex returns the marks that the index gives to every function, method and class.
func marksInIndex(reader *index.Reader) marks {
	found, catalog := marks{}, index.All(reader, index.Catalog)
	for id, module := range catalog {
		usages := index.SplitUsage(index.Get(reader, index.Usage, id))
		for position, symbol := range index.Get(reader, index.Modules, id).Symbols {
			if symbol.Type == facts.Variable || !strings.HasSuffix(module.Path, ".py") {
				continue
			}
			usage := usages.At(position)
			if usage.Decorator > 0 {
				found.add(escapes, module.Path, usage.Decorator, symbol.QualifiedName)
			}
			if usage.Kind != index.ClassTarget && (usage.Outside != nil || usage.UnknownBase) {
				found.add(escapes, module.Path, usage.Line, symbol.QualifiedName)
			}
			for _, reach := range reader.Reaches(usage) {
				for use := range index.UnpackGroup(index.Get(reader, index.Groups, int(reach.Number))).Uses {
					for _, mark := range marksOfUse(use.Role, reach.How, usage.Kind) {
						found.add(mark, catalog[use.Owner.Module].Path, use.Line, symbol.QualifiedName)
					}
				}
			}
		}
	}
	return found
}

func marksOfUse(role facts.Role, how facts.How, target index.TargetKind) (found []string) {
	if mayRun(role, target) && how.IsResolved() {
		found = append(found, resolved)
	}
	switch {
	case how == facts.Possibly:
		if mayRun(role, target) {
			found = append(found, possible)
		}
	case how == facts.ByPattern, how == facts.Escaping, role == facts.Passes && target != index.PropertyTarget:
		found = append(found, escapes)
	}
	return found
}

// mayRun reports whether a use counts as a call of its target. Touching a property in any way runs it.
func mayRun(role facts.Role, target index.TargetKind) bool {
	switch role {
	case facts.Calls, facts.CallsValue, facts.CallsImplicitly, facts.Reflects, facts.Passes, facts.RequestsFixture:
		return true
	case facts.Reads, facts.Inspects, facts.AddsItems, facts.Writes, facts.Annotates, facts.Inherits, facts.NamesInString:
		return target == index.PropertyTarget
	}
	return false
}
