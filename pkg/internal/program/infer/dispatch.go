package infer

import (
	"iter"
	"slices"

	"codemap/pkg/internal/python/facts"
)

// dispatch holds what is known of the ways in which frameworks call the project's code and read its variables.
//
// A line that has a framework run a function, as task.delay() does, is a site of that function, labelled facts.ByFramework.
// Such sites only add to what is known. The function still escapes where it is given to the framework, which may call it
// for other reasons too.
type dispatch struct {
	settings     settings
	hasTasks     bool
	dependencies dependencies
	// These are the caches of the methods of the same names.
	pathsInSettings map[*unit]map[facts.ID]bool
	keywordUses     map[*unit]map[facts.ID][]int
}

type dispatchSite struct {
	Site
	name    word
	targets refs
}

// gatherForDispatches adds a module's part to the tables that findDispatches needs.
func (e *emitter) gatherForDispatches(u *unit) {
	e.findGivenURLModules(u)
	e.findActions(u)
	e.findConnections(u)
	e.findTasks(u)
	e.findIncludes(u)
	e.findCommands(u)
}

func (e *emitter) findDispatches(u *unit) {
	e.findSettingUses(u)
	e.findLoadedModules(u)
	e.findViewUses(u)
	e.findPayloads(u)
	e.findSignals(u)
	e.findManagementCalls(u)
	e.findTaskCalls(u)
	e.findDependencyCalls(u)
	e.findCommandCalls(u)
}

func (e *emitter) emitDispatches(u *unit) {
	for _, payload := range e.contributed(siteKey.of(u.identity)) {
		p := e.readPayload(payload)
		e.addDispatch(p.site(u), p.word(), p.refs())
	}
	seen := map[dispatchSite]bool{}
	for _, site := range u.dispatches {
		if !seen[site] {
			seen[site] = true
			e.emit(e.group(site.name, site.targets), site.Site)
		}
	}
}

// addDispatch adds a site that spells a name, or none if name is 0.
func (r *resolver) addDispatch(site Site, name word, targets refs) {
	switch u := r.units[site.Module]; {
	case targets == 0:
	case u == r.job.unit:
		u.dispatches = append(u.dispatches, dispatchSite{site, name, targets})
	default:
		u.readContent()
		p := r.newPayload()
		p.site(site)
		p.word(name)
		p.refs(targets)
		r.contribute(siteKey.of(u.identity), p.String())
	}
}

// addFrameworkCall adds a site that has a framework run some targets.
func (r *resolver) addFrameworkCall(site Site, targets refs) {
	site.Role = facts.Calls
	r.addDispatch(site, 0, targets)
}

// importsAny reports whether the project imports one of some modules of other distributions.
func (r *resolver) importsAny(modules ...string) bool {
	return slices.ContainsFunc(modules, r.isOutsideModule)
}

// frameworkHow returns the label of a framework's call.
func frameworkHow(isSure bool) facts.How {
	if isSure {
		return facts.ByFramework
	}
	return facts.Possibly
}

// runBy returns what a framework runs when it calls a value. A nested function counts as the one around it.
func (e *emitter) runBy(callee value, how facts.How) refs {
	var list refList
	for target, was := range e.eachRef(e.callees(callee)) {
		if was == facts.Possibly || was == facts.ByConstructor && how.IsResolved() {
			list = append(list, packRef(target, was))
		} else {
			list = append(list, packRef(target, how))
		}
	}
	for a := range e.each(e.onlyKind(callee, functionKind)) {
		if f := e.functions[a.function()]; f.Symbol == facts.NoSymbol {
			if site, _ := f.definedAt(); site.InBody {
				list.add(e.resolver, e.ownRef(f.unit, site.Owner), how)
			}
		}
	}
	return list.set(e.resolver)
}

func (r *resolver) functionValue(f *function) value { return r.one(functionAtom(f.id)) }

// placedUse is a use with its unit and its site.
type placedUse struct {
	facts.Use
	unit     *unit
	position int
	site     Site
}

