package imports

import (
	"iter"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// star is one "from source import *" of an indexed module.
type star struct {
	source *Module
	line   int
}

// starTable says where star imports get their names. A list of names for each module would grow with the square of the
// project, since each would repeat those of all the modules behind it. So a name lists the modules that it starts in,
// and a module has a bit for each module whose names it passes on.
type starTable struct {
	sources []*starSource // by Module.starNumber
	origins map[string][]int
}

// starSource is a module that a star import leads to.
type starSource struct {
	*Module
	// included and starred are the modules whose names it passes on: through __all__, and through its own star imports.
	included, starred []int
	reached           lazy[bitSet]
	public            lazy[[]string]
}

type bitSet []uint64

func (b bitSet) has(n int) bool { return b[n/64]>>(n%64)&1 != 0 }

// add reports whether n is new.
func (b bitSet) add(n int) bool {
	isNew := !b.has(n)
	b[n/64] |= 1 << (n % 64)
	return isNew
}

// StarSources returns the modules whose star import gives m a name, the last import first.
func (m *Module) StarSources(name string) (sources []*Module) {
	if m.stars == nil {
		return nil
	}
	t := m.program.starTable()
	origins, isPrivate := t.origins[name], isPrivate(name)
	for i := len(m.stars) - 1; i >= 0 && origins != nil; i-- {
		source := m.stars[i].source
		if isPrivate && slices.Contains(source.Exports, name) || !isPrivate && slices.ContainsFunc(origins, t.reachedFrom(source.starNumber).has) {
			sources = append(sources, source)
		}
	}
	return sources
}

// Public returns the names that a star import takes from m, if any module has one.
func (m *Module) Public() []string {
	t := m.program.starTable()
	if !t.has(m) {
		return nil
	}
	return t.sources[m.starNumber].public.get(func() []string { return withoutRepeats(t.appendPublic(nil, m.starNumber, t.newSet())) })
}

// Starred yields the names that star imports give m, each once.
func (m *Module) Starred() iter.Seq[string] {
	if len(m.stars) == 1 {
		return slices.Values(m.stars[0].source.Public())
	}
	var names []string
	for _, s := range m.stars {
		names = append(names, s.source.Public()...)
	}
	return slices.Values(withoutRepeats(names))
}

func isPrivate(name string) bool { return strings.HasPrefix(name, "_") }

func (p *Program) starTable() *starTable {
	return p.stars.get(func() *starTable {
		t := &starTable{origins: map[string][]int{}}
		for _, m := range p.Modules {
			for _, s := range m.stars {
				t.number(s.source)
			}
		}
		for n := 0; n < len(t.sources); n++ {
			t.fill(t.sources[n])
		}
		return t
	})
}

func (t *starTable) has(m *Module) bool {
	return m.starNumber < len(t.sources) && t.sources[m.starNumber].Module == m
}

func (t *starTable) number(m *Module) int {
	if !t.has(m) {
		m.starNumber, t.sources = len(t.sources), append(t.sources, &starSource{Module: m})
	}
	return m.starNumber
}

func (t *starTable) fill(source *starSource) {
	for name := range source.startedNames() {
		t.origins[name] = append(t.origins[name], source.starNumber)
	}
	if exports := source.Facts.Exports; exports != nil {
		for _, ref := range exports.Included {
			if owner := source.moduleAt(ref); owner != nil {
				source.included = append(source.included, t.number(owner))
			}
		}
	}
	if source.givesAllGlobals() {
		for _, s := range source.stars {
			source.starred = append(source.starred, t.number(s.source))
		}
	}
}

// givesAllGlobals reports whether a star import of m may take more than its __all__ is known to list.
func (m *Module) givesAllGlobals() bool { return m.Facts.Exports == nil || m.Facts.Exports.Open }

// startedNames yields the names that a star import takes from m itself, without those that m passes on from other modules.
func (m *Module) startedNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		if exports := m.Facts.Exports; exports != nil {
			for _, name := range exports.Names {
				if !yield(name) {
					return
				}
			}
		}
		if !m.givesAllGlobals() {
			return
		}
		code := &m.Facts.Code
		for _, global := range code.Globals {
			if name := code.Words[global.Word]; !isPrivate(name) && !yield(name) {
				return
			}
		}
	}
}

func (t *starTable) newSet() bitSet { return make(bitSet, len(t.sources)/64+1) }

// reachedFrom returns the modules whose names a star import of one takes.
func (t *starTable) reachedFrom(n int) bitSet {
	return t.sources[n].reached.get(func() bitSet {
		reached := t.newSet()
		reached.add(n)
		t.spread(n, reached, func(*starSource) {})
		return reached
	})
}

// spread visits a module, and those behind it that are not in seen yet. Star imports may form cycles.
func (t *starTable) spread(n int, seen bitSet, visit func(*starSource)) {
	source := t.sources[n]
	visit(source)
	for _, behind := range [...][]int{source.included, source.starred} {
		for _, next := range behind {
			if seen.add(next) {
				t.spread(next, seen, visit)
			}
		}
	}
}

// appendPublic appends what a module lists in __all__, in that order, and then its other names in sorted order.
func (t *starTable) appendPublic(names []string, n int, listed bitSet) []string {
	if !listed.add(n) {
		return names
	}
	source := t.sources[n]
	if exports := source.Facts.Exports; exports != nil {
		names = append(names, exports.Names...)
	}
	for _, next := range source.included {
		names = t.appendPublic(names, next, listed)
	}
	if source.givesAllGlobals() {
		start := len(names)
		t.spread(n, slices.Clone(listed), func(behind *starSource) {
			for name := range behind.startedNames() {
				if !isPrivate(name) {
					names = append(names, name)
				}
			}
		})
		slices.Sort(names[start:])
	}
	return names
}

// bindListedSubmodules adds an edge for each submodule that a package's __all__ names, since a star import loads those.
func (m *Module) bindListedSubmodules() {
	for _, s := range m.stars {
		if s.source.Facts.Exports == nil || !s.source.IsPackage() {
			continue
		}
		for _, name := range s.source.Facts.Exports.Names {
			if sub := s.source.Place().Child(name); sub.module != nil && !s.source.hasGlobal(name) {
				m.addEdge(Edge{Line: s.line, Kind: facts.Dynamic, Via: "__all__"}, sourceAt(sub))
			}
		}
	}
}
