package scan

import (
	"slices"
	"strings"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// namedFinder finds, without inference, every module for which inference could record a FileUse. It may find more.
// It mirrors the calls of addUse in package infer. A test checks, on the projects of all test scripts, that it misses none.
type namedFinder struct {
	*imports.Program
	isNamed []bool // by module
	// A module also counts as named if the last part of its name is in lastNames.
	lastNames map[string]bool
}

func mayBeNamed(program *imports.Program) []int {
	f := &namedFinder{program, make([]bool, len(program.Modules)), map[string]bool{}}
	f.addOtherFiles()
	loaders := loaderNames(program)
	for _, m := range program.Modules {
		if m.EntryPoints != nil || m.Hooks != nil {
			f.add(m)
		}
		for _, spawn := range program.Spawns(m) {
			if spawn.Kind == facts.LoadsFile {
				f.add(spawn.To)
			}
		}
		if !f.addLoaded(&m.Facts.Code, loaders) {
			return positionsOf(slices.Repeat([]bool{true}, len(program.Modules)))
		}
	}
	for _, m := range program.Modules {
		if f.lastNames[pyname.Last(m.Name)] {
			f.add(m)
		}
	}
	return positionsOf(f.isNamed)
}

func (f *namedFinder) add(modules ...*imports.Module) {
	for _, m := range modules {
		if m != nil {
			f.isNamed[m.ID] = true
		}
	}
}

func (f *namedFinder) addOtherFiles() {
	for _, file := range f.OtherFiles {
		for _, ref := range file.Refs {
			switch ref.Kind {
			case fileref.Dotted, fileref.Module, fileref.Inline:
				dotted, _, _ := strings.Cut(ref.Text, ":")
				if m, _ := f.ModuleIn(file.Path, dotted); m != nil {
					f.add(m, m.Place().Child("__main__").Module())
				} else {
					f.addFirstPart(ref.Text)
				}
			case fileref.InModule:
				f.addFirstPart(ref.Text)
			case fileref.Script:
				f.add(f.ScriptsIn(file.Path, ref.Text)...)
			case fileref.Library, fileref.CythonImport:
				f.lastNames[ref.Text] = true
			}
		}
	}
}

func (f *namedFinder) addFirstPart(name string) {
	if end := strings.IndexAny(name, ".:"); end >= 0 {
		f.lastNames[name[:end]] = true
	}
}

// loaderNames returns the last names of the functions that may import a module whose name their caller gives.
func loaderNames(program *imports.Program) map[string]bool {
	names := map[string]bool{pyname.Last(frameworks.DiscoversModules): true}
	for _, m := range program.Modules {
		for i := range m.Edges {
			if edge := &m.Edges[i]; edge.Kind == facts.Dynamic && edge.Possible == nil && strings.HasSuffix(edge.Name, facts.Wildcard) {
				if at := m.Facts.SymbolAt(edge.Line); at != facts.NoSymbol {
					name := m.Facts.Symbols[at].QualifiedName
					names[pyname.Last(name)], names[facts.MangledName(name)] = true, true
				}
			}
		}
	}
	return names
}

// addLoaded adds the strings that a module may give to loaders. It reports false if one may come from another module.
func (f *namedFinder) addLoaded(code *facts.Code, loaders map[string]bool) bool {
	var pending []facts.ID
	isLoader := make([]bool, len(code.Words))
	for word, text := range code.Words {
		isLoader[word] = loaders[text]
	}
	for _, use := range code.Uses {
		if isLoader[use.Word] && use.Role() == facts.Calls && code.Exprs[use.Expr].Op == facts.OpCall {
			pending = append(pending, facts.ID(code.Exprs[use.Expr].B))
		}
	}
	if pending == nil {
		return true
	}
	isSeen, globals := make([]bool, len(code.Exprs)), make([]facts.ID, len(code.Words))
	for _, global := range code.Globals {
		globals[global.Word] = global.Value
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if isSeen[pending[0]] {
			continue
		}
		isSeen[pending[0]] = true
		switch e := code.Exprs[pending[0]]; e.Op {
		case facts.OpString:
			f.lastNames[code.Words[e.A]] = true
		case facts.OpGlobal:
			pending = append(pending, globals[e.A])
		case facts.OpParam:
			pending = append(pending, code.Params[e.B].Hint)
		case facts.OpAttribute:
			if code.Words[e.B] == facts.MatchArgs {
				return false
			}
		case facts.OpCall: // its result is never taken for a name
		default:
			first, second := e.Operands()
			pending = append(pending, first, second)
		}
	}
	return true
}
