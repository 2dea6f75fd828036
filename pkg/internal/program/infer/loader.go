package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// findLoaders lists the helpers that import a module by a name that their caller gives:
//
//	def discover(name):
//	    for app in APPS: import_module(f"{app}.{name}")
//
//	discover("hooks")  # may load any module whose last name is hooks
func (r *resolver) findLoaders() {
	for _, u := range r.units {
		for i := range u.Edges {
			if edge := &u.Edges[i]; edge.Kind == facts.Dynamic && edge.Possible == nil && strings.HasSuffix(edge.Name, facts.Wildcard) {
				if symbol, ok := u.symbol(int32(u.Facts.SymbolAt(edge.Line))); ok {
					info := r.editWord(r.symbolWords[symbol])
					r.loaders, info.loaders = append(r.loaders, symbol), append(info.loaders, symbol)
				}
			}
		}
	}
}

func (r *resolver) loadersNamed(name word) []Symbol {
	r.read(r.keyOf(loaderKey, name))
	return r.byWord[name].loaders
}

// listLoads records what a module's calls of such helpers may load.
func (r *resolver) listLoads(u *unit) {
	for _, use := range u.code.Uses {
		call := u.code.Exprs[use.Expr]
		if use.Role() != facts.Calls || call.Op != facts.OpCall || facts.ID(call.B) == facts.Nothing || !r.isLoader(u, use.Word, facts.ID(call.A)) {
			continue
		}
		for argument := range u.code.Items(facts.ID(call.B)) {
			if e := u.code.Exprs[argument]; e.Op == facts.OpKeyword {
				argument = facts.ID(e.B)
			}
			for _, given := range r.namesOf(u, argument).literals {
				for _, loaded := range r.unitsNamed(r.texts[given.name]) {
					if loaded.IsStub() {
						continue
					}
					load := index.Spawn{Owner: u.Facts.SymbolAt(int(use.Line)), Line: int(use.Line), Kind: facts.LoadsFile, Target: loaded.codeID(), Unsure: true}
					r.graph.Modules[u.ID].Spawns = append(r.graph.Modules[u.ID].Spawns, load)
				}
			}
		}
	}
}

func (r *resolver) isLoader(u *unit, written facts.Word, callee facts.ID) bool {
	if r.loadersNamed(u.words[written]) == nil && u.code.Words[written] != pyname.Last(frameworks.DiscoversModules) {
		return false
	}
	return r.has(valueOf(r, u, callee), func(a atom) bool {
		if a.kind != functionKind {
			return a.kind == outsideKind && r.texts[a.outsideName()] == frameworks.DiscoversModules
		}
		symbol, ok := r.functions[a.function()].unit.symbol(r.functions[a.function()].Symbol)
		return ok && slices.Contains(r.loadersNamed(r.symbolWords[symbol]), symbol)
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
	u.readContent()
	site := Site{Module: int32(u.ID), Owner: int32(u.Facts.SymbolAt(line)), Line: int32(line), Column: 1, Role: role}
	if site.Owner != facts.NoSymbol {
		kind := u.Facts.Symbols[site.Owner].Type
		site.InBody = kind == facts.Function || kind == facts.Method
	}
	return site
}
