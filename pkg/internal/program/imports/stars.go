package imports

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/python/facts"
)

// moduleNames holds what star imports need to know of a module.
type moduleNames struct {
	own     map[string]bool      // the global names that it defines or imports
	starred map[string][]*Module // the star-imported modules that provide a name
	public  []string             // what a star import of this module takes
}

// StarSources returns the modules whose star import gives m a name, the last import first.
func (m *Module) StarSources(name string) []*Module { return m.names.starred[name] }

// Public returns the names that a star import takes from m, if any module has one.
func (m *Module) Public() []string { return m.names.public }

// Starred yields the names that star imports give m.
func (m *Module) Starred() iter.Seq[string] { return maps.Keys(m.names.starred) }

func (p *Program) collectNames() {
	parallel.Each(len(p.Modules), func(i int) { p.Modules[i].collectOwnNames() })
	// Star imports may form cycles, so each module gathers its public names by a search of its own.
	parallel.Each(len(p.Modules), func(i int) {
		if m := p.Modules[i]; m.Facts.Exports != nil {
			m.Exports, m.ExportsOpen = p.listedNames(m, map[*Module]bool{})
		}
	})
	for _, m := range p.Modules {
		for i, source := range m.starSources() {
			if source.names.public == nil {
				source.names.public = p.gatherPublic(source, map[*Module]bool{})
			}
			p.bindStar(m, &m.Facts.Imports[i], source)
		}
	}
}

func (m *Module) collectOwnNames() {
	code := &m.Facts.Code
	m.names.own = make(map[string]bool, len(code.Globals))
	for _, global := range code.Globals {
		m.names.own[code.Words[global.Word]] = true
	}
}

// starSources yields the indexed modules that m star-imports, with the import's position.
func (m *Module) starSources() iter.Seq2[int, *Module] {
	return func(yield func(int, *Module) bool) {
		for i := range m.Facts.Imports {
			if source := m.imported[i].source.module; m.Facts.Imports[i].Name == "*" && source != nil && !yield(i, source) {
				return
			}
		}
	}
}

// listedNames returns the names that are known to be in a module's __all__, and whether there may be more.
func (p *Program) listedNames(m *Module, visited map[*Module]bool) (names []string, open bool) {
	if m == nil || m.Facts.Exports == nil || visited[m] {
		return nil, !visited[m]
	}
	visited[m] = true
	names, open = append([]string{}, m.Facts.Exports.Names...), m.Facts.Exports.Open
	for _, ref := range m.Facts.Exports.Included {
		more, moreOpen := p.listedNames(p.moduleAt(m, ref), visited)
		names, open = append(names, more...), open || moreOpen
	}
	return withoutRepeats(names), open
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
		own := slices.Collect(maps.Keys(m.names.own))
		for _, source := range m.starSources() {
			own = append(own, p.gatherPublic(source, visited)...)
		}
		slices.Sort(own)
		names = append(names, slices.DeleteFunc(own, func(name string) bool { return strings.HasPrefix(name, "_") })...)
	}
	return withoutRepeats(names)
}

func withoutRepeats(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func (p *Program) moduleAt(m *Module, ref facts.Ref) *Module {
	return p.layout.locate(m, m.Expand(ref.Module)).descend(ref.Path).module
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
		if sub := source.Place().Child(name); sub.module != nil && !source.names.own[name] {
			m.addEdge(Edge{Line: statement.Line, Kind: facts.Dynamic, Via: "__all__"}, sourceAt(sub))
		}
	}
}
