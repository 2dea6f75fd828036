// Package flow answers what can run from where: which tests reach a symbol, and what no entry point reaches.
//
// Both are walks over a graph whose nodes are symbols, the *loading* of a module,
// and its *script* (what stands under its main guard). The uses of one group
// meet in a *hub*, so a call with 300 targets costs one edge for each caller.
// An edge may have a *gate*: another node, which must be reached too.
package flow

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// node numbers each module's symbols, then its loading and its script, and after all modules whatever a graph adds.
type node int32

const noNode node = -1

// Project is all of an index that the graphs are built from.
type Project struct {
	Modules []index.Summary
	Wirings []index.ModuleRuntime

	reader    *index.Reader
	links     [][]index.Link
	groups    []*index.Group
	first     []node // by module, and then the total
	symbols   []symbol
	reexports *index.Lines[map[string][][2]int]
	fixtures  map[node]*index.Fixture
}

// symbol is what is known of a node of a module.
type symbol struct {
	index.SymbolUsage
	module  int32
	name    string // qualified; "" for the loading, the script, and a row that repeats a name
	class   node   // that it is a member of
	members []node
}

func (s *symbol) lastName() string { return pyname.Last(s.name) }

// isCalledImplicitly reports whether Python or a tool calls the symbol without naming it.
func (s *symbol) isCalledImplicitly() bool { return pyname.IsProtocolName(s.lastName()) }

// Load reads a project. Like any use of the reader, it needs index.Recover.
func Load(reader *index.Reader, modules []index.Summary, wirings []index.ModuleRuntime, links [][]index.Link, groups []*index.Group) *Project {
	p := &Project{
		Modules: modules, Wirings: wirings, reader: reader, links: links, groups: groups,
		first: make([]node, len(modules)+1), reexports: index.Read(reader, index.Reexports), fixtures: map[node]*index.Fixture{},
	}
	names, usage := index.All(reader, index.Names), index.Read(reader, index.Usage)
	for m := range modules {
		p.first[m+1] = p.first[m] + node(strings.Count(names[m], " ")) + 2
	}
	p.symbols = make([]symbol, p.first[len(modules)])
	parallel.Each(len(modules), func(m int) { p.loadModule(m, strings.Fields(names[m]), index.SplitUsage(usage.Get(m))) })
	for m := range p.Wirings {
		for i, fixture := range p.Wirings[m].Fixtures {
			p.fixtures[p.first[m]+node(fixture.Position)] = &p.Wirings[m].Fixtures[i]
		}
	}
	return p
}

func (p *Project) loadModule(m int, names []string, usage index.ModuleUsage) {
	byName := make(map[string]node, len(names))
	for n := p.first[m]; n < p.first[m+1]; n++ {
		p.symbols[n] = symbol{module: int32(m), class: noNode}
	}
	for position, name := range names {
		n, name := p.first[m]+node(position), strings.TrimPrefix(name, index.VariableMark)
		if _, isRepeat := byName[name]; isRepeat {
			continue
		}
		byName[name], p.symbols[n].name, p.symbols[n].SymbolUsage = n, name, usage.At(position)
		if class, ok := byName[pyname.Parent(name)]; ok {
			p.symbols[n].class, p.symbols[class].members = class, append(p.symbols[class].members, n)
		}
	}
}

func (p *Project) loading(module int) node { return p.first[module+1] - 2 }

func (p *Project) script(module int) node { return p.first[module+1] - 1 }

func (p *Project) node(id index.SymbolID) node {
	if id.Position == index.ModuleCode {
		return p.loading(id.Module)
	}
	return p.first[id.Module] + node(id.Position)
}

func (p *Project) id(n node) index.SymbolID {
	m := int(p.symbols[n].module)
	if n >= p.loading(m) {
		return index.SymbolID{Module: m, Position: index.ModuleCode}
	}
	return index.SymbolID{Module: m, Position: int(n - p.first[m])}
}

