package testselect

import (
	"maps"
	"slices"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/base/parallel"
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
	into map[reach.Node][]reach.Edge // the result
	// fillings holds what each function adds to, itself or through the functions that it calls.
	fillings     map[reach.Node][]filling
	knownCallers map[reach.Node][]reach.Node // the cache of directCallers
	// containers holds those that have items, and fillers the functions that add the items.
	containers map[reach.Node]bool
	fillers    map[filling]bool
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

// contentsOf returns the helper node for the items of a container.
func (g *Graph) contentsOf(container reach.Node) reach.Node { return g.firstContents + container }

// mayBeRegistered reports whether findRegistries may have an edge to a symbol. It saves that call, which reads the whole project.
func (g *Graph) mayBeRegistered(n reach.Node, s *reach.Symbol) bool {
	return s.HasCreationHook || (s.Decorator > 0 || s.Kind == index.VariableTarget) && !g.isTestOrFixture(n) ||
		s.Kind == index.ClassTarget && slices.ContainsFunc(s.Parents, func(base index.SymbolID) bool { return g.Symbol(g.NodeOf(base)).HasCreationHook })
}

// findRegistries returns the edges to the registries' contents and to their items, by their end.
func (g *Graph) findRegistries() map[reach.Node][]reach.Edge {
	x := registries{
		Graph: g, into: map[reach.Node][]reach.Edge{}, fillings: map[reach.Node][]filling{}, knownCallers: map[reach.Node][]reach.Node{}, containers: map[reach.Node]bool{},
		fillers: map[filling]bool{}, decorators: map[reach.Node][]reach.Node{}, isWrapper: map[reach.Node]bool{}, keptIn: map[reach.Node][]reach.Node{}, isRead: map[reach.Node]bool{},
	}
	g.LoadAll()
	found := make([]registryUses, g.GroupCount())
	parallel.Each(len(found), func(number int) { found[number] = x.usesIn(g.Group(number)) })
	for _, uses := range found {
		for _, f := range uses.fillings {
			x.noteFilling(f)
		}
	}
	byLibrary := map[reach.Node]bool{}
	for number, uses := range found {
		for i := range uses.headers {
			if owner := g.NodeOf(uses.headers[i].Owner); x.connectHeader(owner, &uses.headers[i], g.Group(number)) {
				byLibrary[owner] = true
			}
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
			if s.Decorator > 0 {
				x.connectUnclaimed(n, s, byLibrary[n])
			}
		}
	}
	return x.into
}

func (x *registries) connect(from, to, gate reach.Node, line int) {
	x.into[to] = append(x.into[to], reach.Edge{From: from, To: to, Gate: gate, Line: int32(line), Kind: reach.Registers})
}

// registryUses holds the uses of one group that may register their owner, and those that add to a container.
type registryUses struct {
	headers  []index.Use
	fillings []filling
}

func (x *registries) usesIn(group *index.Group) (found registryUses) {
	for use := range group.Uses {
		switch {
		case x.isInHeader(&use):
			if x.mayRegister(x.NodeOf(use.Owner), &use) {
				found.headers = append(found.headers, use)
			}
		case use.Role == facts.AddsItems:
			if container, _ := x.soleTarget(group); container != reach.NoNode {
				found.fillings = append(found.fillings, filling{container, x.NodeOf(use.Owner)})
			}
		}
	}
	return found
}

// isInHeader reports whether a use belongs to a definition, and runs on import.
func (x *registries) isInHeader(use *index.Use) bool {
	return !use.InBody && x.Symbol(x.NodeOf(use.Owner)).Name != ""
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

// noteFilling gives a filling to the function that makes it, and to that function's callers.
func (x *registries) noteFilling(f filling) {
	if slices.Contains(x.fillings[f.by], f) {
		return
	}
	seen, level := map[reach.Node]bool{f.by: true}, []reach.Node{f.by}
	for depth := 0; level != nil; depth++ {
		var next []reach.Node
		for _, function := range level {
			if x.fillings[function] = append(x.fillings[function], f); depth == deepestRegistration {
				continue
			}
			for _, caller := range x.directCallers(function) {
				if !seen[caller] {
					seen[caller], next = true, append(next, caller)
				}
			}
		}
		level = next
	}
}

// directCallers returns the functions and modules with a call that can only mean one function.
func (x *registries) directCallers(function reach.Node) []reach.Node {
	callers, isKnown := x.knownCallers[function]
	if isKnown {
		return callers
	}
	for _, reached := range x.Symbol(function).OwnReaches {
		if !reached.How.IsResolved() {
			continue
		}
		group := x.Group(int(reached.Number))
		if only, isDirect := x.soleTarget(group); only != function || !isDirect {
			continue
		}
		for use := range group.Uses {
			if use.Role == facts.Calls && !x.isInHeader(&use) {
				callers = append(callers, x.NodeOf(use.Owner))
			}
		}
	}
	x.knownCallers[function] = slices.Compact(callers)
	return x.knownCallers[function]
}

func (x *registries) register(definition, by reach.Node) {
	for _, f := range x.fillings[by] {
		x.containers[f.container], x.fillers[f] = true, true
		x.keptIn[definition] = append(x.keptIn[definition], f.container)
		x.connect(x.contentsOf(f.container), definition, reach.NoNode, 0)
	}
}

// connectReaders adds edges from the code that reads a registry to its items. A function that fills it reads it only to add an item, and gets no edge.
func (x *registries) connectReaders() {
	for _, container := range slices.Sorted(maps.Keys(x.containers)) {
		for _, reached := range x.Reader.Reaches(x.Symbol(container).SymbolUsage) {
			for use := range x.Group(int(reached.Number)).Uses {
				if reader := x.SourceOf(&use); reach.MayRun(use.Role) && use.Role != facts.AddsItems && use.Role != facts.Writes && !x.fillers[filling{container, reader}] && !x.onlyUnpickles(reader) {
					x.isRead[container] = true
					x.connect(reader, x.contentsOf(container), x.gateFor(container), use.Line)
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
	return isHook(x.Symbol(function)) || x.IsUsed(function, isHook) && !x.IsUsed(function, func(user *reach.Symbol) bool { return !isHook(user) })
}

func isInDecorator(s *reach.Symbol, use *index.Use) bool {
	return s.Decorator > 0 && s.Decorator <= use.Line && use.Line < s.Line
}

func isCall(use *index.Use) bool { return use.Role == facts.Calls || use.Role == facts.CallsValue }

// mayRegister reports whether a use in the header of a definition, such as a decorator or a metaclass, may be handed that definition.
func (x *registries) mayRegister(owner reach.Node, use *index.Use) bool {
	s := x.Symbol(owner)
	return (isInDecorator(s, use) || s.Kind == index.VariableTarget && isCall(use) || s.HasCreationHook && use.Role == facts.Passes) && !x.isTestOrFixture(owner)
}

// connectHeader handles a use that may register its owner. It reports whether that is a library's decorator.
func (x *registries) connectHeader(owner reach.Node, use *index.Use, group *index.Group) bool {
	inDecorator := isInDecorator(x.Symbol(owner), use)
	for target := range group.OwnTargets {
		switch n := x.NodeOf(target.SymbolID); {
		case !target.How.IsResolved():
		case inDecorator && use.Role == facts.Reads: // the app of @app.route
			x.connect(n, owner, reach.NoNode, 0)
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
	if s := x.Symbol(class); s.HasCreationHook {
		for _, below := range s.Children {
			all = append(append(all, x.NodeOf(below)), x.descendants(x.NodeOf(below))...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (g *Graph) isTestOrFixture(n reach.Node) bool {
	s := g.Symbol(n)
	return g.Fixtures[n] != nil || g.IsTest(int(s.Module)) && frameworks.IsTestName(s.LastName())
}

// registerWithBases handles __init_subclass__, through which a base may register its subclasses.
func (x *registries) registerWithBases(n reach.Node, s *reach.Symbol) {
	if !s.HasCreationHook {
		return
	}
	for _, base := range x.MRO(n)[1:] {
		for _, member := range x.Symbol(base).Members {
			if x.Symbol(member).LastName() == "__init_subclass__" {
				x.register(n, member)
			}
		}
	}
}

// connectUnclaimed handles a decorated definition for which no registry was found. It may run wherever its module or class is in use.
func (x *registries) connectUnclaimed(n reach.Node, s *reach.Symbol, byLibrary bool) {
	if x.isTestOrFixture(n) || slices.ContainsFunc(x.keptIn[n], func(container reach.Node) bool { return x.isRead[container] }) {
		return
	}
	isWrapped := x.decorators[n] != nil && !slices.ContainsFunc(x.decorators[n], func(decorator reach.Node) bool { return !x.isWrapper[decorator] })
	if (byLibrary || !isWrapped) && !x.isCalledByName(n) {
		x.connect(x.Enclosing(s), n, reach.NoNode, 0)
	}
}

// isCalledByName reports whether a symbol is in its module's __all__, or has a user outside the tests.
func (x *registries) isCalledByName(n reach.Node) bool {
	module := x.ModuleOf(n)
	return slices.Contains(x.Runtimes[module].Exported, x.IDOf(n)) || x.IsUsed(n, func(user *reach.Symbol) bool { return !x.IsTest(int(user.Module)) || x.IsTest(module) })
}
