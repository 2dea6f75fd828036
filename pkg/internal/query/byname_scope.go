package query

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
)

// namedCall is a call in a language other than Python.
type namedCall struct {
	index.Call
	file int
}

func (c namedCall) caller() index.SymbolID { return index.SymbolID{Module: c.file, Position: c.Owner} }

// family names the languages that call each other.
func family(language string) string {
	switch language {
	case "typescript", "tsx":
		return "javascript"
	case "cpp":
		return "c"
	}
	return language
}

// hasImports reports whether a language's imports are bound to files.
func hasImports(language string) bool {
	return slices.Contains([]string{"go", "rust", "javascript", "java"}, family(language))
}

// callsNamed returns the calls that are written with a name, or with what an import calls it.
func (o *languageIndex) callsNamed(name string) []namedCall {
	if o.calls != nil {
		return o.calls[name]
	}
	o.calls = map[string][]namedCall{}
	originals := map[string][]string{}
	for id := range o.files {
		for _, imported := range o.importsOf(id) {
			for alias, original := range imported.Names {
				if original != "" && original != alias && !slices.Contains(originals[alias], original) {
					originals[alias] = append(originals[alias], original)
				}
			}
		}
	}
	records := index.All(o.reader, index.Sources)
	for id := range o.files {
		o.records[id] = &records[id-firstOther]
		for _, call := range o.records[id].Calls {
			o.calls[call.Name] = append(o.calls[call.Name], namedCall{call, id})
			// What is imported may itself be another file's alias.
			names := slices.Clone(originals[call.Name])
			for _, original := range originals[call.Name] {
				names = append(names, originals[original]...)
			}
			for _, original := range sortedSet(names) {
				o.calls[original] = append(o.calls[original], namedCall{call, id})
			}
		}
	}
	return o.calls[name]
}

// definedIn returns the symbols of some files whose qualified name is name or ends in it. Only Java calls a method by its bare name.
func (o *languageIndex) definedIn(files []int, name string) (ids []index.SymbolID) {
	for _, file := range files {
		for position, symbol := range o.record(file).Symbols {
			id := index.SymbolID{Module: file, Position: position}
			if hasDottedSuffix(symbol.QualifiedName, name) && symbol.Type != "impl" && o.callable(id) == id &&
				(symbol.Type != outline.Method || strings.Contains(name, ".") || o.language(file) == "java") {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// exported returns what a name means to those who import some files, through the imports that those pass on.
func (o *languageIndex) exported(files []int, name string, seen map[int]bool) []index.SymbolID {
	ids := slices.DeleteFunc(o.definedIn(files, name), o.isLocal)
	for _, file := range files {
		if len(ids) == 0 && !seen[file] {
			seen[file] = true
			ids, _ = o.imported(file, name, seen)
		}
	}
	return ids
}

// isLocal reports whether a symbol is defined inside a function.
func (o *languageIndex) isLocal(id index.SymbolID) bool {
	outer, isHeld := o.holder(id)
	return isHeld && (o.symbol(outer).Type == outline.Function || o.symbol(outer).Type == outline.Method)
}

func (o *languageIndex) holder(id index.SymbolID) (_ index.SymbolID, isHeld bool) {
	depth := o.symbol(id).Depth
	for id.Position--; id.Position >= 0 && depth > 0; id.Position-- {
		if o.symbol(id).Depth < depth {
			return id, true
		}
	}
	return id, false
}

// callable returns what a call must name to run a symbol: for a constructor, its class.
func (o *languageIndex) callable(id index.SymbolID) index.SymbolID {
	symbol := o.symbol(id)
	if class, isHeld := o.holder(id); isHeld && symbol.Type == outline.Method && (symbol.Name == "constructor" || symbol.Name == o.symbol(class).Name) {
		return class
	}
	return id
}

// innermost keeps those of some symbols that a call can see by a name, and of those the nearest.
func (o *languageIndex) innermost(ids []index.SymbolID, call namedCall, name string) (nearest []index.SymbolID) {
	from, longest := "", 0
	if call.Owner >= 0 {
		from = o.symbol(call.caller()).QualifiedName + "."
	}
	for _, id := range ids {
		scope := strings.TrimSuffix(o.symbol(id).QualifiedName, name)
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

// imported returns what a file's imports make of a name, and whether one binds it to something outside the project.
// Once a file has been seen, only the imports that are passed on count.
func (o *languageIndex) imported(file int, name string, seen map[int]bool) (ids []index.SymbolID, isOutside bool) {
	first, rest, isDotted := strings.Cut(name, ".")
	onlyPassed := len(seen) > 0
	for _, imported := range o.importsOf(file) {
		original, isBound := imported.Names[first]
		switch {
		case onlyPassed && !imported.Passes:
		case isBound && imported.Files == nil:
			isOutside = true
		case isBound && original != "":
			return o.exported(imported.Files, original+name[len(first):], seen), false
		case isBound && isDotted && o.definedIn(imported.Files, name) == nil:
			return o.exported(imported.Files, rest, seen), false
		case isBound || imported.All:
			ids = append(ids, o.exported(imported.Files, name, seen)...)
		}
	}
	return ids, isOutside
}

// ownMember resolves a call on the object whose method makes it.
func (o *languageIndex) ownMember(call namedCall, neighbours []int) []index.SymbolID {
	if call.Owner < 0 {
		return nil
	}
	owner := o.symbol(call.caller())
	if !slices.Contains([]string{"this", "self", "Self"}, call.Qualifier) && !strings.HasPrefix(owner.Signature, "func ("+call.Qualifier+" ") {
		return nil
	}
	return o.definedIn(neighbours, strings.TrimSuffix(owner.QualifiedName, owner.Name)+call.Name)
}

// resolve returns what a call means by name and import scope. With no target, isOpen says that it could mean anything of its name.
func (o *languageIndex) resolve(call namedCall) (ids []index.SymbolID, resolution string, isOpen bool) {
	language, neighbours := o.language(call.file), []int{call.file}
	if !hasImports(language) || call.Qualifier == "?" {
		return nil, "", true
	}
	if language == "go" {
		neighbours = o.goFilesIn(path.Dir(o.entry(call.file).Path))
	}
	name := strings.TrimPrefix(call.Qualifier+"."+call.Name, ".")
	if ids = o.ownMember(call, neighbours); ids != nil {
		return ids, "self", false
	}
	if ids = o.innermost(o.definedIn(neighbours, name), call, name); ids != nil {
		return ids, "local", false
	}
	ids, isOutside := o.imported(call.file, name, map[int]bool{})
	return ids, "import", len(ids) == 0 && !isOutside && (language != "go" || call.Qualifier != "")
}

// mayMean reports whether a call that is open could reach a symbol of its name.
func (o *languageIndex) mayMean(call namedCall, id index.SymbolID) bool {
	language, symbol := o.language(call.file), o.symbol(id)
	isMethod := symbol.Type == outline.Method
	return call.Name == symbol.Name && family(language) == family(o.language(id.Module)) &&
		(language != "go" || isMethod) && (call.Qualifier != "" || !isMethod || language == "java" || !hasImports(language))
}
