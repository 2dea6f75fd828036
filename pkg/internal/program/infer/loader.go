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
