package scan_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"codemap/tests/testenv"
)

// project is a set of files, each a list of pieces, such as statements. An edit adds, drops, moves or replaces a piece or a file.
type project struct {
	root  string
	files map[string][]string
}

// The pieces of modules. They share few names, so that an edit in one module often matters to another.
var (
	importPieces = []string{
		"import a", "import b", "import p.a", "import q.b as m\nm.f()", "import os.path, json", "import p.b as b", "import missing",
		"from . import a", "from . import b, gone", "from .a import f", "from .a import C, v", "from .b import *", "from ..a import C",
		"from p import *", "from p import f as g", "from p.a import *", "from p.a import C, f, v", "from p.b import D, g, make", "from p import C",
		"__all__ = ['f']", "__all__ = ['C', 'a', 'v']", "__import__('p.' + name)", "def load():\n    import p.b\n    return p.b",
		"def __getattr__(name):\n    from p import a\n    return getattr(a, name)",
	}
	definitionPieces = []string{
		"def f(): pass", "def f(x): return x.m()", "def f(x, y=None): return x", "def f(*, x): return C()", "class f: pass", "f = g",
		"def g(x=0):\n    return f(x)", "def g(x):\n    x.n()\n    return x.x", "def make(): return C()", "def make(): return D()", "def make() -> 'C': ...",
		"def make():\n    yield D()", "def run(call): return call()", "def wrap(fn):\n    return fn", "@wrap\ndef g(x): return x",
		"class C:\n    def m(self): self.x = 1", "class C:\n    def n(self): return self\n    def m(self): return self.n()",
		"class C:\n    @property\n    def m(self): return D()", "class C:\n    x: 'D'\n    def __init__(self, x=None): self.x = x\n    def __add__(self, o): return o",
		"class C(dict):\n    def __init_subclass__(cls): pass\n    def get(self): pass", "class C:\n    def __getattr__(self, name): return f",
		"class D(C):\n    def m(self): super().m(); f(self)", "class D(C):\n    def n(self): pass", "class D:\n    def m(self): pass\n    def __enter__(self): return C()",
		"class E(D, C):\n    def m(self): self.n()", "from typing import Protocol\nclass P(Protocol):\n    def m(self): ...",
		"v = C()", "v = D()", "v = [C(), D()]", "v = {'k': f}", "v = None",
	}
	usePieces = []string{
		"f()", "f(C())", "f(D(), 1)", "g(C()).m()", "make().m()", "make().x.m()", "v.x", "v.m()", "run(f)", "run(make).n()", "a.f(v)", "b.D().m()", "run(a)",
		"C() + D()", "C(D()).x.m()", "C.m = f", "v.n = g", "a.v = D()", "C.__subclasses__()", "with D() as w: w.m()", "for each in v: each.m()",
		"def h(o, n): getattr(o, 'm' + n)", "def h(o, n): return getattr(o, n)(), 'make'", "def h(o: C): o.m()", "def h(o: 'P'): o.m()", "def h(o): o.m(); o.f()",
		"getattr(v, 'n')()", "setattr(v, name, 1)", "json.dumps(os.path.join(v))", "print(len(v))", "'p.a.f'", "if __name__ == '__main__':\n    f()",
		"def doc():\n    '''See :func:`p.a.f`, :class:`C` and :func:`p.b.gone`.'''", "render('page.html')",
		"import subprocess\nsubprocess.run(['python', '-m', 'p.a'])", "import runpy\nrunpy.run_path('p/b.py')",
		"import pytest\n@pytest.fixture\ndef thing(): return C()", "def test_it(thing): thing.m()", "pytest_plugins = ['p.b']",
		"pytest_plugins = ['p.b', 'p.a']", "collect_ignore = ['p']", "collect_ignore_glob = ['*test_*']", "import pytest\nthing = pytest.fixture(autouse=True)(f)",
		"def make():\n    def inner(thing): pass\n    return inner", "def get(request): return request.getfixturevalue('thing')",
		"from unittest import mock\n@mock.patch('p.a.f')\ndef test_mock(fake): f()",
		"from flask import Flask, url_for\napp = Flask(__name__)\n@app.route('/')\ndef home(): return url_for('home')",
		"from django.urls import path\nurlpatterns = [path('f/', f, name='home')]",
		"from django import template\nregister = template.Library()\n@register.filter\ndef shout(x): return x",
		"def test_web(client): client.get('/f/', follow=True)", "def part(kind): return render(f'{kind}.html')", "import pytest\nboth = pytest.mark.parametrize('thing', [1])",
		"# a comment", "\n",
	}
	anyPiece = rapid.OneOf(rapid.SampledFrom(importPieces), rapid.SampledFrom(definitionPieces), rapid.SampledFrom(usePieces))

	anyModule = rapid.OneOf(
		rapid.SampledFrom([]string{"p/__init__.py", "p/a.py", "p/b.py", "tests/test_a.py", "tests/conftest.py", "a.py", "run.ipynb"}),
		rapid.Custom(func(t *rapid.T) string {
			return rapid.SampledFrom([]string{"", "p/", "p/q/", "src/p/", "tests/", "lib/q/"}).Draw(t, "folder") +
				rapid.SampledFrom([]string{"__init__.py", "a.py", "b.py", "a.pyi"}).Draw(t, "name")
		}),
	)

	// otherPieces has the pieces of each file that is not Python.
	otherPieces = map[string][]string{
		"p/templates/page.html": {"{{ v.m }}", "{{ x|shout }}", "{% url 'home' %}", "{% include 'part.html' %}", "{{ url_for('home') }}"},
		"p/templates/part.html": {"{{ o.n }}", "{% extends 'page.html' %}"},
		"config.yaml":           {"class: p.a.C", "call: p.b:g", "run: python -m p.a", "method: p.a.C.m"},
		"docs/api.rst":          {":func:`p.a.f`", ":class:`p.b.D`", ":meth:`C.m`", ":func:`p.a.gone`"},
		"pyproject.toml": {
			"[tool.codemap]\nsrc_roots = ['lib']", "[tool.codemap]\nexclude = ['q']", "[project.scripts]\nx = 'p.a:f'", "[tool.pytest.ini_options]\npython_files = ['a.py']",
		},
		"lib/pyproject.toml": {"[project]\nname = 'q'"},
		".gitignore":         {"a.py", "b.py"},
		".codemapignore":     {"tests"},
	}
	anyOtherFile = rapid.SampledFrom(slices.Sorted(maps.Keys(otherPieces)))
)

