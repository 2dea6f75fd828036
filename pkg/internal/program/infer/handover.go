package infer

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// emitHandOver lets the public members escape of whatever a call or a store gives to a library, since that may call any of them.
func (e *emitter) emitHandOver(u *unit, expr facts.Expr, site Site) {
	site.Role = facts.HandsOver
	if expr.Op == facts.OpStore {
		e.emitStored(u, facts.ID(expr.A), valueOf(e.resolver, u, expr.B), site)
		return
	}
	if facts.ID(expr.B) == facts.Nothing {
		return
	}
	callee, given := facts.ID(expr.A), arguments{u, facts.ID(expr.B)}
	functions := valueOf(e.resolver, u, callee)
	kind := e.takerOf(functions)
	switch kind {
	case projectTaker:
		return
	case unboundTaker:
		e.emitStrangeSelf(functions, given, site)
		return
	}
	if kind != libraryTaker && e.appliesArgument(u, callee) {
		e.emitRelayed(given, site)
	}
	for argument := range u.code.Items(given.list) {
		isStream := false
		if named := u.code.Exprs[argument]; named.Op == facts.OpKeyword {
			isStream, argument = stdlib.IsStream(u.code.Words[named.A]), facts.ID(named.B)
			if named.A == 0 {
				e.emitSpreadStreams(valueOf(e.resolver, u, argument), site)
			}
		}
		if kind == harmlessTaker && !isStream || !e.mayHoldObject(valueOf(e.resolver, u, argument)) {
			continue
		}
		if kind == unknownTaker {
			if kind = takerNamed(e.libraryCallee(callee, given)); kind == projectTaker {
				return
			}
		}
		if kind == libraryTaker || isStream {
			e.emitMembersFor(e.installedCallee(callee, given), e.underKey(u, argument, valueOf(e.resolver, u, argument)), site)
		}
	}
}

// installedCallee returns a dotted name in the library that a call goes to, or "" if that is not known or no library is read.
func (r *resolver) installedCallee(callee facts.ID, given arguments) string {
	if r.installed.Set == nil {
		return ""
	}
	for a := range r.each(r.onlyKind(valueOf(r, given.unit, callee), classKind)) {
		if at := slices.IndexFunc(r.classes[a.class()].outside, isThirdParty); at >= 0 {
			return r.classes[a.class()].outside[at]
		}
	}
	return r.libraryCallee(callee, given)
}

// appliesArgument reports whether a callee is named like a function that calls one of its arguments with the others, as map does.
func (r *resolver) appliesArgument(u *unit, callee facts.ID) bool {
	if e := u.code.Exprs[callee]; e.Op == facts.OpAttribute {
		return stdlib.AppliesArgument(u.code.Words[e.B])
	}
	return r.has(valueOf(r, u, callee), func(a atom) bool {
		return a.kind == outsideKind && stdlib.AppliesArgument(pyname.Last(r.texts[a.outsideName()]))
	})
}

// emitRelayed handles a call that gives its other arguments to a library's function among them:
//
//	map(contextlib.closing, connections)
//	map(vars, classes)
func (e *emitter) emitRelayed(given arguments, site Site) {
	var values []value
	for argument := range given.unit.code.Items(given.list) {
		if named := given.unit.code.Exprs[argument]; named.Op == facts.OpKeyword {
			argument = facts.ID(named.B)
		}
		values = append(values, valueOf(e.resolver, given.unit, argument))
	}
	for _, function := range values {
		for a := range e.each(e.onlyKind(function, outsideKind)) {
			switch name := e.texts[a.outsideName()]; {
			case stdlib.ListsMembers(name):
				site.Role = facts.Walks
			case name == "builtins.getattr" || !ignoresMembers(name):
				site.Role = facts.HandsOver
			default:
				continue
			}
			for _, v := range values {
				e.emitMembers(v, site)
			}
		}
	}
}

// emitSpreadStreams handles the streams in a dictionary that ** spreads, as in print(**{"file": log}).
func (e *emitter) emitSpreadStreams(mapping value, site Site) {
	if !e.traits[mapping].hasProjectAtom {
		return
	}
	for _, id := range e.held(mapping, false) {
		if slices.ContainsFunc(e.entryKeys(id), stdlib.IsStream) {
			e.emitMembers(e.one(e.atoms[id]), site)
		}
	}
}

// taker says what a callee may do with its arguments.
type taker uint8

