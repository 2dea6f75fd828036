package flow

import (
	"cmp"
	"maps"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// registries finds where a definition is put while its module loads, so that whoever looks there leads to it.
type registries struct {
	*Runs
	// filled and called hold what each function's body adds to, and calls.
	filled, called map[node][]node
	known          map[node][]filling
	// contents holds a node for what each container is given, and fillers the functions that give it.
	contents map[node]node
	fillers  map[filling]bool
	// keptIn holds what each definition was seen to be put in, and isRead marks those that some code takes from.
	keptIn map[node][]node
	isRead map[node]bool
	// decorators holds the project's decorators on each definition. Those of one that is called by name are wrappers.
	decorators map[node][]node
	isWrapper  map[node]bool
}

type filling struct{ container, by node }

// deepestRegistration bounds the calls between a decorator and the line that stores its argument.
const deepestRegistration = 2

func (r *Runs) connectRegistries() {
	x := registries{
		Runs: r, filled: map[node][]node{}, called: map[node][]node{}, known: map[node][]filling{}, contents: map[node]node{},
		fillers: map[filling]bool{}, decorators: map[node][]node{}, isWrapper: map[node]bool{}, keptIn: map[node][]node{}, isRead: map[node]bool{},
	}
	type headerUse struct {
		index.Use
		group *index.Group
	}
	var headers []headerUse
	for _, group := range r.groups {
		only, isDirect := r.soleTarget(group)
		for use := range group.Uses {
			switch owner := r.node(use.Owner); {
			case use.Role == facts.Configures:
			case !use.InBody && r.symbols[owner].name != "":
				if x.mayRegister(owner, &use) {
					headers = append(headers, headerUse{use, group})
				}
			case use.Role == facts.Fills && only != noNode:
				x.filled[owner] = append(x.filled[owner], only)
			case use.Role == facts.Calls && isDirect:
				x.called[owner] = append(x.called[owner], only)
			}
		}
	}
	byLibrary := map[node]bool{}
	for _, use := range headers {
		owner := r.node(use.Owner)
		if x.connectHeader(owner, &use.Use, use.group) {
			byLibrary[owner] = true
		}
	}
	for definition, decorators := range x.decorators {
		for _, decorator := range decorators {
			x.isWrapper[decorator] = x.isWrapper[decorator] || x.isCalledByName(definition)
		}
	}
	for m := range r.Modules {
		for n, s := range r.symbolsOf(m) {
			x.registerWithBases(n, s)
		}
	}
	x.connectReaders()
	for m := range r.Modules {
		for n, s := range r.symbolsOf(m) {
			x.connectUnclaimed(n, s, byLibrary[n])
		}
	}
}

// soleTarget returns the first symbol that a group resolves to, and whether it has no other.
func (r *Runs) soleTarget(group *index.Group) (first node, isOnly bool) {
	first = noNode
	for target := range group.OwnTargets {
		if !target.How.IsResolved() {
			continue
		}
		if first != noNode {
			return first, false
		}
		first = r.node(target.SymbolID)
	}
	return first, first != noNode
}

// fillings returns what running a function adds to.
func (x *registries) fillings(function node, depth int) (all []filling) {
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

func (x *registries) register(definition, by node) {
	if _, known := x.known[by]; !known {
		x.known[by] = x.fillings(by, 0)
	}
	for _, f := range x.known[by] {
		if _, known := x.contents[f.container]; !known {
			x.contents[f.container] = x.addNode()
		}
		x.fillers[f], x.keptIn[definition] = true, append(x.keptIn[definition], f.container)
		x.connect(x.contents[f.container], definition, registered)
	}
}

// connectReaders leads from the code that looks into a registry to its contents. What fills it looks only for room.
func (x *registries) connectReaders() {
	for _, container := range slices.Sorted(maps.Keys(x.contents)) {
		for _, reach := range x.reader.Reaches(x.symbols[container].SymbolUsage) {
			for use := range x.groups[reach.Number].Uses {
				if reader := x.source(&use); mayRun(use.Role) && use.Role != facts.Fills && use.Role != facts.Writes && !x.fillers[filling{container, reader}] && !x.onlyUnpickles(reader) {
					x.isRead[container] = true
					x.edges = append(x.edges, edge{reader, x.contents[container], x.gateFor(container), int32(use.Line), registered})
				}
			}
		}
	}
}

// onlyUnpickles reports whether a function serves pickle alone. What it looks up was at hand before it was pickled.
func (x *registries) onlyUnpickles(function node) bool {
	isHook := func(s *symbol) bool {
		return slices.Contains([]string{"__reduce__", "__reduce_ex__", "__setstate__"}, s.lastName())
	}
	return isHook(&x.symbols[function]) || x.isUsed(function, isHook) && !x.isUsed(function, func(user *symbol) bool { return !isHook(user) })
}

func (s *symbol) isInDecorator(use *index.Use) bool {
	return s.Decorator > 0 && s.Decorator <= use.Line && use.Line < s.Line
}

func isCall(use *index.Use) bool { return use.Role == facts.Calls || use.Role == facts.CallsValue }

// mayRegister reports whether a use that runs when its owner is defined could be given that owner.
func (x *registries) mayRegister(owner node, use *index.Use) bool {
	s := &x.symbols[owner]
	return (s.isInDecorator(use) || s.Kind == index.VariableTarget && isCall(use) || s.HasCreationHook && use.Role == facts.Passes) && !x.isTestOrFixture(owner)
}

// connectHeader handles a use that may register its owner. It reports whether that is a library's decorator.
func (x *registries) connectHeader(owner node, use *index.Use, group *index.Group) bool {
	inDecorator := x.symbols[owner].isInDecorator(use)
	for target := range group.OwnTargets {
		switch n := x.node(target.SymbolID); {
		case !target.How.IsResolved():
		case inDecorator && use.Role == facts.Reads: // the app of @app.route
			x.connect(n, owner, registered)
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
	return inDecorator && isCall(use) && slices.ContainsFunc(group.Outside, func(name string) bool { return isThirdParty(name) || pyname.IsIn(name, "atexit") })
}

// descendants returns the subclasses of a class with a metaclass, which makes them too.
func (x *registries) descendants(class node) (all []node) {
	if s := &x.symbols[class]; s.HasCreationHook {
		for _, below := range s.Below {
			all = append(append(all, x.node(below)), x.descendants(x.node(below))...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (x *registries) isTestOrFixture(n node) bool {
	s := &x.symbols[n]
	return x.fixtures[n] != nil || x.IsTest(int(s.module)) && isNamedAsTest([]string{"test", "Test"}, s.lastName())
}

// registerWithBases handles the hooks by which bases see their subclasses being made.
func (x *registries) registerWithBases(n node, s *symbol) {
	if !s.HasCreationHook {
		return
	}
	for _, base := range x.lineage(n)[1:] {
		for _, member := range x.symbols[base].members {
			if x.symbols[member].lastName() == "__init_subclass__" {
				x.register(n, member)
			}
		}
	}
}

// connectUnclaimed handles what a decorator that was not seen through may have put anywhere.
func (x *registries) connectUnclaimed(n node, s *symbol, byLibrary bool) {
	if s.Decorator == 0 || x.isTestOrFixture(n) || slices.ContainsFunc(x.keptIn[n], func(container node) bool { return x.isRead[container] }) {
		return
	}
	isWrapped := x.decorators[n] != nil && !slices.ContainsFunc(x.decorators[n], func(decorator node) bool { return !x.isWrapper[decorator] })
	if (byLibrary || !isWrapped) && !x.isCalledByName(n) {
		x.connect(x.holder(s), n, registered)
	}
}

// isCalledByName reports whether a symbol is in its module's __all__, or has a user outside the tests.
func (x *registries) isCalledByName(n node) bool {
	module := int(x.symbols[n].module)
	return slices.Contains(x.Wirings[module].Exported, x.id(n)) || x.isUsed(n, func(user *symbol) bool { return !x.IsTest(int(user.module)) || x.IsTest(module) })
}
