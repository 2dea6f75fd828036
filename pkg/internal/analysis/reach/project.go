package reach

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// Node is a node's number. Each module has its symbols, then its import node, then its main node.
// The helper nodes of a graph come after those of all modules.
type Node int32

// NoNode stands for no node.
const NoNode Node = -1

// Project holds the parts of an index that the graphs are built from. It reads symbols and groups when they are first
// needed, and is safe for concurrent use. Like any use of the reader, that needs index.Recover.
type Project struct {
	Modules  []index.Summary
	Runtimes []index.ModuleRuntime

	Reader   *index.Reader
	links    [][]index.Link
	first    []Node  // each module's first node, and then the total
	moduleOf []int32 // by node
	Fixtures map[Node]*index.Fixture
	// FileUses holds, by module, the uses in configuration, templates and Cython files.
	FileUses [][]index.FileUse

	names               *index.Lines[string]
	usage, packedGroups *index.Lines[[]byte]
	symbols             []atomic.Pointer[[]Symbol] // by module
	groups              []atomic.Pointer[index.Group]
	outlines            []atomic.Pointer[[]index.Symbol] // by module
}

// Symbol is what is known about one of a module's nodes.
type Symbol struct {
	index.SymbolUsage
	Module  int32
	Name    string // qualified; "" for an import node, a main node, and a second definition of a name
	Class   Node   // the class that it is a member of, or NoNode
	Members []Node
}

// LastName returns the name without its classes.
func (s *Symbol) LastName() string { return pyname.Last(s.Name) }

// IsCalledImplicitly reports whether Python or a tool calls the symbol without naming it.
func (s *Symbol) IsCalledImplicitly() bool { return pyname.IsProtocolName(s.LastName()) }

// Load opens a project.
func Load(reader *index.Reader, modules []index.Summary, runtimes []index.ModuleRuntime, links [][]index.Link) *Project {
	p := &Project{
		Modules: modules, Runtimes: runtimes, Reader: reader, links: links, first: make([]Node, len(modules)+1),
		Fixtures: map[Node]*index.Fixture{}, symbols: make([]atomic.Pointer[[]Symbol], len(modules)),
		outlines: make([]atomic.Pointer[[]index.Symbol], len(modules)),
	}
	parallel.Both(func() { p.packedGroups = index.Read(reader, index.Groups) }, func() {
		p.names, p.usage = index.Read(reader, index.Names), index.Read(reader, index.Usage)
		p.FileUses = index.All(reader, index.FileUses)
	})
	p.groups = make([]atomic.Pointer[index.Group], p.packedGroups.Len())
	for m := range modules {
		p.first[m+1] = p.first[m] + Node(bytes.Count(p.names.Raw(m), []byte(" "))) + 2
		for i, fixture := range p.Runtimes[m].Fixtures {
			p.Fixtures[p.first[m]+Node(fixture.Position)] = &p.Runtimes[m].Fixtures[i]
		}
	}
	p.moduleOf = make([]int32, p.first[len(modules)])
	for m := range modules {
		for n := p.first[m]; n < p.first[m+1]; n++ {
			p.moduleOf[n] = int32(m)
		}
	}
	return p
}

// LoadAll reads every symbol and group on all cores, for a caller that will need them all.
func (p *Project) LoadAll() {
	parallel.Each(len(p.Modules), func(m int) { p.Symbol(p.first[m]) })
	parallel.Each(len(p.groups), func(number int) { p.Group(number) })
}

// NodeCount returns the number of the modules' nodes.
func (p *Project) NodeCount() Node { return Node(len(p.moduleOf)) }

// GroupCount returns the number of groups.
func (p *Project) GroupCount() int { return len(p.groups) }

// Group returns a group of uses.
func (p *Project) Group(number int) *index.Group {
	group := p.groups[number].Load()
	if group == nil {
		group = index.UnpackGroup(p.packedGroups.Get(number))
		p.groups[number].Store(group)
	}
	return group
}

// ModuleOf returns the module that a node belongs to.
func (p *Project) ModuleOf(n Node) int { return int(p.moduleOf[n]) }

// Symbol returns what is known about one of a module's nodes.
func (p *Project) Symbol(n Node) *Symbol {
	m := p.ModuleOf(n)
	symbols := p.symbols[m].Load()
	if symbols == nil {
		symbols = new(p.loadModule(m))
		p.symbols[m].Store(symbols)
	}
	return &(*symbols)[n-p.first[m]]
}

func (p *Project) loadModule(m int) []Symbol {
	first, usage := p.first[m], index.UsageIn(p.usage, m)
	symbols := make([]Symbol, p.first[m+1]-first)
	for i := range symbols {
		symbols[i].Module, symbols[i].Class = int32(m), NoNode
	}
	byName := make(map[string]Node, len(symbols))
	for position, name := range strings.Fields(p.names.Get(m)) {
		n, s, name := first+Node(position), &symbols[position], strings.TrimPrefix(name, index.VariableMark)
		if _, isRepeat := byName[name]; isRepeat {
			continue
		}
		byName[name], s.Name, s.SymbolUsage = n, name, usage.At(position)
		if class, ok := byName[pyname.Parent(name)]; ok {
			s.Class, symbols[class-first].Members = class, append(symbols[class-first].Members, n)
		}
	}
	return symbols
}

// UsesOf returns the groups that have a use in a node's code.
func (p *Project) UsesOf(n Node) []int {
	if id := p.IDOf(n); id.Position == index.ModuleCode {
		return index.UsageIn(p.usage, id.Module).At(index.ModuleCode).Uses
	}
	return p.Symbol(n).Uses
}

