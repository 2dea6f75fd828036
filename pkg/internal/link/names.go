package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/parallel"
	"codemap/pkg/internal/python/facts"
)

// Reexport is a name of one module that is defined in another.
type Reexport struct {
	Name   string
	Module *Module
	Symbol string // "" if the name means the module itself
}

// Indirect says that a module gets a name of Origin by way of another module.
type Indirect struct {
	Origin, Via *Module
	Name        string
	Line        int
}

// moduleNames says how each global name of a module is bound.
type moduleNames struct {
	defined  map[string]facts.SymbolType
	imports  map[string][]int // positions in Facts.Imports
	lazy     map[string][]facts.Ref
	starred  map[string][]*Module // the star-imported modules that provide the name
	public   []string             // what a star import of this module takes
	followed map[string]meaning
}

// meaning is where a name comes from.
type meaning struct {
	definitions []definition
	// passed lists the modules that the name is handed through or defined in.
	passed []*Module
}

// definition is a symbol of a module, or the module itself.
type definition struct {
	place
	symbol string
}

func (p *Program) collectNames() {
	parallel.Each(len(p.Modules), func(i int) { p.Modules[i].collectOwnNames() })
	// Star imports may form cycles, so each module gathers its public names by a search of its own.
	parallel.Each(len(p.Modules), func(i int) {
		if m := p.Modules[i]; m.Facts.Exports != nil {
			m.Exports = p.gatherPublic(m, map[*Module]bool{})
		}
	})
	for _, m := range p.Modules {
		for i, source := range m.starSources() {
			if source.names.public == nil {
				source.names.public = p.gatherPublic(source, map[*Module]bool{})
			}
			p.bindStar(m, &m.Facts.Imports[i], source)
		}
		m.sortEdges()
	}
}

func (m *Module) collectOwnNames() {
	m.names = moduleNames{defined: map[string]facts.SymbolType{}, imports: map[string][]int{}}
	for _, symbol := range m.Facts.Symbols {
		if !strings.Contains(symbol.QualifiedName, ".") {
			m.names.defined[symbol.QualifiedName] = symbol.Type
		}
	}
	for i := range m.Facts.Imports {
		if statement := &m.Facts.Imports[i]; statement.Global && statement.Name != "*" && statement.Name != facts.Wildcard {
			m.names.imports[statement.Binds()] = append(m.names.imports[statement.Binds()], i)
		}
	}
	for _, lazy := range m.Facts.LazyNames {
		if m.names.lazy == nil {
			m.names.lazy = map[string][]facts.Ref{}
		}
		m.names.lazy[lazy.Name] = append(m.names.lazy[lazy.Name], lazy.Target)
	}
}

// starSources yields the indexed modules that m star-imports, with the import's position.
func (m *Module) starSources() func(func(int, *Module) bool) {
	return func(yield func(int, *Module) bool) {
		for i := range m.Facts.Imports {
			if source := m.imported[i].source.module; m.Facts.Imports[i].Name == "*" && source != nil && !yield(i, source) {
				return
			}
		}
	}
}

