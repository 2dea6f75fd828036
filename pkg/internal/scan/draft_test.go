package scan_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

func TestADraftAgreesWithTheIndex(t *testing.T) {
	testenv.Isolate(t)
	scan.DraftAnySize(t)
	scripts, err := filepath.Glob("../../../tests/scripts/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, scripts)
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			archive, err := txtar.ParseFile(script)
			require.NoError(t, err)
			files, roots := map[string]string{}, map[string]bool{".": true}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
				// Many scripts keep a project in each folder.
				if top, _, isNested := strings.Cut(file.Name, "/"); isNested && strings.Contains(string(archive.Comment), top+"\n") {
					roots[top] = true
				}
			}
			folder := t.TempDir()
			testenv.Write(t, folder, files)
			for root := range roots {
				checkDraft(t, filepath.Join(folder, root))
			}
		})
	}
}

func TestADraftKnowsTheRareWaysToNameAModule(t *testing.T) {
	testenv.Isolate(t)
	scan.DraftAnySize(t)
	const loader = "from importlib import import_module\ndef load(name): import_module(name)\n"
	for _, files := range []map[string]string{
		{"main.py": loader + "NAMES = ['named']\ndef run():\n    for name in NAMES: load(name)\n"},
		{"main.py": loader + "def run(name='named'): load(name=name)\n"},
		{
			"main.py":  loader + "from point import Point\ndef run():\n    first, = Point.__match_args__\n    load(first)\n",
			"point.py": "class Point:\n    __match_args__ = ('named',)\n",
		},
	} {
		root := t.TempDir()
		testenv.Write(t, root, map[string]string{"named.py": ""})
		testenv.Write(t, root, files)
		require.NotZero(t, checkDraft(t, root), files)
	}
}

// checkDraft returns how many uses of a module it has checked.
func checkDraft(t *testing.T, root string) (checked int) {
	tree, err := workspace.Open(root)
	require.NoError(t, err)
	defer tree.Close()
	build := func(draft bool) (*index.Reader, map[string]json.RawMessage) {
		report, err := scan.Update(t.Context(), scan.Options{Tree: tree, Incremental: true, Draft: draft})
		require.NoError(t, err)
		text, err := os.ReadFile(report.Path)
		require.NoError(t, err)
		var sections map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(text, &sections))
		reader, err := index.NewReader(strings.NewReader(string(text)), int64(len(text)))
		require.NoError(t, err)
		return reader, sections
	}
	draft, drafted := build(true)
	whole, all := build(false)
	require.NoFileExists(t, index.Locations(tree.Path)[0].DraftPath())

	for name := range drafted {
		if section, isTable := strings.CutSuffix(name, "_table"); isTable && section != "snapshot" && section != "stamps" {
			require.Equal(t, string(all[section]), string(drafted[section]), section)
		}
	}
	for module, uses := range index.All(whole, index.FileUses) {
		for _, use := range uses {
			if use.Position == index.ModuleCode {
				require.Contains(t, draft.Header.Draft.MayBeNamed, module, "%s:%d", whole.Snapshot.Files[use.File].Path, use.Line)
				checked++
			}
		}
	}
	header := draft.Header
	header.Draft, header.ScannedAt, header.Refresh, header.State = nil, whole.Header.ScannedAt, whole.Header.Refresh, whole.Header.State
	require.Equal(t, whole.Header, header)
	return checked
}