// NodesOf returns the bounds of a module's nodes: its symbols, its import node and its main node.
func (p *Project) NodesOf(module int) (first, end Node) { return p.first[module], p.first[module+1] }

// ImportNode returns the node for the code that runs when a module is imported.
func (p *Project) ImportNode(module int) Node { return p.first[module+1] - 2 }

// MainNode returns the node for the code under a module's main guard.
func (p *Project) MainNode(module int) Node { return p.first[module+1] - 1 }

// NodeOf returns a symbol's node. For ModuleCode, that is the module's import node.
func (p *Project) NodeOf(id index.SymbolID) Node {
	if id.Position == index.ModuleCode {
		return p.ImportNode(id.Module)
	}
	return p.first[id.Module] + Node(id.Position)
}

// IDOf returns a node's symbol. For an import node or a main node, that is ModuleCode.
func (p *Project) IDOf(n Node) index.SymbolID {
	m := p.ModuleOf(n)
	if n >= p.ImportNode(m) {
		return index.SymbolID{Module: m, Position: index.ModuleCode}
	}
	return index.SymbolID{Module: m, Position: int(n - p.first[m])}
}

// SymbolsOf yields a module's symbols, each name once.
func (p *Project) SymbolsOf(module int) iter.Seq2[Node, *Symbol] {
	return func(yield func(Node, *Symbol) bool) {
		for n := p.first[module]; n < p.ImportNode(module); n++ {
			if s := p.Symbol(n); s.Name != "" && !yield(n, s) {
				return
			}
		}
	}
}

// Binding is a name in a module or class, and the symbol that it refers to.
type Binding struct {
	Name   string
	Target Node
}

// OwnGlobals returns the symbols that a module defines at its top level.
func (p *Project) OwnGlobals(module int) (all []Binding) {
	for n, s := range p.SymbolsOf(module) {
		if s.Class == NoNode {
			all = append(all, Binding{s.Name, n})
		}
	}
	return all
}

// Globals returns OwnGlobals, and then the symbols that the module imports.
func (p *Project) Globals(module int) []Binding {
	all := p.OwnGlobals(module)
	for name, targets := range p.Reader.AllReexported(module) {
		for _, target := range targets {
			if target.Module != module {
				all = append(all, Binding{name, p.NodeOf(target)})
			}
		}
	}
	return all
}

// MRO returns a class and its bases in the project, in method resolution order.
func (p *Project) MRO(class Node) []Node {
	all := []Node{class}
	for _, base := range p.Symbol(class).MRO {
		all = append(all, p.NodeOf(base))
	}
	return all
}

// Attributes returns the members of a class, inherited ones included.
func (p *Project) Attributes(class Node) (all []Binding) {
	seen := map[string]bool{}
	for _, owner := range p.MRO(class) {
		for _, member := range p.Symbol(owner).Members {
			if name := p.Symbol(member).LastName(); !seen[name] {
				seen[name], all = true, append(all, Binding{name, member})
			}
		}
	}
	return all
}

// HasOutsideBase reports whether a class derives, at any depth, from a class outside the project whose name passes a test.
func (p *Project) HasOutsideBase(class Node, passes func(name string) bool) bool {
	return slices.ContainsFunc(p.MRO(class), func(n Node) bool { return slices.ContainsFunc(p.Symbol(n).Outside, passes) })
}

// Enclosing returns the node that a symbol is defined in: its class, or its module's import node.
func (p *Project) Enclosing(s *Symbol) Node {
	if s.Class != NoNode {
		return s.Class
	}
	return p.ImportNode(int(s.Module))
}

// SourceOf returns the node whose code contains a use.
func (p *Project) SourceOf(use *index.Use) Node {
	if m := use.Owner.Module; !use.InBody && p.IsUnderMainGuard(m, use.Line) {
		return p.MainNode(m)
	}
	return p.NodeOf(use.Owner)
}

// NodeAtLine returns the node whose code has a line: the function around it, else the variable or class, else the module.
func (p *Project) NodeAtLine(module, line int) Node {
	symbols := p.outlines[module].Load()
	if symbols == nil {
		symbols = new(index.Get(p.Reader, index.Modules, module).Symbols)
		p.outlines[module].Store(symbols)
	}
	name := ""
	for _, s := range *symbols {
		if cmp.Or(s.DecoratorLine, s.StartLine) <= line && line <= s.EndLine {
			if name = s.QualifiedName; s.Type != facts.Class {
				break
			}
		}
	}
	// For no name, the position is -1, which is ModuleCode.
	return p.NodeOf(index.SymbolID{Module: module, Position: slices.IndexFunc(*symbols, func(s index.Symbol) bool { return s.QualifiedName == name })})
}

// IsUnderMainGuard reports whether a line is inside `if __name__ == "__main__":`.
func (p *Project) IsUnderMainGuard(module, line int) bool {
	return slices.ContainsFunc(p.Runtimes[module].MainGuards, func(r facts.LineRange) bool { return r[0] <= line && line <= r[1] })
}

// IsTest reports whether a module holds tests or their helpers.
func (p *Project) IsTest(module int) bool {
	return p.Modules[module].Entity == "test" || p.Runtimes[module].IsTestFile()
}

// IsThirdParty reports whether a dotted name from outside the project is not the standard library's.
func IsThirdParty(name string) bool {
	return !stdlib.Has(name) && !strings.HasPrefix(name, "builtins.")
}

// IsPublic reports whether no part of a dotted name marks it as private.
func IsPublic(dotted string) bool {
	return !strings.HasPrefix(dotted, "_") && !strings.Contains(dotted, "._")
}