// gatherPublic returns the names that "from m import *" binds, without repeats and never nil.
func (p *Program) gatherPublic(m *Module, visited map[*Module]bool) []string {
	if visited[m] {
		return nil
	}
	visited[m] = true
	exports, names := m.Facts.Exports, []string{}
	if exports != nil {
		names = append(names, exports.Names...)
		for _, ref := range exports.Included {
			if owner := p.moduleAt(m, ref); owner != nil {
				names = append(names, p.gatherPublic(owner, visited)...)
			}
		}
	}
	if exports == nil || exports.Open {
		own := slices.AppendSeq(slices.Collect(maps.Keys(m.names.defined)), maps.Keys(m.names.imports))
		for _, source := range m.starSources() {
			own = append(own, p.gatherPublic(source, visited)...)
		}
		slices.Sort(own)
		names = append(names, slices.DeleteFunc(own, func(name string) bool { return strings.HasPrefix(name, "_") })...)
	}
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func (p *Program) moduleAt(m *Module, ref facts.Ref) *Module {
	return p.layout.locate(m, m.expand(ref.Module)).descend(ref.Path).module
}

func (p *Program) bindStar(m *Module, statement *facts.Import, source *Module) {
	if m.names.starred == nil {
		m.names.starred = map[string][]*Module{}
	}
	only := []*Module{source}
	for _, name := range source.names.public {
		if earlier := m.names.starred[name]; earlier == nil {
			m.names.starred[name] = only
		} else {
			m.names.starred[name] = slices.Concat(only, earlier) // the last import wins
		}
	}
	if source.Facts.Exports == nil || !source.IsPackage() {
		return
	}
	// Python loads the submodules that a package's __all__ names.
	for _, name := range source.Facts.Exports.Names {
		if sub := source.place().child(name); sub.module != nil && !source.binds(name) {
			m.addEdge(Edge{Line: statement.Line, Kind: facts.Dynamic, Via: "__all__"}, locatedAt(sub))
		}
	}
}

func (m *Module) binds(name string) bool {
	return m.names.defined[name] != "" || m.names.imports[name] != nil
}

// lookup is one attribute of one module, as a step in following a name.
type lookup struct {
	module *Module
	name   string
}

// attribute returns what a name means as an attribute of a place.
func (p *Program) attribute(at place, name string) meaning {
	m := at.module
	if m == nil {
		return meaning{definitions: []definition{{place: at.child(name)}}}
	}
	result, known := m.names.followed[name]
	if !known {
		p.follow(at, name, map[lookup]bool{}, &result)
		if m.names.followed == nil {
			m.names.followed = map[string]meaning{}
		}
		m.names.followed[name] = result
	}
	return result
}

func (p *Program) follow(at place, name string, visited map[lookup]bool, result *meaning) {
	before := len(result.definitions)
	if m := at.module; m != nil && !visited[lookup{m, name}] {
		visited[lookup{m, name}] = true
		p.followBindings(m, name, visited, result)
		if len(result.definitions) > before {
			result.passed = append(result.passed, m)
		}
	}
	if sub := at.child(name); len(result.definitions) == before && sub.exists() {
		result.definitions = append(result.definitions, definition{place: sub})
	}
}

func (p *Program) followBindings(m *Module, name string, visited map[lookup]bool, result *meaning) {
	own := definition{m.place(), name}
	kind := m.names.defined[name]
	if kind != "" && kind != facts.Variable {
		result.definitions = append(result.definitions, own)
	}
	for _, i := range slices.Backward(m.names.imports[name]) {
		p.followImport(m, i, visited, result)
	}
	// A variable that is also imported is mostly the import's fallback: "except ImportError: x = None".
	if kind == facts.Variable {
		result.definitions = append(result.definitions, own)
	}
	for _, source := range m.names.starred[name] {
		p.follow(source.place(), name, visited, result)
	}
	for _, ref := range m.names.lazy[name] {
		if target := p.layout.locate(m, m.expand(ref.Module)); ref.Path != "" {
			p.follow(target.place, firstPart(ref.Path), visited, result)
		} else if target.exists() {
			result.definitions = append(result.definitions, definition{place: target.place})
		}
	}
	if m.Stub != nil && kind == "" && m.names.imports[name] == nil {
		p.followBindings(m.Stub, name, visited, result) // a lazy package often spells its names out only there
	}
}

func (p *Program) followImport(m *Module, i int, visited map[lookup]bool, result *meaning) {
	statement, bound := &m.Facts.Imports[i], m.imported[i]
	if statement.Name != "" {
		before := len(result.definitions)
		if p.follow(bound.source.place, statement.Name, visited, result); len(result.definitions) == before && bound.submodule.exists() {
			result.definitions = append(result.definitions, definition{place: bound.submodule})
		}
		return
	}
	target := bound.source.place
	if statement.As == "" {
		target = p.layout.locate(m, statement.Binds()).place
	}
	if target.exists() {
		result.definitions = append(result.definitions, definition{place: target})
	}
}

// followNames works out each module's re-exports, and the modules that it uses through others.
func (p *Program) followNames() {
	isImported := make([]bool, len(p.Modules))
	for _, m := range p.Modules {
		for _, edge := range m.Edges {
			if edge.To != nil {
				isImported[edge.To.ID] = true
			}
		}
	}
	for _, m := range p.Modules {
		if isImported[m.ID] || m.Entity != "test" { // tests import much and offer nothing
			p.listReexports(m)
		}
		p.listIndirect(m)
	}
}

func (p *Program) listReexports(m *Module) {
	names := slices.Collect(maps.Keys(m.names.imports))
	names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(m.names.starred)), maps.Keys(m.names.lazy))
	if m.Stub != nil {
		names = slices.AppendSeq(names, maps.Keys(m.Stub.names.imports))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if found := p.attribute(m.place(), name).definitions; len(found) > 0 && found[0].module != nil && found[0].module != m {
			m.Reexports = append(m.Reexports, Reexport{name, found[0].module, found[0].symbol})
		}
	}
}

func (p *Program) listIndirect(m *Module) {
	seen := map[*Module]bool{m: true, nil: true}
	note := func(via place, name string, line int) meaning {
		result := p.attribute(via, name)
		add := func(origin *Module) {
			if !seen[origin] && origin != via.module && via.module != nil && via.module != m {
				seen[origin] = true
				m.Indirect = append(m.Indirect, Indirect{origin, via.module, name, line})
			}
		}
		for _, origin := range result.passed {
			add(origin)
		}
		for _, found := range result.definitions {
			add(found.module)
		}
		return result
	}
	for _, edge := range m.Edges {
		seen[edge.To] = seen[edge.To] || edge.Kind != facts.Dynamic
	}
	bound := map[string][]definition{}
	for i := range m.Facts.Imports {
		statement, source := &m.Facts.Imports[i], m.imported[i].source.place
		switch {
		case statement.Name == "*" && source.module != nil:
			for _, name := range source.module.names.public {
				bound[name] = append(bound[name], note(source, name, statement.Line).definitions...)
			}
		case statement.Name != "":
			bound[statement.Binds()] = append(bound[statement.Binds()], note(source, statement.Name, statement.Line).definitions...)
		default:
			var result meaning
			p.followImport(m, i, nil, &result)
			bound[statement.Binds()] = append(bound[statement.Binds()], result.definitions...)
		}
	}
	for _, chain := range m.Facts.Chains {
		parts := strings.Split(chain.Dotted, ".")
		for found := bound[parts[0]]; len(parts) > 1 && len(found) > 0 && found[0].symbol == ""; parts = parts[1:] {
			found = note(found[0].place, parts[1], chain.Line).definitions
		}
	}
	slices.SortFunc(m.Indirect, func(a, b Indirect) int { return cmp.Compare(a.Origin.ID, b.Origin.ID) })
}
