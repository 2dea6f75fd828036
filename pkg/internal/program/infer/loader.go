package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// loaders finds the modules that a helper imports by a name that its caller gives:
//
//	def discover(name):
//	    for app in APPS: import_module(f"{app}.{name}")
//
//	discover("hooks")  # may load any module whose last name is hooks
type loaders struct {
	*resolver
	helpers    map[Symbol]bool
	isName     map[word]bool
	byLastName map[string][]*unit
}

func newLoaders(r *resolver) *loaders {
	l := &loaders{r, map[Symbol]bool{}, map[word]bool{r.intern(pyname.Last(frameworks.DiscoversModules)): true}, map[string][]*unit{}}
	for _, u := range r.units {
		if !u.IsStub() {
			l.byLastName[pyname.Last(u.Name)] = append(l.byLastName[pyname.Last(u.Name)], u)
		}
		for i := range u.Edges {
			if edge := &u.Edges[i]; edge.Kind == facts.Dynamic && edge.Possible == nil && strings.HasSuffix(edge.Name, facts.Wildcard) {
				if symbol, ok := u.symbol(int32(u.Facts.SymbolAt(edge.Line))); ok {
					_, defined := r.definition(symbol)
					l.helpers[symbol], l.isName[r.intern(pyname.Last(defined.QualifiedName))] = true, true
				}
			}
		}
	}
	return l
}

// listLoads records what a module's calls of such helpers may load.
func (l *loaders) listLoads(u *unit) {
	var names []facts.Word
	for local, name := range u.words {
		if l.isName[name] {
			names = append(names, facts.Word(local))
		}
	}
	for i := 0; i < len(u.code.Uses) && names != nil; i++ {
		use := u.code.Uses[i]
		call := u.code.Exprs[use.Expr]
		if use.Role() != facts.Calls || call.Op != facts.OpCall || !slices.Contains(names, use.Word) || !l.isLoader(u, facts.ID(call.A)) {
			continue
		}
		for argument := range u.code.Items(facts.ID(call.B)) {
			if e := u.code.Exprs[argument]; e.Op == facts.OpKeyword {
				argument = facts.ID(e.B)
			}
			for _, given := range l.namesOf(u, argument).literals {
				for _, loaded := range l.byLastName[l.texts[given.name]] {
					load := index.Spawn{Owner: u.Facts.SymbolAt(int(use.Line)), Line: int(use.Line), Kind: facts.LoadsFile, Target: loaded.codeID(), Unsure: true}
					l.graph.Modules[u.ID].Spawns = append(l.graph.Modules[u.ID].Spawns, load)
				}
			}
		}
	}
}

func (l *loaders) isLoader(u *unit, callee facts.ID) bool {
	return l.has(valueOf(l.resolver, u, callee), func(a atom) bool {
		if a.kind != functionKind {
			return a.kind == outsideKind && l.texts[a.outsideName()] == frameworks.DiscoversModules
		}
		symbol, ok := l.functions[a.function()].unit.symbol(l.functions[a.function()].Symbol)
		return ok && l.helpers[symbol]
	})
}

// emitLoads emits the sites through which a module gets at code that it does not import.
func (e *emitter) emitLoads(u *unit) {
	if slices.ContainsFunc(u.Facts.Spawns, func(s facts.Spawn) bool { return s.AsText }) {
		for _, load := range e.program.Spawns(u.Module) {
			if load.AsText && load.To != nil {
				e.emitExecuted(e.units[load.To.ID], u.siteAt(load.Line, facts.RunsAnyText))
			}
		}
	}
	if slices.ContainsFunc(u.Facts.Imports, func(i facts.Import) bool { return i.Module == "pkgutil" || i.Module == "pydoc" }) {
		e.emitLocated(u)
	}
}

// emitExecuted lets the globals escape of a file whose text is run. They land in a namespace that is not followed.
func (e *emitter) emitExecuted(loaded *unit, site Site) {
	var list refList
	for _, name := range e.globalNames(loaded.Module) {
		found, _ := e.boundInModule(loaded, e.intern(name))
		list.add(e.resolver, e.symbolsOnly(found.refs), facts.Escaping)
	}
	e.emit(e.group(0, list.set(e.resolver)), site)
}

// emitLocated lets escape what a call such as pkgutil.resolve_name("shop.cart:total") fetches.
func (e *emitter) emitLocated(u *unit) {
	for _, use := range u.code.Uses {
		call := u.code.Exprs[use.Expr]
		if use.Role() != facts.Calls || call.Op != facts.OpCall || !e.has(valueOf(e.resolver, u, call.A), func(a atom) bool {
			return a.kind == outsideKind && frameworks.LocatesByName(e.texts[a.outsideName()])
		}) {
			continue
		}
		given, how := u.code.Exprs[u.code.Argument(facts.ID(call.B), 0, 0)], facts.ByValue
		if given.Op != facts.OpDottedString && given.Op != facts.OpString {
			how = facts.Possibly // it may be any dotted string of the module
		}
		var list refList
		for _, text := range u.code.Exprs {
			if text.Op == facts.OpDottedString && (text == given || how == facts.Possibly) {
				list.add(e.resolver, e.symbolsOnly(e.evaluate(u, facts.ID(text.A)).refs), how)
			}
		}
		e.emit(e.group(0, list.set(e.resolver)), u.siteAt(int(use.Line), facts.Passes))
	}
}

func (u *unit) siteAt(line int, role facts.Role) Site {
	site := Site{Module: int32(u.ID), Owner: int32(u.Facts.SymbolAt(line)), Line: int32(line), Column: 1, Role: role}
	if site.Owner != facts.NoSymbol {
		kind := u.Facts.Symbols[site.Owner].Type
		site.InBody = kind == facts.Function || kind == facts.Method
	}
	return site
}