// symbolsOf yields a module's symbols, each name once.
func (p *Project) symbolsOf(module int) func(func(node, *symbol) bool) {
	return func(yield func(node, *symbol) bool) {
		for n := p.first[module]; n < p.loading(module); n++ {
			if p.symbols[n].name != "" && !yield(n, &p.symbols[n]) {
				return
			}
		}
	}
}

// binding is a name of a module or class.
type binding struct {
	name   string
	target node
}

// globals returns the symbols that a module defines at its top, and then those that it imports.
func (p *Project) globals(module int) (all []binding) {
	for n, s := range p.symbolsOf(module) {
		if s.class == noNode {
			all = append(all, binding{s.name, n})
		}
	}
	own := len(all)
	for name, targets := range p.reexports.Get(module) {
		for _, target := range targets {
			if target[0] != module {
				all = append(all, binding{name, p.node(index.SymbolID{Module: target[0], Position: target[1]})})
			}
		}
	}
	slices.SortStableFunc(all[own:], func(a, b binding) int { return strings.Compare(a.name, b.name) })
	return all
}

// lineage returns a class and its bases, in the order that Python searches them.
func (p *Project) lineage(class node) []node {
	all := []node{class}
	for _, base := range p.symbols[class].Order {
		all = append(all, p.node(base))
	}
	return all
}

// attributes returns the members of a class, inherited ones included.
func (p *Project) attributes(class node) (all []binding) {
	seen := map[string]bool{}
	for _, owner := range p.lineage(class) {
		for _, member := range p.symbols[owner].members {
			if name := p.symbols[member].lastName(); !seen[name] {
				seen[name], all = true, append(all, binding{name, member})
			}
		}
	}
	return all
}

// hasOutsideBase reports whether a class derives, at any depth, from a class of another distribution that passes a test.
func (p *Project) hasOutsideBase(class node, passes func(name string) bool) bool {
	return slices.ContainsFunc(p.lineage(class), func(n node) bool { return slices.ContainsFunc(p.symbols[n].Outside, passes) })
}

// lentMembers returns the public members of a class that a library gets, or that configuration or a dotted string names. It may use any.
func (p *Project) lentMembers(class node) (members []node) {
	s := &p.symbols[class]
	isLent := s.PassedToLibrary || slices.ContainsFunc(p.Wirings[s.module].Configured, func(c index.Configured) bool { return p.node(c.Target) == class })
	for _, reach := range s.OwnReaches {
		if reach.How != facts.ByString {
			continue
		}
		for use := range p.groups[reach.Number].Uses {
			isLent = isLent || use.Role == facts.Spells && (!use.InBody || !p.IsTest(use.Owner.Module)) && p.groups[reach.Number].Name != "" && !p.patchesOn(&use)
		}
	}
	if !isLent {
		return nil
	}
	for _, member := range p.attributes(class) {
		if IsPublic(member.name) {
			members = append(members, member.target)
		}
	}
	return members
}

// patchesOn reports whether a use is part of a patch's target.
func (p *Project) patchesOn(use *index.Use) bool {
	return slices.ContainsFunc(p.Wirings[use.Owner.Module].Patches, func(patch index.Patch) bool { return patch.Line == use.Line || patch.Line+1 == use.Line })
}

// holder returns what a symbol is defined in: its class, or the loading of its module.
func (p *Project) holder(s *symbol) node {
	if s.class != noNode {
		return s.class
	}
	return p.loading(int(s.module))
}

// source returns the node whose running makes a use happen.
func (p *Project) source(use *index.Use) node {
	if m := use.Owner.Module; !use.InBody && p.isUnderMainGuard(m, use.Line) {
		return p.script(m)
	}
	return p.node(use.Owner)
}

func (p *Project) isUnderMainGuard(module, line int) bool {
	return slices.ContainsFunc(p.Wirings[module].MainGuards, func(r facts.LineRange) bool { return r[0] <= line && line <= r[1] })
}

// IsTest reports whether a module is a test, or serves tests.
func (p *Project) IsTest(module int) bool {
	return p.Modules[module].Entity == "test" || p.Wirings[module].Collected != nil
}

// matchesAny reports whether a name fits one of some shell patterns.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
