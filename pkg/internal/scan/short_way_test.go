package scan_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/scan/scantest"
	"codemap/pkg/internal/workspace"
	"codemap/tests/testenv"
)

func notebookOf(code string) string {
	return `{"nbformat": 4, "cells": [{"cell_type": "code", "source": ["from shop.cart import total\n", "` + code + `"]}]}`
}

func TestEveryKindOfEditTakesTheShortWay(t *testing.T) {
	const metadata, removed = "[project]\nname = 'shop'\n", "removed"
	files := map[string]string{
		"pyproject.toml": metadata, "shop/__init__.py": "", "shop/cart.py": "def total(items):\n    return 0\n",
		"shop/buy.py": "from shop.cart import total\ntotal([])\n", "shop/spare.py": "", "shop/far.py": "def far(): pass\n", "shop/away.py": "import os\n",
		"shop/templates/page.html": "{{ cart.total }}", "config.yaml": "call: shop.cart.total\n", "docs/api.rst": ":func:`shop.cart.total`\n",
		"run.ipynb": notebookOf("total(1)"), "tests/test_cart.py": "def test_nothing(): pass\n", "scripts/tool.py": "",
	}
	for _, edit := range []struct {
		kind, path, text string
		mostResolved     int
	}{
		{"a body", "shop/cart.py", "def total(items):\n    len(items)\n    return 0\n", 1},
		{"a signature", "shop/cart.py", "def total(items, tax):\n    return 0\n", 3},
		{"an import", "shop/spare.py", "import shop.far, json\n", 1},
		{"a new name", "shop/cart.py", "def total(items):\n    return 0\ndef count(): pass\n", 1},
		{"a lost name", "shop/cart.py", "", 3},
		{"a syntax error", "shop/buy.py", "from shop.cart import total\ntotal([)\n", 2},
		{"a new module", "shop/new.py", "import shop.cart\n", 1},
		{"a new package", "shop/sub/__init__.py", "", 1},
		{"a new test", "tests/test_new.py", "def test_new(): pass\n", 1},
		{"a new script", "scripts/new.py", "import shop\n", 1},
		{"a deleted module", "shop/cart.py", removed, 2},
		{"a template", "shop/templates/page.html", "{{ cart.far }}", 0},
		{"a new template", "shop/templates/new.html", "{% include 'page.html' %}", 0},
		{"a notebook", "run.ipynb", notebookOf("total(2, 3)"), 1},
		{"configuration", "config.yaml", "call: shop.far.far\n", 0},
		{"pytest's settings", "pyproject.toml", metadata + "[tool.pytest.ini_options]\npython_files = ['buy.py']\n", 0},
		{"a version", "pyproject.toml", metadata + "version = '2'\n", 0},
		{"an ignore rule", ".gitignore", "spare.py\n", 0},
		{"an exclusion", ".codemapignore", "shop/spare.py\n", 0},
		{"documentation", "docs/api.rst", ":func:`shop.far.far`\n", 0},
	} {
		t.Run(edit.kind, func(t *testing.T) {
			tree, reader := scantest.Scan(t, files)
			reader.Close()
			overlay, options := workspace.Overlay{edit.path: []byte(edit.text)}, scan.Options{Tree: tree, Incremental: true, Delta: true}
			if edit.text == removed {
				overlay[edit.path] = nil
			}
			asIf := filepath.Join(t.TempDir(), "overlay")
			overlaid(t.Context(), t, options, overlay, asIf)
			_, err := index.Open(asIf)
			assert.ErrorContains(t, err, "only the changes")

			if testenv.Write(t, tree.Path, map[string]string{edit.path: edit.text}); edit.text == removed {
				require.NoError(t, os.Remove(tree.Abs(edit.path)))
			}
			scantest.RequireEqual(t, coldScan(t.Context(), t, tree, t.TempDir()), refreshed(t.Context(), t, options))
			reader = index.Locations(tree.Path)[0].OpenOwn()
			defer reader.Close()
			assert.Equal(t, index.Incremental, reader.Header.Refresh.Mode, reader.Header.Refresh.Reason)
			assert.LessOrEqual(t, reader.Header.Refresh.Resolved, edit.mostResolved)
			assert.True(t, reader.HasDelta())
		})
	}
}