const (
	projectTaker  taker = iota + 1 // nothing that its own code does not show
	unboundTaker                   // the same, but it is a method that takes its self as an argument
	harmlessTaker                  // it is a library's, and calls no public method except on a stream
	unknownTaker                   // its value does not tell
	libraryTaker
)

func takerNamed(function string) taker {
	switch {
	case function == "":
		return projectTaker
	case ignoresMembers(function):
		return harmlessTaker
	}
	return libraryTaker
}

type takerMemo struct {
	taker
	turn uint32
}

// takerOf judges a callee by its value. It is asked for every call, and so has a cache.
func (e *emitter) takerOf(callee value) taker {
	memo := slot(&e.takers, callee)
	if memo.turn == e.turn {
		return memo.taker
	}
	*memo = takerMemo{projectTaker, e.turn}
	known := &memo.taker
	for a := range e.each(e.orOpen(callee)) {
		switch {
		case a.kind == functionKind && a.flags == 0 && e.functions[a.function()].takesSelf():
			*known = max(*known, unboundTaker)
		case a.kind == outsideKind && e.texts[a.outsideName()] != "functools.partial":
			*known = max(*known, takerNamed(e.texts[a.outsideName()]))
		case a.kind == classKind && !slices.ContainsFunc(e.classes[a.class()].mro, func(c *class) bool { return c.defines(e.init) || c.Flags&facts.Dataclass != 0 }):
			for _, base := range e.classes[a.class()].outside {
				*known = max(*known, takerNamed(base))
			}
		case a.kind == outsideKind, a.kind == unknownKind, a.kind == methodKind && firstPart(e.texts[e.atoms[a.object()].outsideName()]) != "builtins":
			*known = max(*known, unknownTaker)
		}
	}
	return *known
}

func ignoresMembers(function string) bool {
	return stdlib.IgnoresMembers(function) || frameworks.IgnoresMembers(function)
}

// emitStrangeSelf handles "A.method(b)" where b is no A, and findBorrowed could not see that yet.
func (e *emitter) emitStrangeSelf(functions value, given arguments, site Site) {
	for method := range e.each(functions) {
		if method.kind != functionKind || method.flags != 0 || !e.functions[method.function()].takesSelf() {
			continue
		}
		// A stranger among proper instances comes from merging what several calls give.
		objects, f := e.onlyKind(given.at(e.resolver, 0), instanceKind), e.functions[method.function()]
		if !e.has(objects, func(a atom) bool { return !isStranger(e.classes[a.class()], f) }) {
			site.Role = facts.Substitutes
			e.emitMembers(objects, site)
		}
	}
}

// emitStored handles what is stored in a library's object. A library also finds classes among the options of its subclasses:
//
//	class Orders(ViewSet):
//	    permission_classes = [IsOwner]
func (e *emitter) emitStored(u *unit, holder facts.ID, given value, site Site) {
	if !e.mayHoldObject(given) {
		return
	}
	// A function that stands for a metaclass is given the namespace.
	if e.onlyKind(valueOf(e.resolver, u, holder), functionKind) != empty && e.has(given, func(a atom) bool {
		return a.kind == classKind && e.classes[a.class()].unit == u && e.classes[a.class()].Metaclass == holder
	}) {
		walk := site
		walk.Role = facts.Walks
		e.emitMembers(given, walk)
	}
	budget := originBudget
	if name := e.origin(u, holder, &budget); name != "" && !ignoresMembers(name) {
		e.emitMembersFor(name, given, site)
	} else if e.has(valueOf(e.resolver, u, holder), func(a atom) bool {
		return a.kind == classKind && slices.ContainsFunc(e.classes[a.class()].outside, func(base string) bool {
			return isThirdParty(base) && !ignoresMembers(base) && !frameworks.IsTestCase(base)
		})
	}) && !e.isProjectsOption(u, site) {
		for _, id := range e.held(given, false) {
			if a := e.atoms[id]; a.kind == classKind {
				e.emitMembersFor(e.installedCallee(holder, arguments{unit: u}), e.one(a), site)
			}
		}
	}
}

