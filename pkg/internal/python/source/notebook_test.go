package source

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func notebookOf(cells ...string) []byte {
	var list []map[string]any
	for _, cell := range cells {
		list = append(list, map[string]any{"cell_type": "code", "source": strings.SplitAfter(cell, "\n")})
	}
	content, _ := json.MarshalIndent(map[string]any{"cells": list}, "", " ")
	return content
}

func TestMagicsBecomePython(t *testing.T) {
	for cell, want := range map[string]string{
		"%load_ext autoreload\nx":                   "pass\nx\n",
		"if x:\n    !ls \\\n  -l\ny":                "if x:\n    pass\ny\n",
		"a, b = %sx ls":                             "a, b = input()\n",
		"%timeit -n 10 -o f(1)":                     "f(1)\n",
		"%%time\nf()":                               "pass\nf()\n",
		"\n%%sql\nselect 1":                         "",
		"%run ./lib/util.py --fast":                 "from lib.util import *\n",
		"x = %timeit -o f()":                        "x = f()\n",
		"%%timeit y = f()\ng(y)":                    "y = f()\ng(y)\n",
		"%lprun -f a.f a.f(1)":                      "a.f(1)\n",
		"%aimport lib.util":                         "import lib.util\n",
		"!python3 -m seed":                          "get_ipython().system(\"python -m seed\")\n",
		"pip install x\nls data/\nls = 1\ntime - 1": "pass\npass\nls = 1\ntime - 1\n",
		"\n  if a:\n    b":                          "\nif a:\n  b\n",
		"np.sum??":                                  "pass\n",
		"x = (a\n  % b\n  != c)":                    "x = (a\n  % b\n  != c)\n",
		"s = '''\n%d\n!x\n''' # why?":               "s = '''\n%d\n!x\n''' # why?\n",
	} {
		lines, refusal := Read("a.ipynb", notebookOf(cell))
		require.Nil(t, refusal)
		assert.Equal(t, want, lines.Source(), cell)
	}
}

func TestNotebookLinesAreThoseOfTheFile(t *testing.T) {
	const content = "\xef\xbb\xbf{\"worksheets\": [{\"cells\": [\r\n{\"cell_type\": \"markdown\", \"source\": \"NaN\", \"x\": [NaN, -Infinity]},\r\n" +
		"{\"input\": [\r\n\"a = '\\ud83d\\ude00'\\n\",\r\n\"b\"], \"cell_type\": \"code\"}]}]}"
	lines, refusal := Read("old.ipynb", []byte(content))
	require.Nil(t, refusal)
	assert.Equal(t, []string{"", "a = '😀'", "b"}, []string{lines.Text(3), lines.Text(4), lines.Text(5)})
	assert.Equal(t, 2, lines.Cell(lines.Start(5)))
}

func TestNotebookEdits(t *testing.T) {
	for _, c := range []struct {
		edit Edit
		want []string // nil if it is refused
	}{
		{Edit{2, 5, `"é"`}, []string{"a(\"é\")\nb\n%x\nc", "d"}},
		{Edit{0, 9, ""}, []string{"%x\nc", "d"}},
		{Edit{7, 7, "new\n"}, []string{"a(old)\nnew\nb\n%x\nc", "d"}},
		{Edit{16, 16, "new\n"}, []string{"a(old)\nb\n%x\nc\nnew", "d"}},
		{Edit{9, 13, "y"}, nil},
	} {
		notebook, _ := ReadNotebook(notebookOf("a(old)\nb\n%x\nc", "d"))
		content, err := notebook.Apply([]Edit{c.edit})
		if c.want == nil {
			require.ErrorIs(t, err, errMagic)
			continue
		}
		var edited struct{ Cells []struct{ Source []string } }
		require.NoError(t, json.Unmarshal(content, &edited))
		assert.Equal(t, c.want, []string{strings.Join(edited.Cells[0].Source, ""), strings.Join(edited.Cells[1].Source, "")})
	}
}

func TestShebangs(t *testing.T) {
	for line, want := range map[string]bool{
		"#!/usr/bin/env python3\r\n": true, "#! /opt/pypy3 -u": true, "#!/usr/bin/env -S uv run": true, "\xef\xbb\xbf#!C:\\Python\\python.exe": true,
		"#!/bin/sh\npython x": false, "# python": false, "#!/opt/python/bin/bash": false, "": false,
	} {
		assert.Equal(t, want, HasPythonShebang([]byte(line)), line)
	}
}

func FuzzNotebook(f *testing.F) {
	f.Add(notebookOf("%time a('é\\n')\nb = !c \\\nd", "%%e", "f?"), uint8(1), uint8(2))
	f.Fuzz(func(t *testing.T, content []byte, start, size uint8) {
		notebook, refusal := ReadNotebook(content)
		if refusal != nil || int(start)+int(size) > len(notebook.Lines.Source()) {
			return
		}
		edited, err := notebook.Apply([]Edit{{int(start), int(start) + int(size), "\"x\\\n"}})
		if err == nil {
			_, refusal = ReadNotebook(edited)
			require.Nil(t, refusal, "an edit must keep the JSON valid")
			require.Equal(t, NewLines(string(content)).Count(), NewLines(string(edited)).Count())
		}
	})
}
