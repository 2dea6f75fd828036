package flow

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// registries finds where a definition is put while its module loads, so that whoever looks there leads to it.
type registries struct {
	*Runs
	// filled and called hold what each function's body adds to, and calls.
	filled, called map[node][]node
	known          map[node][]node
}

// deepestRegistration bounds the calls between a decorator and the line that stores its argument.
const deepestRegistration = 2

func (r *Runs) connectRegistries() {
	x := registries{r, map[node][]node{}, map[node][]node{}, map[node][]node{}}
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
				headers = append(headers, headerUse{use, group})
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
	for m := range r.Modules {
		for n, s := range r.symbolsOf(m) {
			x.connectUnclaimed(n, s, byLibrary[n])
		}
	}
}

// soleTarget returns the first symbol that a group resolves to, and whether it has no other.
func (r *Runs) soleTarget(group *index.Group) (first node, isOnly bool) {
	first = noNode
	for target := range group.Targets {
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

// containers returns what running a function adds to.
func (x *registries) containers(function node, depth int) []node {
	all := slices.Clone(x.filled[function])
	for _, callee := range x.called[function] {
		if depth < deepestRegistration {
			all = append(all, x.containers(callee, depth+1)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (x *registries) register(definition, by node) {
	if _, known := x.known[by]; !known {
		x.known[by] = x.containers(by, 0)
	}
	for _, container := range x.known[by] {
		x.connect(container, definition, registered)
	}
}

// connectHeader handles a use that runs when its owner is defined. It reports whether that is a library's decorator.
func (x *registries) connectHeader(owner node, use *index.Use, group *index.Group) bool {
	s := &x.symbols[owner]
	inDecorator := s.Decorator > 0 && s.Decorator <= use.Line && use.Line < s.Line
	isCall := use.Role == facts.Calls || use.Role == facts.CallsValue
	if !inDecorator && (s.Kind != index.VariableTarget || !isCall) && (!s.Watched || use.Role != facts.Passes) || x.isTestOrFixture(owner) {
		return false
	}
	for target := range group.Targets {
		switch n := x.node(target.SymbolID); {
		case !target.How.IsResolved():
		case inDecorator && use.Role == facts.Reads: // the app of @app.route
			x.connect(n, owner, registered)
		case isCall || !inDecorator:
			x.register(owner, n)
			for _, below := range x.descendants(owner) {
				x.register(below, n)
			}
		}
	}
	return inDecorator && isCall && slices.ContainsFunc(group.Outside, func(name string) bool { return isThirdParty(name) || isIn(name, "atexit") })
}

// descendants returns the subclasses of a class with a metaclass, which makes them too.
func (x *registries) descendants(class node) (all []node) {
	if s := &x.symbols[class]; s.Watched {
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

// connectUnclaimed handles what a base's hook, or a decorator that was not seen through, may have put anywhere.
func (x *registries) connectUnclaimed(n node, s *symbol, byLibrary bool) {
	if x.isTestOrFixture(n) {
		return
	}
	if s.Watched {
		for _, base := range x.lineage(n)[1:] {
			for _, member := range x.symbols[base].members {
				if x.symbols[member].lastName() == "__init_subclass__" {
					x.register(n, member)
				}
			}
		}
	}
	if s.Decorator > 0 && (!x.isUsed(n, nil) && !x.isExported(n) || byLibrary && !x.isUsed(n, func(m int) bool { return !x.IsTest(m) })) {
		x.connect(x.holder(s), n, registered)
	}
}

// isExported reports whether a symbol is in its module's __all__, and so is meant to be called by name.
func (x *registries) isExported(n node) bool {
	return slices.Contains(x.Wirings[x.symbols[n].module].Exported, x.id(n))
}