// libraryCallee returns the dotted name of the library's function that a call may run, or "" if there is none.
// For a method of an unknown object it returns the last name alone.
func (r *resolver) libraryCallee(callee facts.ID, given arguments) string {
	u, budget := given.unit, originBudget
	name, e := r.origin(u, callee, &budget), u.code.Exprs[callee]
	if name == "functools.partial" {
		return r.origin(u, u.code.Argument(given.list, 0, 0), &budget)
	}
	if e.Op != facts.OpAttribute {
		return name
	}
	method, named := u.code.Words[e.B], u.words[e.B]
	if name == "" {
		if r.hasSymbols(named) || r.hasDefiners(named) || r.storesTo(named) != nil || r.traits[valueOf(r, u, e.A)].hasProjectAtom || stdlib.IsContainerMethod(method) {
			return ""
		}
		name = "." + method // nothing in the project has that name
	}
	// An object that comes out of a library is the project's if only the project has such a method.
	if r.hasDefiners(named) && r.installed.Lacks(name, method) {
		return ""
	}
	if stdlib.IsLogMethod(method) || !isThirdParty(name) && !pyname.IsDunder(method) && stdlib.IsContainerMethod(method) {
		return ""
	}
	return name
}

func isThirdParty(dotted string) bool {
	return dotted != "" && !stdlib.Has(dotted) && firstPart(dotted) != "typing_extensions"
}

// originBudget bounds the expressions that origin looks at.
const originBudget = 16

// origin traces an expression back to the library that its value comes from. It returns a dotted name that starts in that library,
// such as logging.getLogger.addFilter, or "" if it finds none.
func (r *resolver) origin(u *unit, id facts.ID, budget *int) string {
	if *budget--; *budget < 0 {
		return ""
	}
	found := r.evaluate(u, id)
	for a := range r.each(found.value) {
		if a.kind == methodKind {
			a = r.atoms[a.object()]
		}
		if a.kind == outsideKind || a.kind == objectKind && a.items() == empty && !stdlib.HandsBack(r.texts[a.outsideName()]) && !frameworks.IsTemplateContext(r.texts[a.outsideName()]) {
			return r.texts[a.outsideName()]
		}
	}
	if !r.isOpen(found.value) {
		return ""
	}
	next := func(id uint32) string { return r.origin(u, facts.ID(id), budget) }
	switch e := u.code.Exprs[id]; e.Op {
	case facts.OpAttribute:
		if receiver := valueOf(r, u, e.A); r.traits[receiver].hasProjectAtom || u.code.Exprs[e.A].Op == facts.OpSuper {
			return cmp.Or(r.originOfMember(receiver, u.words[e.B], budget), r.originOfGlobal(found.refs, budget))
		}
		if owner := next(e.A); owner != "" && !stdlib.HandsBack(owner) {
			return owner + "." + u.code.Words[e.B]
		}
	case facts.OpCall:
		for a := range r.each(valueOf(r, u, e.A)) {
			if a.kind == functionKind {
				return r.origin(r.functions[a.function()].unit, r.functions[a.function()].returns(), budget)
			}
		}
		if function := next(e.A); !frameworks.ReturnsProjects(function) {
			return function
		}
	case facts.OpSubscript, facts.OpEnter, facts.OpAwait, facts.OpForward:
		return next(e.A)
	case facts.OpVariable, facts.OpDeclared:
		return next(e.B)
	case facts.OpPhi, facts.OpEither:
		return cmp.Or(next(e.A), next(e.B))
	case facts.OpGlobal, facts.OpOuter, facts.OpImport:
		return r.originOfGlobal(found.refs, budget)
	}
	return ""
}

func (r *resolver) originOfGlobal(set refs, budget *int) string {
	for target, how := range r.eachRef(set) {
		if target >= r.symbolCount() || how != facts.ByName {
			break
		}
		if u, symbol := r.definition(target); symbol.Type == facts.Variable && !strings.Contains(symbol.QualifiedName, ".") {
			return r.origin(u, u.global(r.intern(symbol.QualifiedName)), budget)
		}
	}
	return ""
}

// originOfMember is origin for an attribute of the project's classes, which they may inherit or assign.
func (r *resolver) originOfMember(receiver value, name word, budget *int) string {
	for a := range r.each(receiver) {
		if a.kind != instanceKind && a.kind != classKind && a.kind != superKind {
			continue
		}
		c := r.classes[a.class()]
		if a.kind != superKind && c.definer(name) == c || c.inheritedDefiner(name) != nil {
			for _, d := range c.definer(name).member(name) {
				if found := r.origin(d.unit, d.Value, budget); found != "" {
					return found
				}
			}
		} else if at := slices.IndexFunc(c.outside, func(base string) bool { return stdlib.MayDefine(base, r.texts[name]) }); at >= 0 {
			return r.outsideDefiner(c.outside[at:], name) + "." + r.texts[name]
		}
	}
	return ""
}