// newProject writes a package whose modules use one another, and adds random pieces.
func newProject(t *rapid.T, root string) *project {
	p := &project{root, map[string][]string{
		"p/__init__.py":         {"from .a import C, f"},
		"p/a.py":                {"class C:\n    def m(self): self.x = 1", "def f(x): return x.m()", "v = C()"},
		"p/b.py":                {"from p.a import C, f, v", "class D(C):\n    def m(self): super().m(); f(self)", "def make(): return D()", "def g(x=0):\n    return f(x)"},
		"tests/test_a.py":       {"from p import *", "from p.b import D, g, make", "make().m()", "def h(o): o.m(); o.f()"},
		"p/templates/page.html": {"{{ v.m }}"},
		"config.yaml":           {"class: p.a.C"},
		"docs/api.rst":          {":func:`p.a.f`"},
	}}
	for range rapid.IntRange(0, 12).Draw(t, "pieces") {
		path := anyModule.Draw(t, "module")
		p.files[path] = append(p.files[path], anyPiece.Draw(t, "piece"))
	}
	for path := range p.files {
		p.save(t, path)
	}
	return p
}

// text returns nil for a file that does not exist.
func (p *project) text(path string) []byte {
	pieces, exists := p.files[path]
	if !exists {
		return nil
	}
	text := strings.Join(pieces, "\n") + "\n"
	if strings.HasSuffix(path, ".ipynb") {
		notebook, _ := json.MarshalIndent(map[string]any{"nbformat": 4, "cells": []any{map[string]any{"cell_type": "code", "source": strings.SplitAfter(text, "\n")}}}, "", " ")
		return notebook
	}
	return []byte(text)
}

func (p *project) save(t *rapid.T, path string) {
	if text := p.text(path); text != nil {
		testenv.Write(t, p.root, map[string]string{path: string(text)})
	} else if err := os.Remove(filepath.Join(p.root, path)); !os.IsNotExist(err) {
		require.NoError(t, err)
	}
}

// edit changes the project in memory, and returns the paths that may differ.
func (p *project) edit(t *rapid.T) []string {
	path, piece := anyModule.Draw(t, "module"), anyPiece
	if rapid.IntRange(0, 4).Draw(t, "kind of file") == 4 {
		path = anyOtherFile.Draw(t, "file")
		piece = rapid.SampledFrom(otherPieces[path])
	}
	pieces := p.files[path]
	at := rapid.IntRange(0, max(0, len(pieces)-1)).Draw(t, "at")
	switch edit := rapid.SampledFrom([]string{"append", "insert", "replace", "drop", "move", "rename", "break", "mend", "delete", "move file"}).Draw(t, "edit"); {
	case edit == "append" || len(pieces) == 0:
		pieces = append(pieces, piece.Draw(t, "piece"))
	case edit == "insert":
		pieces = slices.Insert(pieces, at, piece.Draw(t, "piece"))
	case edit == "replace":
		pieces[at] = piece.Draw(t, "piece")
	case edit == "drop":
		pieces = slices.Delete(pieces, at, at+1)
	case edit == "move":
		moved := pieces[at]
		pieces = append(slices.Delete(pieces, at, at+1), moved)
	case edit == "rename":
		pieces[at] = strings.NewReplacer("f(", "g(", "g(", "f(", "m(", "n(", "n(", "m(", "C", "D", "D", "C").Replace(pieces[at])
	case edit == "break":
		pieces[at] = strings.Replace(pieces[at], "(", "((", 1)
	case edit == "mend":
		for i := range pieces {
			pieces[i] = strings.ReplaceAll(pieces[i], "((", "(")
		}
	case edit == "delete":
		delete(p.files, path)
		return []string{path}
	default:
		to := anyModule.Draw(t, "to")
		delete(p.files, path)
		p.files[to] = pieces
		return []string{path, to}
	}
	p.files[path] = pieces
	return []string{path}
}
