package tests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"codemap/tests/testenv"
)

func manyImporters(t *testing.T, count int) string {
	testenv.Isolate(t)
	root := filepath.Join(t.TempDir(), "project")
	files := map[string]string{"base.py": ""}
	for i := range count {
		files[fmt.Sprintf("user%d.py", i)] = fmt.Sprintf("import base\ndef f%d(): pass\n", i)
	}
	testenv.Write(t, root, files)
	return root
}

// atOnce runs sixteen commands side by side, by turns a query and a scan, and returns how many files each has read again.
func atOnce(t *testing.T, root string, importers int) (reread []string) {
	reread = make([]string, 16)
	var group errgroup.Group
	for i := range reread {
		group.Go(func() error {
			var result struct {
				Reread int
				Count  *int `json:"importer_count"`
				Index  struct{ Healed int }
			}
			c := []*exec.Cmd{scanQuery(root, "rdeps", "base"), command(root, "scan-index", "--incremental", "--json")}[i%2]
			out, err := c.Output()
			if err = cmp.Or(err, json.Unmarshal(out, &result)); i%2 == 0 {
				assert.Equal(t, &importers, result.Count)
			}
			reread[i] = fmt.Sprint(result.Reread + result.Index.Healed)
			return err
		})
	}
	require.NoError(t, group.Wait())
	return slices.DeleteFunc(reread, func(count string) bool { return count == "0" })
}

func TestSixteenAtOnceBuildOneIndex(t *testing.T) {
	root := manyImporters(t, 200)
	assert.Equal(t, []string{"201"}, atOnce(t, root, 200))
	testenv.Write(t, root, map[string]string{"user0.py": "", "user1.py": ""})
	assert.Equal(t, []string{"2"}, atOnce(t, root, 198))
}

// Each version of a file has one caller, which is named for it and stands on a line of its own number.
func TestAnswersWhileFilesChange(t *testing.T) {
	root, scratch := manyImporters(t, 50), t.TempDir()
	testenv.Write(t, root, map[string]string{"base.py": "def target(): pass\n"})
	var started, saved atomic.Int64
	save := func() error {
		version, draft := int(started.Add(1)), filepath.Join(scratch, "draft")
		text := fmt.Sprintf("import base%sdef v%d(): base.target()\n", strings.Repeat("\n", version), version)
		defer saved.Add(1)
		return cmp.Or(os.WriteFile(draft, []byte(text), 0o644), robustio.Rename(draft, filepath.Join(root, "moving.py")))
	}
	require.NoError(t, save())

	var askers errgroup.Group
	for i := range 16 {
		askers.Go(func() error {
			for range 6 {
				if i%4 == 0 {
					if err := command(root, "scan-index", []string{"--incremental", "--json"}[i%8/4]).Run(); err != nil {
						return err
					}
					continue
				}
				oldest := saved.Load()
				out, err := scanQuery(root, "fn-rdeps", "target", "--jq", `.called_by[] | "\(.caller) \(.lines[])"`).Output()
				var version, line int64
				if _, scanErr := fmt.Sscanf(string(out), "moving::v%d %d\n", &version, &line); err != nil || scanErr != nil {
					return fmt.Errorf("%q: %w", out, cmp.Or(err, scanErr))
				}
				assert.Len(t, lines(string(out)), 1)
				assert.Equal(t, version+1, line, "a torn answer")
				assert.True(t, oldest <= version && version <= started.Load(), "version %d, though %d was saved before the question", version, oldest)
			}
			return nil
		})
	}
	done := make(chan error)
	go func() { done <- askers.Wait() }()
	for {
		select {
		case err := <-done:
			require.NoError(t, err)
			assert.Greater(t, saved.Load(), int64(2))
			return
		case <-time.After(10 * time.Millisecond):
			assert.NoError(t, save())
		}
	}
}