// siteOfUse returns the site of the use at a position.
func (u *unit) siteOfUse(position int) Site {
	u.readContent()
	use := u.code.Uses[position]
	next, _ := slices.BinarySearchFunc(u.code.Runs, position+1, func(run facts.Run, first int) int { return int(run.First) - first })
	run := u.code.Runs[next-1]
	return Site{Module: int32(u.ID), Owner: run.Symbol, InBody: run.Body == 1, Role: use.Role(), Line: int32(use.Line), Column: int32(use.Column())}
}

// usesNamed yields the uses that spell one of some names.
func (u *unit) usesNamed(names ...string) iter.Seq[placedUse] {
	return func(yield func(placedUse) bool) {
		var wanted []facts.Word
		for _, name := range names {
			if at := slices.Index(u.code.Words, name); at >= 0 && !u.IsStub() {
				wanted = append(wanted, facts.Word(at))
			}
		}
		for position := 0; position < len(u.code.Uses) && wanted != nil; position++ {
			if use := u.code.Uses[position]; slices.Contains(wanted, use.Word) && !yield(placedUse{use, u, position, u.siteOfUse(position)}) {
				return
			}
		}
	}
}

// placedCall is a call with its site.
type placedCall struct {
	source
	site Site
}

// callsNamed yields the calls of functions and methods that are written with one of some names.
func (u *unit) callsNamed(names ...string) iter.Seq[placedCall] {
	return func(yield func(placedCall) bool) {
		for use := range u.usesNamed(names...) {
			if use.Role() == facts.Calls && use.unit.code.Exprs[use.Expr].Op == facts.OpCall && !yield(placedCall{source{unit: use.unit, id: use.Expr}, use.site}) {
				return
			}
		}
	}
}

// allCalls yields every call, except those of a local variable.
func (u *unit) allCalls() iter.Seq[placedCall] {
	return func(yield func(placedCall) bool) {
		for site, use := range u.eachSite {
			if site.Role = use.Role(); (site.Role == facts.Calls || site.Role == facts.HandsOver) && u.code.Exprs[use.Expr].Op == facts.OpCall &&
				!yield(placedCall{source{unit: u, id: use.Expr}, site}) {
				return
			}
		}
	}
}

// definedAt returns the site of a def's name, and the position of that use. For a lambda the position is -1.
func (f *function) definedAt() (site Site, position int) {
	f.unit.readContent()
	// The uses that define functions are in the order of the functions, so a search need not look at all.
	code, wanted := f.unit.code, uint32(f.id-f.unit.functions[0].id)
	for low, high := 0, len(code.Uses); low < high; {
		middle := (low + high) / 2
		at := middle
		for at < high && (code.Uses[at].Role() != facts.Defines || code.Exprs[code.Uses[at].Expr].Op != facts.OpFunction) {
			at++
		}
		switch {
		case at == high || code.Exprs[code.Uses[at].Expr].A > wanted:
			high = middle
		case code.Exprs[code.Uses[at].Expr].A < wanted:
			low = at + 1
		default:
			return f.unit.siteOfUse(at), at
		}
	}
	return Site{}, -1
}

// headerSite returns a site in a def's decorators or parameters, as if the function's body made the call that is declared there.
// It is at the nearest use of an expression, or else at the function's name.
func (f *function) headerSite(id facts.ID, inDecorators bool) (site Site, ok bool) {
	const reach = 256
	site, position := f.definedAt()
	if position < 0 {
		return site, false
	}
	step := 1
	if inDecorators {
		step = -1
	}
	uses := f.unit.code.Uses
	for at, left := position+step, reach; at >= 0 && at < len(uses) && left > 0 && uses[at].Role() != facts.Defines; at, left = at+step, left-1 {
		if uses[at].Expr == id && uses[at].Word != 0 {
			site.Line, site.Column = int32(uses[at].Line), int32(uses[at].Column())
			break
		}
	}
	site.InBody = site.Owner != facts.NoSymbol
	return site, true
}

// decorators yields the decorators of a function.
func (f *function) decorators() iter.Seq[source] {
	return func(yield func(source) bool) {
		for id := range f.unit.code.Items(f.Decorators) {
			if !yield(source{unit: f.unit, id: id}) {
				return
			}
		}
	}
}
