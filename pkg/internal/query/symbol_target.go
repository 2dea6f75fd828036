package query

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// moduleCodeName is the qualified name of a module's code outside any function.
const moduleCodeName = "<module>"

// qualifiedNames returns the names of a module's symbols by position, with the mark of variables.
func (s *Session) qualifiedNames(module int) []string {
	if s.symbolLists[module] == nil {
		s.symbolLists[module] = s.readNames(module)
	}
	return s.symbolLists[module]
}

// readAhead reads what qname needs of some modules, on all cores.
func (s *Session) readAhead(modules []int) {
	modules = slices.DeleteFunc(modules, func(module int) bool { return s.symbolLists[module] != nil })
	summaries, names := make([]index.Summary, len(modules)), make([][]string, len(modules))
	parallel.Each(len(modules), func(i int) {
		summaries[i], names[i] = index.Get(s.index, index.Catalog, modules[i]), s.readNames(modules[i])
	})
	for i, module := range modules {
		s.summaries[module], s.symbolLists[module] = &summaries[i], names[i]
	}
}

func (s *Session) readNames(module int) []string {
	return strings.Split(index.Get(s.index, index.Names, module), " ")
}

func (s *Session) qualifiedName(id index.SymbolID) string {
	switch {
	case id.Position < 0:
		return moduleCodeName
	case id.Module >= firstOther:
		return s.others.symbol(id).QualifiedName
	}
	if names := s.qualifiedNames(id.Module); id.Position < len(names) {
		return strings.TrimPrefix(names[id.Position], index.VariableMark)
	}
	return moduleCodeName
}

func (s *Session) qname(id index.SymbolID) string {
	return s.summary(id.Module).Name + "::" + s.qualifiedName(id)
}

func (s *Session) qnames(ids []index.SymbolID) (names []string) {
	for _, id := range ids {
		names = append(names, s.qname(id))
	}
	return names
}

func (s *Session) symbolNamed(module int, name string) (index.SymbolID, bool) {
	position := slices.IndexFunc(s.qualifiedNames(module), func(own string) bool { return strings.TrimPrefix(own, index.VariableMark) == name })
	return index.SymbolID{Module: module, Position: position}, position >= 0 && name != ""
}

// definition returns the row that holds a symbol's code: after any overloads, and before a property's setter.
func (s *Session) definition(id index.SymbolID) *index.Symbol {
	symbols := s.module(id.Module).Symbols
	found := &symbols[id.Position]
	for i := id.Position; i < len(symbols) && s.usageOf(id).Kind != index.PropertyTarget; i++ {
		if symbols[i].QualifiedName == found.QualifiedName {
			found = &symbols[i]
		}
	}
	return found
}

// symbolTarget resolves "module::name", "path::name", "path:line", the dotted form or a unique suffix.
func (s *Session) symbolTarget(target string) (index.SymbolID, error) {
	name := norm.NFKC.String(target)
	ids, _, err := s.placedSymbols(target)
	if ids == nil && err == nil {
		ids = s.dottedSymbols(name)
	}
	if ids == nil && err == nil {
		ids = s.symbolsEndingIn(name)
	}
	switch {
	case err != nil:
		return index.SymbolID{}, err
	case len(ids) == 1:
		return ids[0], nil
	case len(ids) > 1:
		return index.SymbolID{}, ambiguous(target, s.qnames(ids))
	case len(s.findModule(target, false)) == 1:
		failure := NewFailure(process.Failed, "a symbol is needed, and this is a module", "symbols lists what it defines, and rdeps who imports it")
		failure.RejectedTarget = &target
		return index.SymbolID{}, failure
	}
	return index.SymbolID{}, s.symbolNotIndexed(target, name)
}

// symbolsEndingIn returns the symbols with a name or suffix. Definitions outrank variables.
func (s *Session) symbolsEndingIn(suffix string) (ids []index.SymbolID) {
	hits := s.matchNames(suffix, func(qualified string) bool { return hasDottedSuffix(qualified, suffix) })
	for _, hit := range hits {
		if id, _ := s.symbolNamed(hit.Module, hit.name); hit.variable == hits[0].variable && id == hit.SymbolID {
			ids = append(ids, id)
		}
	}
	if class, member, isDotted := strings.Cut(suffix, "."); ids == nil && isDotted {
		for _, id := range s.symbolsEndingIn(class) {
			ids = append(ids, s.membersOf(id, member)...)
		}
	}
	return ids
}

