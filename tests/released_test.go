//go:build unix

package tests

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"codemap/tests/testenv"
)

// project copies one of the release's projects to a temporary folder, and gives its dot files their names back.
func (r release) project(t *testing.T, name string) string {
	stored, files := os.DirFS(r.path(name)), map[string]string{}
	require.NoError(t, fs.WalkDir(stored, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(stored, path)
		files[strings.ReplaceAll("/"+path, "/dot.", "/.")] = string(content)
		return err
	}))
	parent, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	root := filepath.Join(parent, "shop")
	testenv.Write(t, root, files)
	return root
}

func (r release) assertIsOriginal(t *testing.T, root string) {
	t.Helper()
	assert.Equal(t, testenv.Read(r.project(t, "original")), testenv.Read(root))
}

// adoptJournal ties a copied journal to its new checkout. It repeats the released formula for the origin,
// since a change to that would make users' journals foreign after an upgrade.
func adoptJournal(t *testing.T, root, name string) {
	identity, err := os.Stat(filepath.Join(root, ".codemap/identity"))
	require.NoError(t, err)
	hash := xxh3.HashString128(fmt.Sprint(identity.Sys().(*syscall.Stat_t).Ino, identity.ModTime().UnixNano()))
	journal := readObject(t, filepath.Join(root, name))
	journal["origin"] = fmt.Sprintf("%x", hash.Bytes())
	testenv.Write(t, root, map[string]string{name: jsonOf(journal)})
}

// applyPlan applies one of the release's saved plans to a project at another path.
func (r release) applyPlan(t *testing.T, name, root string) {
	plan := readObject(t, r.path(name))
	refusal, err := command(root, "codemap-integrate", "apply", "--plan", r.path(name), "--approve", plan["plan_sha256"].(string)).CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(refusal), "the plan is for the project", "the released hash is accepted, and only the path is not")

	plan["project_root"] = root
	delete(plan, "plan_sha256")
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(jsonOf(plan))))
	plan["plan_sha256"] = sum
	apply := command(root, "codemap-integrate", "apply", "--plan", "-", "--approve", sum)
	apply.Stdin = strings.NewReader(jsonOf(plan))
	outcome := parseObject(t, output(t, apply))
	require.NotEmpty(t, plan["ops"])
	assert.Equal(t, plan["ops"], outcome["applied"])
}

func readObject(t *testing.T, path string) object {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return parseObject(t, string(text))
}

func parseObject(t *testing.T, text string) (value object) {
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

// assertKeeps checks that a JSON value equals a released one, apart from keys that have been added.
func assertKeeps(t *testing.T, released, current any, path string) {
	t.Helper()
	switch released := released.(type) {
	case object:
		fields, _ := current.(object)
		for key, value := range released {
			assertKeeps(t, value, fields[key], path+"."+key)
		}
	case []any:
		items, _ := current.([]any)
		require.Len(t, items, len(released), path)
		for i, item := range released {
			assertKeeps(t, item, items[i], fmt.Sprintf("%s[%d]", path, i))
		}
	default:
		assert.Equal(t, released, current, path)
	}
}

func TestReleasedRenameCanBeUndone(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		root := r.project(t, "renamed")
		refusal, err := renamer(root, "undo").CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(refusal), "was written in another checkout")

		adoptJournal(t, root, ".codemap/last-rename.json")
		output(t, renamer(root, "undo"))
		r.assertIsOriginal(t, root)
	})
}

func TestReleasedInterruptedRenameIsRolledBack(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		root := r.project(t, "interrupted")
		require.FileExists(t, filepath.Join(root, "shop/money.py"))
		require.FileExists(t, filepath.Join(root, "shop/billing/money.py"))
		adoptJournal(t, root, ".codemap/pending.json")
		output(t, renamer(root, "undo"))
		r.assertIsOriginal(t, root)
		assert.NoFileExists(t, filepath.Join(root, ".codemap/pending.json"))
	})
}

func TestReleasedPlansApply(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		root := r.project(t, "original")
		r.applyPlan(t, "install-plan.json", root)
		assert.Equal(t, testenv.Read(r.project(t, "installed"))[".mcp.json"], testenv.Read(root)[".mcp.json"])

		root = r.project(t, "installed")
		r.applyPlan(t, "uninstall-plan.json", root)
		r.assertIsOriginal(t, root)
	})
}

func TestReleasedInstallCanBeUninstalled(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		for _, commands := range [][]string{{"uninstall"}, {"install", "uninstall"}} {
			root := r.project(t, "installed")
			for _, name := range commands {
				output(t, command(root, "codemap-integrate", name, "--yes"))
			}
			r.assertIsOriginal(t, root)
			assert.NoDirExists(t, filepath.Join(root, ".codemap"), commands)
		}
	})
}

func TestReleasedInstallIsAudited(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		released := readObject(t, r.path("audit.json"))
		printed := output(t, command(r.project(t, "installed"), "codemap-integrate", "audit", "--json"))
		// An entry is outdated once a release words it differently, but it must still be recognised as codemap's.
		current := parseObject(t, strings.ReplaceAll(printed, `"state":"outdated"`, `"state":"project"`))
		for _, key := range []string{"schema_version", "protocol", "consumers", "window", "usage"} {
			require.Contains(t, released, key)
			assertKeeps(t, released[key], current[key], key)
		}
	})
}

func TestReleasedLogsAreCountedInFull(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		root, records := r.project(t, "installed"), 0
		logs, _ := filepath.Glob(filepath.Join(root, ".cache/codemap/logs/*/*.jsonl"))
		for _, log := range logs {
			text, err := os.ReadFile(log)
			require.NoError(t, err)
			records += len(lines(string(text)))
		}
		report := parseObject(t, output(t, command(root, "codemap-debrief", "--json")))
		assert.EqualValues(t, records, report["records"])
		assertKeeps(t, readObject(t, r.path("debrief.json")), report, "report")
	})
}

func TestReleasedIndexAndConfigurationGiveCurrentAnswers(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		root := r.project(t, "installed")
		require.FileExists(t, filepath.Join(root, ".cache/codemap/shop.json"))
		// scratch.py and generated/client.py import the cart too, but the configuration excludes them.
		assert.Equal(t, "shop shop.cli\n", ask(t, root, "rdeps", "shop.cart", "--jq", `.imported_by | join(" ")`))
		assert.Equal(t, ask(t, r.project(t, "original"), "dump", "calls"), ask(t, root, "dump", "calls"))
	})
}
