package infer

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// addHooks adds a use of each file that packaging metadata has a tool run, and of what the tool looks up in it.
func (r *fileResolver) addHooks() {
	for _, u := range r.units {
		for _, hook := range u.Hooks {
			site := index.FileSite{File: r.program.FileNumber(hook.File), Line: hook.Line, Column: hook.Column, Role: facts.Configures}
			add := func(target index.SymbolID, name string) {
				if !slices.ContainsFunc(r.graph.Modules[target.Module].FileUses, func(use index.FileUse) bool {
					return use.Role != facts.Imports && use.File == site.File && use.Line == site.Line && use.Position == target.Position
				}) {
					r.addUse(target, index.FileUse{FileSite: site, Name: name})
				}
			}
			site.Column += len(hook.Module) - len(pyname.Last(hook.Module))
			add(u.codeID(), pyname.Last(hook.Module))
			// The tool fixes these names. Since they have no column, a rename cannot edit them, and refuses.
			site.Column = 0
			for _, name := range r.hookNames(u, hook) {
				for _, target := range r.namedIn(u, name) {
					add(target, pyname.Last(name))
				}
			}
			for _, name := range r.globalNames(u.Module) {
				if hook.Classes && r.has(r.global(u, r.intern(name)).value, r.derivesFromLibrary) {
					for _, target := range r.namedIn(u, name) {
						add(target, "")
					}
				}
			}
		}
	}
}

// hookNames returns the dotted paths that a tool follows from a hook's module.
func (r *fileResolver) hookNames(u *unit, hook packaging.Hook) (names []string) {
	for _, pattern := range hook.Names {
		if !strings.Contains(pattern, "*") {
			names = append(names, pyname.Parent(pattern), pattern)
			continue
		}
		for _, name := range r.globalNames(u.Module) {
			if fits, _ := path.Match(pattern, name); fits {
				names = append(names, name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (r *fileResolver) derivesFromLibrary(a atom) bool {
	if a.kind != classKind {
		return false
	}
	c := r.resolveBases(r.classes[a.class()])
	return c.unknownBase || slices.ContainsFunc(c.outside, func(base string) bool { return firstPart(base) != "builtins" })
}