func hasDottedSuffix(qualified, suffix string) bool {
	rest, ok := strings.CutSuffix(qualified, suffix)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

// placedSymbols resolves the forms that say which module is meant; it returns nil for the others.
// There are several symbols where a re-exported name may be any of them.
func (s *Session) placedSymbols(target string) (ids []index.SymbolID, module int, err error) {
	owner, name, hasName := strings.Cut(target, "::")
	file, line, hasLine := cutLine(target)
	if hasLine {
		owner = file
	} else if !hasName {
		return nil, -1, nil
	}
	modules := s.findModule(owner, false)
	switch {
	case len(modules) == 0:
		return nil, -1, s.moduleNotIndexed(target, owner)
	case len(modules) > 1:
		return nil, -1, ambiguous(target, s.namesOf(modules))
	case hasLine:
		ids, name = s.symbolAtLine(modules[0], line), ""
	case name == moduleCodeName:
		ids = []index.SymbolID{{Module: modules[0], Position: index.ModuleCode}}
	default:
		name = norm.NFKC.String(strings.ReplaceAll(name, "::", ".")) // pytest writes "path::Class::method"
		ids = s.symbolsIn(modules[0], name)
	}
	if ids == nil {
		return nil, -1, s.notInModule(target, modules[0], name)
	}
	return ids, modules[0], nil
}

func (s *Session) notInModule(target string, module int, name string) *Failure {
	var names []string
	for _, symbol := range s.module(module).Symbols {
		names = append(names, symbol.QualifiedName)
	}
	suggestions := suggest(name, names)
	for i := range suggestions {
		suggestions[i] = s.summary(module).Name + "::" + suggestions[i]
	}
	if suggestions == nil && name != "" {
		suggestions = s.suggestSymbols(name)
	}
	failure := s.notIndexed("symbol not indexed", target, suggestions, s.unparsed(func(id int) bool { return id == module }, nil))
	if _, _, hasLine := cutLine(target); hasLine {
		failure.Detail = "no function, class or variable is defined around that line"
	}
	return failure
}

func encloses(symbol *index.Symbol, line int) bool {
	return cmp.Or(symbol.DecoratorLine, symbol.StartLine) <= line && line <= symbol.EndLine
}

// symbolAtLine returns the innermost definition around a line, or else the variable assigned there.
func (s *Session) symbolAtLine(module, line int) (ids []index.SymbolID) {
	for _, symbol := range s.module(module).Symbols {
		if encloses(&symbol, line) {
			id, _ := s.symbolNamed(module, symbol.QualifiedName)
			if ids = []index.SymbolID{id}; symbol.Type != facts.Class {
				break
			}
		}
	}
	return ids
}

// dottedSymbols resolves "package.module.Class.method", by the longest module first.
func (s *Session) dottedSymbols(dotted string) []index.SymbolID {
	for dot := strings.LastIndexByte(dotted, '.'); dot > 0; dot = strings.LastIndexByte(dotted[:dot], '.') {
		if modules := s.findModule(dotted[:dot], false); len(modules) == 1 {
			if ids := s.symbolsIn(modules[0], dotted[dot+1:]); ids != nil {
				return ids
			}
		}
	}
	return nil
}

// symbolsIn looks a name up in a module. A re-exported name means its definitions.
func (s *Session) symbolsIn(module int, name string) (ids []index.SymbolID) {
	first, rest, _ := strings.Cut(name, ".")
	for _, target := range index.Get(s.index, index.Reexports, module)[first] {
		switch id := (index.SymbolID{Module: target[0], Position: target[1]}); {
		case id.Position != index.ModuleCode:
			ids = append(ids, s.membersOf(id, rest)...)
		case rest != "":
			ids = append(ids, s.symbolsIn(id.Module, rest)...)
		}
	}
	// A variable beside an import of its name is mostly a fallback: "except ImportError: x = None".
	if definitions := slices.DeleteFunc(slices.Clone(ids), s.isVariable); len(definitions) > 0 {
		return definitions
	}
	if id, ok := s.symbolNamed(module, first); ids == nil && ok {
		return s.membersOf(id, rest)
	}
	return ids
}

func (s *Session) isVariable(id index.SymbolID) bool {
	return s.usageOf(id).Kind == index.VariableTarget
}

// membersOf follows a dotted path, which may be empty, from a class. An inherited member means its definition.
func (s *Session) membersOf(id index.SymbolID, path string) []index.SymbolID {
	if path == "" {
		return []index.SymbolID{id}
	}
	name, rest, _ := strings.Cut(path, ".")
	for _, class := range append([]index.SymbolID{id}, s.usageOf(id).Order...) {
		if member, ok := s.symbolNamed(class.Module, s.qualifiedName(class)+"."+name); ok {
			return s.membersOf(member, rest)
		}
	}
	return nil
}

func (s *Session) symbolNotIndexed(target, name string) *Failure {
	failure := s.notIndexed("symbol not indexed", target, s.suggestSymbols(name), s.unparsed(nil, mentioning(pyname.Last(name))))
	if ids := s.findModule(target, false); len(ids) == 1 {
		failure.Detail = "that is a module; symbols lists what it defines"
	}
	return failure
}
