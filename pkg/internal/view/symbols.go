package view

import (
	"slices"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
)

// moduleCodeName is the qualified name of a module's code outside any function.
const moduleCodeName = "<module>"

// QualifiedNames returns the names of a module's symbols by position, with the mark of variables.
func (v *View) QualifiedNames(module int) []string {
	if v.symbolLists[module] == nil {
		v.symbolLists[module] = v.readNames(module)
	}
	return v.symbolLists[module]
}

// ReadAhead reads what QName needs of some modules, on all cores.
func (v *View) ReadAhead(modules []int) {
	modules = slices.DeleteFunc(modules, func(module int) bool { return v.symbolLists[module] != nil || !v.IsModule(module) })
	summaries, names := make([]index.Summary, len(modules)), make([][]string, len(modules))
	parallel.Each(len(modules), func(i int) {
		summaries[i], names[i] = index.Get(v.Index, index.Catalog, modules[i]), v.readNames(modules[i])
	})
	for i, module := range modules {
		v.summaries[module], v.symbolLists[module] = &summaries[i], names[i]
	}
}

func (v *View) readNames(module int) []string {
	return strings.Split(index.Get(v.Index, index.Names, module), " ")
}

// QualifiedName returns a symbol's name within its module, such as "Cart.total".
func (v *View) QualifiedName(id index.SymbolID) string {
	switch {
	case id.Position < 0:
		return moduleCodeName
	case !IsPython(id.Module):
		return v.Languages.Symbol(id).QualifiedName
	}
	if names := v.QualifiedNames(id.Module); id.Position < len(names) {
		return strings.TrimPrefix(names[id.Position], index.VariableMark)
	}
	return moduleCodeName
}

// QName returns a symbol's name with its module, such as "shop.cart::Cart.total".
func (v *View) QName(id index.SymbolID) string {
	return v.Summary(id.Module).Name + "::" + v.QualifiedName(id)
}

// QNames returns the QName of each symbol.
func (v *View) QNames(ids []index.SymbolID) (names []string) {
	for _, id := range ids {
		names = append(names, v.QName(id))
	}
	return names
}

// SymbolNamed returns the first symbol of a module with a qualified name.
func (v *View) SymbolNamed(module int, name string) (index.SymbolID, bool) {
	position := slices.IndexFunc(v.QualifiedNames(module), func(own string) bool { return strings.TrimPrefix(own, index.VariableMark) == name })
	return index.SymbolID{Module: module, Position: position}, position >= 0 && name != ""
}

// SymbolsByName returns the symbols of a module, which may be -1.
func (v *View) SymbolsByName(module int) map[string]index.SymbolID {
	ids := map[string]index.SymbolID{}
	if module >= 0 {
		for _, id := range slices.Backward(v.Within(ModuleCode(module))[1:]) {
			ids[v.QualifiedName(id)] = id
		}
	}
	return ids
}

// Definition returns the row that holds a symbol's code: after any overloads, and before a property's setter.
func (v *View) Definition(id index.SymbolID) *index.Symbol {
	symbols := v.Module(id.Module).Symbols
	last := v.lastRowsOf(id.Module)[symbols[id.Position].QualifiedName]
	if last != id.Position && v.Usage(id).Kind != index.PropertyTarget {
		return &symbols[last]
	}
	return &symbols[id.Position]
}

// lastRowsOf returns the position of the last row of each qualified name in a module.
// It is cached, since some commands ask for the definition of every symbol.
func (v *View) lastRowsOf(module int) map[string]int {
	if v.lastRows[module] == nil {
		symbols := v.Module(module).Symbols
		rows := make(map[string]int, len(symbols))
		for i := range symbols {
			rows[symbols[i].QualifiedName] = i
		}
		v.lastRows[module] = rows
	}
	return v.lastRows[module]
}

// IsVariable reports whether a symbol is a variable or an attribute.
func (v *View) IsVariable(id index.SymbolID) bool {
	return v.Usage(id).Kind == index.VariableTarget
}

// IsConstructor reports whether a symbol is __init__ or __new__.
func (v *View) IsConstructor(id index.SymbolID) bool {
	name := pyname.Last(v.QualifiedName(id))
	return name == "__init__" || name == "__new__"
}

// Within returns a symbol with all that is defined in it; for ModuleCode, all of the module.
func (v *View) Within(id index.SymbolID) []index.SymbolID {
	all, prefix := []index.SymbolID{id}, v.QualifiedName(id)+"."
	for position := range len(v.QualifiedNames(id.Module)) - 1 {
		if inner := (index.SymbolID{Module: id.Module, Position: position}); id.Position == index.ModuleCode || strings.HasPrefix(v.QualifiedName(inner), prefix) {
			all = append(all, inner)
		}
	}
	return all
}

// OutlineOf returns the indexed symbols of a file in any language.
func (v *View) OutlineOf(id int) (symbols []outline.Symbol) {
	if !IsPython(id) {
		return v.Languages.Record(id).Symbols
	}
	for _, symbol := range v.Module(id).Symbols {
		symbols = append(symbols, outline.Symbol{
			Name: symbol.Name, QualifiedName: symbol.QualifiedName, Type: string(symbol.Type),
			StartLine: symbol.StartLine, EndLine: symbol.EndLine, FirstLine: symbol.DecoratorLine, Depth: strings.Count(symbol.QualifiedName, "."),
		})
	}
	return symbols
}

// NameHit is one row of a module's symbols.
type NameHit struct {
	index.SymbolID
	Name     string
	Variable bool
}

// MatchNames returns the symbols whose qualified name matches: definitions, then variables,
// each in index order. Only modules with a name that contains literal are looked at.
func (v *View) MatchNames(literal string, matches func(qualified string) bool) []NameHit {
	var definitions, variables []NameHit
	for id := range v.Index.Header.Modules {
		names, position := v.symbolNames(id), 0
		if !strings.Contains(names, literal) {
			continue
		}
		for name := range strings.FieldsSeq(names) {
			name, isVariable := strings.CutPrefix(name, index.VariableMark)
			if hit := (NameHit{index.SymbolID{Module: id, Position: position}, name, isVariable}); matches(name) && !v.repeatsSource(hit) {
				if isVariable {
					variables = append(variables, hit)
				} else {
					definitions = append(definitions, hit)
				}
			}
			position++
		}
	}
	return append(definitions, variables...)
}

func (v *View) symbolNames(id int) string {
	if v.names == nil {
		v.names = index.Read(v.Index, index.Names)
	}
	return v.names.Get(id)
}

// repeatsSource reports whether a symbol is a stub's copy of one in the .py file beside it.
func (v *View) repeatsSource(hit NameHit) bool {
	if !v.Summary(hit.Module).Shadowed {
		return false
	}
	key, _ := v.Key(v.Module(hit.Module).StubOf)
	_, inSource := v.SymbolNamed(key.ID, hit.Name)
	return inSource
}

// DocLinks returns the parts of names in documentation that mean a symbol, or a module by its ModuleCode.
func (v *View) DocLinks(id index.SymbolID) []index.DocLink {
	return slices.DeleteFunc(index.Get(v.Index, index.DocLinks, id.Module), func(m index.DocLink) bool { return m.Position != id.Position })
}
