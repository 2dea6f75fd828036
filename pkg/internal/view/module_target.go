package view

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// moduleAtPath returns the module at a path from the working folder or from the root, or -1.
func (v *View) moduleAtPath(given string) int {
	var candidates []string
	if relative, inside := v.Tree.Rel(v.fromWorkingFolder(given)); inside {
		candidates = append(candidates, relative)
	}
	for _, base := range append(candidates, path.Clean(filepath.ToSlash(given))) {
		for _, file := range []string{base, path.Join(base, "__init__.py"), path.Join(base, "__init__.pyi")} {
			if id := v.ModuleAt(file); id >= 0 {
				return id
			}
		}
	}
	return -1
}

// FindModule returns the modules that a name or path may mean: one, unless it is an
// ambiguous alias. With outside set, a name that is only imported will do.
func (v *View) FindModule(text string, outside bool) []int {
	if workspace.IsPython(text) || source.IsNotebook(text) || text == "." || strings.Contains(filepath.ToSlash(text), "/") {
		if id := v.moduleAtPath(text); id >= 0 {
			return []int{id}
		}
	}
	key, found := v.Key(text)
	if normal := norm.NFKC.String(text); !found && normal != text {
		key, _ = v.Key(normal)
	}
	if v.IsModule(key.ID) || outside && key.ID >= 0 {
		return []int{key.ID}
	}
	return key.Aliased
}

// ModuleTarget resolves the target of a question about a module. A symbol in a module, or "path:line", means that module.
func (v *View) ModuleTarget(target string, outside bool) (int, error) {
	ids := v.FindModule(target, outside)
	if file, _, hasLine := CutLine(target); ids == nil && hasLine {
		ids = v.FindModule(file, false)
	} else if _, _, _, hasColumn := CutColumn(target); ids == nil && (hasColumn || strings.Contains(target, "::") || v.DottedSymbols(target) != nil) {
		found, err := v.SymbolTarget(target)
		return found.Module, err
	}
	switch len(ids) {
	case 0:
		return -1, v.moduleNotIndexed(target, target)
	case 1:
		return ids[0], nil
	}
	return -1, Ambiguous(target, v.ModuleNames(ids))
}

// CutLine splits a target of the form "file.py:line".
func CutLine(target string) (file string, line int, ok bool) {
	colon := strings.LastIndexByte(target, ':')
	line, err := strconv.Atoi(target[colon+1:])
	if colon <= 0 || err != nil || !workspace.IsPython(target[:colon]) && !source.IsNotebook(target[:colon]) && (path.Ext(target[:colon]) != "" || !strings.Contains(target, "/")) {
		return "", 0, false
	}
	return target[:colon], line, true
}

// ModuleNamed returns the one module with a name, or -1.
func (v *View) ModuleNamed(name string) int {
	if ids := v.FindModule(name, false); len(ids) == 1 {
		return ids[0]
	}
	return -1
}
