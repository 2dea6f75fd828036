package view

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
)

// NamedCall is a call in a language other than Python.
type NamedCall struct {
	index.Call
	File int
}

// Caller returns the symbol whose code makes the call.
func (c NamedCall) Caller() index.SymbolID { return index.SymbolID{Module: c.File, Position: c.Owner} }

// LanguageFamily names the languages that call each other.
func LanguageFamily(language string) string {
	switch language {
	case "typescript", "tsx", "vue", "svelte":
		return "javascript"
	case "cpp":
		return "c"
	}
	return language
}

// HasImports reports whether a language's imports are bound to files.
func HasImports(language string) bool {
	return slices.Contains([]string{"go", "rust", "javascript", "java"}, LanguageFamily(language))
}

// CallsNamed returns the calls that are written with a name, or with what an import calls it.
func (l *languageIndex) CallsNamed(name string) []NamedCall {
	if l.calls != nil {
		return l.calls[name]
	}
	l.calls = map[string][]NamedCall{}
	originals := map[string][]string{}
	for id := range l.Files {
		for _, imported := range l.ImportsOf(id) {
			for alias, original := range imported.Names {
				if original != "" && original != alias && !slices.Contains(originals[alias], original) {
					originals[alias] = append(originals[alias], original)
				}
			}
		}
	}
	records := index.All(l.reader, index.Sources)
	for id := range l.Files {
		l.records[id] = &records[id-firstNonPython]
		for _, call := range l.records[id].Calls {
			l.calls[call.Name] = append(l.calls[call.Name], NamedCall{call, id})
			// What is imported may itself be another file's alias.
			names := slices.Clone(originals[call.Name])
			for _, original := range originals[call.Name] {
				names = append(names, originals[original]...)
			}
			for _, original := range lists.SortedSet(names) {
				l.calls[original] = append(l.calls[original], NamedCall{call, id})
			}
		}
	}
	return l.calls[name]
}

