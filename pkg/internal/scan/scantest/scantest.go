// Package scantest builds the index of a small project for a test, in process.
//
// It imports scan, so a test of a package that scan imports must be in an
// external test package, such as infer_test.
package scantest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

// Scan writes files (text by path) to a temporary folder and indexes them.
// The tree and the reader are closed when the test ends.
//
// It points the home folder and git's settings at an empty folder for the rest
// of the test, so the test cannot be parallel.
func Scan(t testing.TB, files map[string]string) (*workspace.Tree, *index.Reader) {
	t.Helper()
	testenv.Isolate(t)
	root := t.TempDir()
	testenv.Write(t, root, files)

	tree, err := workspace.Open(root)
	require.NoError(t, err)
	t.Cleanup(func() { tree.Close() })

	report, err := scan.Update(t.Context(), scan.Options{Tree: tree})
	require.NoError(t, err)
	reader, err := index.Open(report.Path)
	require.NoError(t, err)
	t.Cleanup(func() { reader.Close() })
	return tree, reader
}
