package testselect

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// registries finds the containers that definitions are put in on import, so that code which reads one leads to its items:
//
//	def command(f): COMMANDS.append(f)
//
//	@command
//	def pay(): ...
//
// Here, whatever reads COMMANDS may run pay.
type registries struct {
	*Graph
	// filled holds the containers that each function adds to, and called the functions that it calls.
	filled, called map[reach.Node][]reach.Node
	// known caches the result of fillings.
	known map[reach.Node][]filling
	// contents has a helper node for the items of each container. fillers holds the functions that add those items.
	contents map[reach.Node]reach.Node
	fillers  map[filling]bool
	// keptIn holds the containers that each definition is put in. isRead marks the containers that some code reads.
	keptIn map[reach.Node][]reach.Node
	isRead map[reach.Node]bool
	// decorators holds the project's decorators on each definition.
	// A decorator is taken to wrap, and not to register, if something that it decorates is also called by name.
	decorators map[reach.Node][]reach.Node
	isWrapper  map[reach.Node]bool
}

// filling says that a function adds to a container.
type filling struct{ container, by reach.Node }

// deepestRegistration bounds the calls between a decorator and the line that stores its argument.
const deepestRegistration = 2

func (g *Graph) connectRegistries() {
	x := registries{
		Graph: g, filled: map[reach.Node][]reach.Node{}, called: map[reach.Node][]reach.Node{}, known: map[reach.Node][]filling{}, contents: map[reach.Node]reach.Node{},
		fillers: map[filling]bool{}, decorators: map[reach.Node][]reach.Node{}, isWrapper: map[reach.Node]bool{}, keptIn: map[reach.Node][]reach.Node{}, isRead: map[reach.Node]bool{},
	}
	type headerUse struct {
		index.Use
		group *index.Group
	}
	var headers []headerUse
	for _, group := range g.Groups {
		only, isDirect := g.soleTarget(group)
		for use := range group.Uses {
			switch owner := g.NodeOf(use.Owner); {
			case !use.InBody && g.Symbols[owner].Name != "":
				if x.mayRegister(owner, &use) {
					headers = append(headers, headerUse{use, group})
				}
			case use.Role == facts.AddsItems && only != reach.NoNode:
				x.filled[owner] = append(x.filled[owner], only)
			case use.Role == facts.Calls && isDirect:
				x.called[owner] = append(x.called[owner], only)
			}
		}
	}
	byLibrary := map[reach.Node]bool{}
	for _, use := range headers {
		owner := g.NodeOf(use.Owner)
		if x.connectHeader(owner, &use.Use, use.group) {
			byLibrary[owner] = true
		}
	}
	for definition, decorators := range x.decorators {
		for _, decorator := range decorators {
			x.isWrapper[decorator] = x.isWrapper[decorator] || x.isCalledByName(definition)
		}
	}
	for m := range g.Modules {
		for n, s := range g.SymbolsOf(m) {
			x.registerWithBases(n, s)
		}
	}
	x.connectReaders()
	for m := range g.Modules {
		for n, s := range g.SymbolsOf(m) {
			x.connectUnclaimed(n, s, byLibrary[n])
		}
	}
}

// soleTarget returns the first symbol that a group resolves to, and whether it has no other.
func (g *Graph) soleTarget(group *index.Group) (first reach.Node, isOnly bool) {
	first = reach.NoNode
	for target := range group.OwnTargets {
		if !target.How.IsResolved() {
			continue
		}
		if first != reach.NoNode {
			return first, false
		}
		first = g.NodeOf(target.SymbolID)
	}
	return first, first != reach.NoNode
}

// fillings returns the containers that a function adds to, itself or through the functions that it calls.
func (x *registries) fillings(function reach.Node, depth int) (all []filling) {
	for _, container := range x.filled[function] {
		all = append(all, filling{container, function})
	}
	for _, callee := range x.called[function] {
		if depth < deepestRegistration {
			all = append(all, x.fillings(callee, depth+1)...)
		}
	}
	slices.SortFunc(all, func(a, b filling) int { return int(cmp.Or(a.container-b.container, a.by-b.by)) })
	return slices.Compact(all)
}

func (x *registries) register(definition, by reach.Node) {
	if _, known := x.known[by]; !known {
		x.known[by] = x.fillings(by, 0)
	}
	for _, f := range x.known[by] {
		if _, known := x.contents[f.container]; !known {
			x.contents[f.container] = x.AddNode()
		}
		x.fillers[f], x.keptIn[definition] = true, append(x.keptIn[definition], f.container)
		x.Connect(x.contents[f.container], definition, reach.Registers)
	}
}

