package packaging

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/python/frameworks"
)

// Hook is a Python file that is run because metadata names it: a build tool's hook, a backend or an installed script.
type Hook struct {
	// Paths are where it may be. The first that exists counts.
	Paths []string
	// Module is its dotted name, if the metadata gives that rather than a path.
	Module string
	// Names are what the tool then uses in it: dotted paths, or shell patterns for globals. Classes adds all its classes.
	Names   []string
	Classes bool
	File    string
	// Line and Column are where its path or module is written, or else the start of the line that turns it on.
	Line, Column int
}

func (r reader) addHook(hook Hook, written ...string) {
	hook.File, hook.Line, hook.Column = r.file, r.lineWith(written...), 1
	if r.lines != nil { // the text of setup.py is not at hand
		hook.Column += max(0, strings.LastIndex(r.lines[hook.Line-1], written[len(written)-1]))
	}
	r.Hooks = append(r.Hooks, hook)
}

// lineWith returns the line on which some texts have all appeared, in order and outside comments. The parsers give no lines.
func (r reader) lineWith(texts ...string) int {
	at := 0
	for _, text := range texts {
		at += max(0, slices.IndexFunc(r.lines[at:], func(line string) bool {
			code, _, _ := strings.Cut(line, "#")
			return strings.Contains(code, text)
		}))
	}
	return at + 1
}

func (r reader) addScripts(names ...string) {
	for _, name := range names {
		if file := r.resolve(name); file != r.Dir {
			r.Scripts = append(r.Scripts, file)
			if path.Ext(file) == ".py" {
				r.addHook(Hook{Paths: []string{file}}, "script", name)
			}
		}
	}
}

func (r reader) buildHooks(document value) {
	for _, kind := range frameworks.BuildHooks {
		for _, table := range document.all(kind.Table) {
			file, names := cmp.Or(table.at(kind.Key).text(), kind.Default), kind.Names
			if code := table.at(kind.Expression).text(); code != "" {
				names = strings.FieldsFunc(code, func(c rune) bool { return c != '_' && c != '.' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
			}
			if keys := strings.Split(kind.Table, "."); file != "" {
				r.addHook(Hook{Paths: []string{r.resolve(file)}, Names: names, Classes: kind.Classes}, strings.Join(keys[len(keys)-2:], "."), file)
			}
		}
	}
}

// backend reads the backend that a project keeps in its own tree, as PEP 517 allows.
func (r reader) backend(system value) {
	written := system.at("build-backend").text()
	module, object, hasObject := strings.Cut(written, ":")
	hook := Hook{Module: module}
	for _, dir := range system.at("backend-path").strings() {
		if r.resolve(dir) != r.Dir {
			r.addPythonPath(dir)
		}
		place := path.Join(r.resolve(dir), strings.ReplaceAll(module, ".", "/"))
		hook.Paths = append(hook.Paths, place+"/__init__.py", place+".py")
	}
	if hasObject {
		object += "."
	}
	for _, name := range frameworks.BackendHooks {
		hook.Names = append(hook.Names, object+name)
	}
	if hook.Paths != nil {
		r.addHook(hook, "build-backend", written)
	}
}
