package view

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/fuzzy"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/workspace"
)

// NonPythonAt returns the file at a path from the root, or -1.
func (v *View) NonPythonAt(file string) int {
	if v.Languages.reader != nil {
		if position, ok := v.Languages.reader.Snapshot.Position(file); ok && v.Languages.catalog[position].Language != "" {
			return firstNonPython + position
		}
	}
	return -1
}

// nonPythonNamed returns the file that a user's path means, or -1.
func (v *View) nonPythonNamed(given string) int {
	file, _ := v.FindPath(given)
	return v.NonPythonAt(file)
}

// nonPythonSymbols resolves "path::Name", "path:line" or a name, with or without what holds it.
func (v *View) nonPythonSymbols(target string) (ids []index.SymbolID) {
	given := ParseFileTarget(target)
	if id := v.nonPythonNamed(given.Path); id >= 0 {
		for _, position := range given.Pick(v.Languages.Record(id).Symbols) {
			ids = append(ids, index.SymbolID{Module: id, Position: position})
		}
		return ids
	}
	var loose []index.SymbolID
	last := pyname.Last(Dotted(target))
	for file := range v.Languages.Files {
		if !slices.ContainsFunc(v.Languages.SymbolNames(file), func(name string) bool { return strings.HasSuffix(name, last) }) {
			continue
		}
		symbols := v.Languages.Record(file).Symbols
		for _, position := range symbolsNamed(symbols, target) {
			ids = append(ids, index.SymbolID{Module: file, Position: position})
		}
		// Source code qualifies a name by its package or module, which is in the path.
		for _, position := range symbolsNamed(symbols, last) {
			if id := (index.SymbolID{Module: file, Position: position}); v.IsHeldBy(id, target, BareWords) {
				loose = append(loose, id)
			}
		}
	}
	if ids == nil {
		return loose
	}
	return ids
}

// onlyOne refuses symbols that are not all one target. Overloads share a name, and are one.
func (v *View) onlyOne(target string, ids []index.SymbolID) error {
	if names := lists.SortedSet(v.QNames(ids)); len(names) > 1 {
		return Ambiguous(target, names)
	}
	return nil
}

// nonPythonTarget looks in the other languages for a target that Python does not have. If they lack it too, it returns missing.
func (v *View) nonPythonTarget(target string, missing error) (index.SymbolID, error) {
	if AsFailure(missing).Code() != process.NotIndexed {
		return index.SymbolID{}, missing
	}
	if err := v.OpenLanguages(); err != nil {
		return index.SymbolID{}, err
	}
	// Rust's impl blocks repeat the name of their type.
	ids := slices.DeleteFunc(v.nonPythonSymbols(target), func(id index.SymbolID) bool { return v.Languages.Symbol(id).Type == "impl" })
	if len(ids) > 1 && v.Languages.Callable(ids[1]) == ids[0] { // a class, before the constructors that have its name
		ids = slices.DeleteFunc(ids, func(id index.SymbolID) bool { return v.Languages.Callable(id) != id })
	}
	if len(ids) > 0 {
		// Of overloads, the longest is likeliest to be the one with the code.
		length := func(id index.SymbolID) int { return v.Languages.Symbol(id).EndLine - v.Languages.Symbol(id).StartLine }
		return slices.MaxFunc(ids, func(a, b index.SymbolID) int { return length(a) - length(b) }), v.onlyOne(target, ids)
	}
	given := ParseFileTarget(target)
	if id := v.nonPythonNamed(given.Path); id >= 0 {
		file := &v.Languages.Record(id).File
		return index.SymbolID{}, cmp.Or(RequireOutline(file), NotInFile(target, given.Name, file))
	}
	failure := AsFailure(missing)
	if _, info := v.FindPath(given.Path); info == nil && failure.Detail == "" && workspace.Language(given.Path) != "" {
		failure.Detail = "there is no such file"
	}
	if len(failure.Suggestions) == 0 {
		namesakes := lists.SortedSet(v.QNames(v.nonPythonSymbols(pyname.Last(Dotted(target)))))
		failure.Suggestions = namesakes[:min(len(namesakes), fuzzy.MostSuggestions)]
	}
	return index.SymbolID{}, failure
}