// definedIn returns the symbols of some files whose qualified name is name or ends in it. Only Java calls a method by its bare name.
func (l *languageIndex) definedIn(files []int, name string) (ids []index.SymbolID) {
	for _, file := range files {
		for position, symbol := range l.Record(file).Symbols {
			id := index.SymbolID{Module: file, Position: position}
			if pyname.EndsIn(symbol.QualifiedName, name) && symbol.Type != "impl" && l.Callable(id) == id &&
				(symbol.Type != outline.Method || strings.Contains(name, ".") || l.Language(file) == "java") {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// exported returns what importing a name from some files gives, following their re-exports.
func (l *languageIndex) exported(files []int, name string, seen map[int]bool) []index.SymbolID {
	ids := slices.DeleteFunc(l.definedIn(files, name), l.isLocal)
	for _, file := range files {
		if len(ids) == 0 && !seen[file] {
			seen[file] = true
			ids, _ = l.imported(file, name, seen)
		}
	}
	return ids
}

// isLocal reports whether a symbol is defined inside a function.
func (l *languageIndex) isLocal(id index.SymbolID) bool {
	outer, isHeld := l.holder(id)
	return isHeld && (l.Symbol(outer).Type == outline.Function || l.Symbol(outer).Type == outline.Method)
}

func (l *languageIndex) holder(id index.SymbolID) (_ index.SymbolID, isHeld bool) {
	depth := l.Symbol(id).Depth
	for id.Position--; id.Position >= 0 && depth > 0; id.Position-- {
		if l.Symbol(id).Depth < depth {
			return id, true
		}
	}
	return id, false
}

// Callable returns what a call must name to run a symbol: for a constructor, its class.
func (l *languageIndex) Callable(id index.SymbolID) index.SymbolID {
	symbol := l.Symbol(id)
	if class, isHeld := l.holder(id); isHeld && symbol.Type == outline.Method && (symbol.Name == "constructor" || symbol.Name == l.Symbol(class).Name) {
		return class
	}
	return id
}

// innermost keeps those of some symbols that a call can see by a name, and of those the nearest.
func (l *languageIndex) innermost(ids []index.SymbolID, call NamedCall, name string) (nearest []index.SymbolID) {
	from, longest := "", 0
	if call.Owner >= 0 {
		from = l.Symbol(call.Caller()).QualifiedName + "."
	}
	for _, id := range ids {
		scope := strings.TrimSuffix(l.Symbol(id).QualifiedName, name)
		if len(scope) < longest || !strings.HasPrefix(from, scope) {
			continue
		}
		if len(scope) > longest {
			nearest, longest = nil, len(scope)
		}
		nearest = append(nearest, id)
	}
	return nearest
}

// imported returns what a name means through a file's imports, and whether one of them binds it to something outside the
// project. After the first file, only re-exports count.
func (l *languageIndex) imported(file int, name string, seen map[int]bool) (ids []index.SymbolID, isOutside bool) {
	first, rest, isDotted := strings.Cut(name, ".")
	onlyPassed := len(seen) > 0
	for _, imported := range l.ImportsOf(file) {
		original, isBound := imported.Names[first]
		switch {
		case onlyPassed && !imported.Reexports:
		case isBound && imported.Files == nil:
			isOutside = true
		case isBound && original != "":
			return l.exported(imported.Files, original+name[len(first):], seen), false
		case isBound && isDotted && l.definedIn(imported.Files, name) == nil:
			return l.exported(imported.Files, rest, seen), false
		case isBound || imported.IsWildcard:
			ids = append(ids, l.exported(imported.Files, name, seen)...)
		}
	}
	return ids, isOutside
}

// ownMember resolves a call on the object whose method makes it.
func (l *languageIndex) ownMember(call NamedCall, neighbours []int) []index.SymbolID {
	if call.Owner < 0 {
		return nil
	}
	owner := l.Symbol(call.Caller())
	if !slices.Contains([]string{"this", "self", "Self"}, call.Qualifier) && !strings.HasPrefix(owner.Signature, "func ("+call.Qualifier+" ") {
		return nil
	}
	return l.definedIn(neighbours, strings.TrimSuffix(owner.QualifiedName, owner.Name)+call.Name)
}

// Resolve returns the targets of a call, going by its name and the file's imports. If there are none, isOpen says whether it
// could reach any symbol of that name.
func (l *languageIndex) Resolve(call NamedCall) (ids []index.SymbolID, resolution string, isOpen bool) {
	if call.IsPassed {
		return nil, "", true
	}
	language, neighbours := l.Language(call.File), []int{call.File}
	if !HasImports(language) || call.Qualifier == "?" {
		return nil, "", true
	}
	if language == "go" {
		neighbours = l.GoFilesIn(path.Dir(l.entry(call.File).Path))
	}
	name := strings.TrimPrefix(call.Qualifier+"."+call.Name, ".")
	if ids = l.ownMember(call, neighbours); ids != nil {
		return ids, "self", false
	}
	if ids = l.innermost(l.definedIn(neighbours, name), call, name); ids != nil {
		return ids, "local", false
	}
	ids, isOutside := l.imported(call.File, name, map[int]bool{})
	return ids, "import", len(ids) == 0 && !isOutside && (language != "go" || call.Qualifier != "")
}

// MayMean reports whether an unresolved call could reach a symbol of its name.
func (l *languageIndex) MayMean(call NamedCall, id index.SymbolID) bool {
	if call.IsPassed {
		call.IsPassed = false
		targets, _, _ := l.Resolve(call)
		return l.Symbol(id).Type != outline.Variable && slices.Contains(targets, id)
	}
	language, symbol := l.Language(call.File), l.Symbol(id)
	isMethod := symbol.Type == outline.Method
	return call.Name == symbol.Name && LanguageFamily(language) == LanguageFamily(l.Language(id.Module)) &&
		(language != "go" || isMethod) && (call.Qualifier != "" || !isMethod || language == "java" || !HasImports(language))
}