// connectReaders adds edges from the code that reads a registry to its items. A function that fills it reads it only to add an item, and gets no edge.
func (x *registries) connectReaders() {
	for _, container := range slices.Sorted(maps.Keys(x.contents)) {
		for _, reached := range x.Reader.Reaches(x.Symbols[container].SymbolUsage) {
			for use := range x.Groups[reached.Number].Uses {
				if reader := x.SourceOf(&use); reach.MayRun(use.Role) && use.Role != facts.AddsItems && use.Role != facts.Writes && !x.fillers[filling{container, reader}] && !x.onlyUnpickles(reader) {
					x.isRead[container] = true
					x.AddEdge(reader, x.contents[container], x.gateFor(container), use.Line, reach.Registers)
				}
			}
		}
	}
}

// onlyUnpickles reports whether only pickle calls a function. Such a function looks up only objects that the test already had.
func (x *registries) onlyUnpickles(function reach.Node) bool {
	isHook := func(s *reach.Symbol) bool {
		return slices.Contains([]string{"__reduce__", "__reduce_ex__", "__setstate__"}, s.LastName())
	}
	return isHook(&x.Symbols[function]) || x.IsUsed(function, isHook) && !x.IsUsed(function, func(user *reach.Symbol) bool { return !isHook(user) })
}

func isInDecorator(s *reach.Symbol, use *index.Use) bool {
	return s.Decorator > 0 && s.Decorator <= use.Line && use.Line < s.Line
}

func isCall(use *index.Use) bool { return use.Role == facts.Calls || use.Role == facts.CallsValue }

// mayRegister reports whether a use in the header of a definition, such as a decorator or a metaclass, may be handed that definition.
func (x *registries) mayRegister(owner reach.Node, use *index.Use) bool {
	s := &x.Symbols[owner]
	return (isInDecorator(s, use) || s.Kind == index.VariableTarget && isCall(use) || s.HasCreationHook && use.Role == facts.Passes) && !x.isTestOrFixture(owner)
}

// connectHeader handles a use that may register its owner. It reports whether that is a library's decorator.
func (x *registries) connectHeader(owner reach.Node, use *index.Use, group *index.Group) bool {
	inDecorator := isInDecorator(&x.Symbols[owner], use)
	for target := range group.OwnTargets {
		switch n := x.NodeOf(target.SymbolID); {
		case !target.How.IsResolved():
		case inDecorator && use.Role == facts.Reads: // the app of @app.route
			x.Connect(n, owner, reach.Registers)
			x.keptIn[owner], x.isRead[n] = append(x.keptIn[owner], n), true
		case isCall(use) || !inDecorator:
			if x.register(owner, n); inDecorator && use.Role == facts.Calls {
				x.decorators[owner] = append(x.decorators[owner], n)
			}
			for _, below := range x.descendants(owner) {
				x.register(below, n)
			}
		}
	}
	return inDecorator && isCall(use) && slices.ContainsFunc(group.Outside, func(name string) bool { return reach.IsThirdParty(name) || pyname.IsIn(name, "atexit") })
}

// descendants returns the subclasses of a class that has a metaclass, since that metaclass creates them too.
func (x *registries) descendants(class reach.Node) (all []reach.Node) {
	if s := &x.Symbols[class]; s.HasCreationHook {
		for _, below := range s.Children {
			all = append(append(all, x.NodeOf(below)), x.descendants(x.NodeOf(below))...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (x *registries) isTestOrFixture(n reach.Node) bool {
	s := &x.Symbols[n]
	return x.Fixtures[n] != nil || x.IsTest(int(s.Module)) && frameworks.IsTestName(s.LastName())
}

// registerWithBases handles __init_subclass__, through which a base may register its subclasses.
func (x *registries) registerWithBases(n reach.Node, s *reach.Symbol) {
	if !s.HasCreationHook {
		return
	}
	for _, base := range x.MRO(n)[1:] {
		for _, member := range x.Symbols[base].Members {
			if x.Symbols[member].LastName() == "__init_subclass__" {
				x.register(n, member)
			}
		}
	}
}

// connectUnclaimed handles a decorated definition for which no registry was found. It may run wherever its module or class is in use.
func (x *registries) connectUnclaimed(n reach.Node, s *reach.Symbol, byLibrary bool) {
	if s.Decorator == 0 || x.isTestOrFixture(n) || slices.ContainsFunc(x.keptIn[n], func(container reach.Node) bool { return x.isRead[container] }) {
		return
	}
	isWrapped := x.decorators[n] != nil && !slices.ContainsFunc(x.decorators[n], func(decorator reach.Node) bool { return !x.isWrapper[decorator] })
	if (byLibrary || !isWrapped) && !x.isCalledByName(n) {
		x.Connect(x.Enclosing(s), n, reach.Registers)
	}
}

// isCalledByName reports whether a symbol is in its module's __all__, or has a user outside the tests.
func (x *registries) isCalledByName(n reach.Node) bool {
	module := int(x.Symbols[n].Module)
	return slices.Contains(x.Runtimes[module].Exported, x.IDOf(n)) || x.IsUsed(n, func(user *reach.Symbol) bool { return !x.IsTest(int(user.Module)) || x.IsTest(module) })
}
