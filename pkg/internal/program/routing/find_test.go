package routing_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/routing"
	"codemap/pkg/internal/python/extract"
)

// find returns the routes and gaps of the Python files in an archive, and a line of text for each.
func find(archive *txtar.Archive) (routes []index.Route, gaps []index.RouteGap, shown string) {
	var files []imports.File
	for _, file := range archive.Files {
		if strings.HasSuffix(file.Name, ".py") {
			files = append(files, imports.File{Path: file.Name, Facts: new(extract.Extractor).Extract(file.Data)})
		}
	}
	slices.SortFunc(files, func(a, b imports.File) int { return strings.Compare(a.Path, b.Path) })
	program := imports.Resolve(imports.Input{Files: files})
	routes, gaps = routing.Find(program)
	for _, r := range routes {
		fields := []string{strings.Join(r.Methods, ","), r.Pattern, r.Name, r.Handler, map[bool]string{true: "conditional"}[r.Conditional]}
		shown += strings.Join(strings.Fields(strings.Join(fields, " ")), " ") + "\n"
	}
	for _, gap := range gaps {
		shown += fmt.Sprintf("%s:%d %s\n", program.Modules[gap.Module].Path, gap.Line, gap.Reason)
	}
	return routes, gaps, shown
}

func archives(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

// TestFind compares each archive's routes and gaps with its last file.
func TestFind(t *testing.T) {
	for _, path := range archives(t) {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		_, _, shown := find(archive)
		assert.Equal(t, string(archive.Files[len(archive.Files)-1].Data), shown, path)
	}
}

func TestLongListsAreKeptWhole(t *testing.T) {
	urls := "from django.urls import path\nROOT_URLCONF = 'urls'\ndef view(): ...\nurlpatterns = [\n"
	for i := range 500 {
		urls += fmt.Sprintf("path('%d/', view),\n", i)
	}
	routes, gaps, _ := find(&txtar.Archive{Files: []txtar.File{{Name: "urls.py", Data: []byte(urls + "]\n")}}})
	require.Len(t, routes, 500)
	assert.Equal(t, "/499/", routes[499].Pattern)
	assert.Empty(t, gaps)
}

// FuzzFind checks that any code ends without an internal error, and gives regular expressions that compile.
func FuzzFind(f *testing.F) {
	for _, path := range archives(f) {
		archive, err := txtar.ParseFile(path)
		require.NoError(f, err)
		for _, file := range archive.Files {
			f.Add(file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		routes, _, shown := find(&txtar.Archive{Files: []txtar.File{{Name: "urls.py", Data: data}}})
		require.NotContains(t, shown, "internal error: runtime")
		for _, route := range routes {
			_, err := regexp.Compile(strings.ToValidUTF8(route.Regexp, "?"))
			require.NoError(t, err)
		}
	})
}
