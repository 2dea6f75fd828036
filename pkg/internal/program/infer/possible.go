package infer

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// finishGroups builds Graph.Groups, with each group's targets and namesakes.
func (e *emitter) finishGroups() {
	looseModules, candidates := e.looseModules(), make([][]Target, len(e.pseudos.items))
	for i, p := range e.pseudos.items {
		if p.kind != outsideName && p.kind != moduleItself && p.kind != passedThrough {
			candidates[i] = e.candidates(p, looseModules)
		}
	}
	e.graph.Groups = make([]Group, len(e.groups))
	e.shareNamesakes(candidates)
	const batch = 1024
	parallel.Each((len(e.groups)+batch-1)/batch, func(b int) {
		for i := b * batch; i < min((b+1)*batch, len(e.groups)); i++ {
			e.fillGroup(&e.graph.Groups[i], e.groups[i])
		}
	})
}

// shareNamesakes gives each group its list of namesakes: the candidates of its
// pseudo targets. Groups with the same pseudo targets share one list.
func (e *emitter) shareNamesakes(candidates [][]Target) {
	lists, numbers := [][]Target{nil}, map[uint32]int{0: 0}
	for i, key := range e.groups {
		members := e.refs.members(uint32(key.refs))
		e.scratch = e.scratch[:0]
		for at := len(members) - 1; at >= 0 && Symbol(members[at]>>howBits) >= e.symbolCount(); at-- {
			if candidates[Symbol(members[at]>>howBits)-e.symbolCount()] != nil {
				e.scratch = append(e.scratch, members[at])
			}
		}
		set := e.refs.of(e.scratch)
		if _, known := numbers[set]; !known {
			var list []Target
			for pseudo := range e.eachRef(refs(set)) {
				list = append(list, candidates[pseudo-e.symbolCount()]...)
			}
			slices.SortFunc(list, func(a, b Target) int { return cmp.Or(cmp.Compare(a.Symbol, b.Symbol), cmp.Compare(a.How, b.How)) })
			numbers[set], lists = len(lists), append(lists, slices.CompactFunc(list, isSameSymbol))
		}
		e.graph.Groups[i].Namesakes = numbers[set]
	}
	e.graph.Namesakes = lists
}

func isSameSymbol(a, b Target) bool { return a.Symbol == b.Symbol }

func (e *emitter) fillGroup(group *Group, key groupKey) {
	group.Name, group.Targets = e.texts[key.name], make([]Target, 0, len(e.refs.members(uint32(key.refs))))
	isPossible := func(symbol Symbol) bool {
		namesakes := e.graph.Namesakes[group.Namesakes]
		at, found := slices.BinarySearchFunc(namesakes, symbol, func(t Target, symbol Symbol) int { return int(t.Symbol - symbol) })
		return found && namesakes[at].How == facts.Possibly
	}
	for target, how := range e.eachRef(key.refs) {
		switch p, isPseudo := e.pseudoOf(target); {
		case !isPseudo && (how != facts.Escaping || !isPossible(target)):
			group.Targets = append(group.Targets, Target{target, how})
		case isPseudo && p.kind == outsideName:
			group.Outside = append(group.Outside, e.texts[p.id])
		case isPseudo && p.kind == anyCallee:
			group.Unknown = true
		case isPseudo && p.kind == anyLoaded:
			group.MayLoad = true
		}
	}
	group.Targets = slices.CompactFunc(group.Targets, isSameSymbol)
}

// candidates returns the symbols that a pseudo target may stand for, going by its name.
func (e *emitter) candidates(p pseudo, looseModules map[string][]*unit) (targets []Target) {
	name := word(p.id)
	for _, id := range e.byWord[name].symbols {
		_, symbol := e.definition(id)
		isMember, isHandedOn := strings.Contains(symbol.QualifiedName, "."), e.handedOn[id] && symbol.Type != facts.Variable
		switch {
		case p.kind == bareString && symbol.Type != facts.Variable:
			targets = append(targets, Target{id, facts.Escaping})
		case p.kind == anyMember && isMember, (p.kind == anyGlobal || p.kind == anyLoaded) && !isMember, p.kind == anyCallee && isHandedOn, p.kind == anyMember && isHandedOn && e.mayBeStoredAs(name):
			targets = append(targets, Target{id, facts.Possibly})
		}
	}
	if p.kind != anyMember {
		return targets
	}
	// An unknown receiver can be a module only if some code has that module as a value.
	for _, u := range looseModules[e.texts[name]] {
		if found, ok := e.boundInModule(u, name); ok {
			for id := range e.eachRef(e.symbolsOnly(found.refs)) {
				targets = append(targets, Target{id, facts.Possibly})
			}
		}
	}
	return targets
}

// mayBeStoredAs reports whether some attribute of this name is assigned a value that could be any function or class.
func (e *emitter) mayBeStoredAs(name word) bool {
	mayHold := func(u *unit, id facts.ID) bool {
		return u.code.Exprs[id].Op != facts.OpFunction && e.has(valueOf(e.resolver, u, id), func(a atom) bool {
			return a.kind == unknownKind || a.kind == functionKind || a.kind == classKind
		})
	}
	return slices.ContainsFunc(e.byWord[name].stores, func(s store) bool { return mayHold(s.unit, s.value) }) ||
		slices.ContainsFunc(e.byWord[name].definers, func(c *class) bool {
			return slices.ContainsFunc(c.member(name), func(d declaration) bool { return mayHold(d.unit, d.Value) })
		})
}

// looseModules finds the modules that an unknown receiver may be: those that are
// used as a value, their submodules, and those that a call imports or loads. It lists each under every name that it binds.
func (e *emitter) looseModules() map[string][]*unit {
	loose := map[string][]*unit{}
	names := map[string]bool{}
	for target, isHandedOn := range e.handedOn {
		if p, isPseudo := e.pseudoOf(target); isPseudo && isHandedOn && p.kind == moduleItself {
			names[e.units[p.id].Name] = true
		}
	}
	isLoose := make([]bool, len(e.units))
	for _, u := range e.units {
		for _, spawn := range e.graph.Modules[u.ID].Spawns {
			if spawn.Kind == facts.LoadsFile && spawn.Target.Module >= 0 {
				isLoose[spawn.Target.Module] = true
			}
		}
		for _, edge := range u.Edges {
			if edge.Kind != facts.Dynamic || edge.Via == "lazy_getattr" || edge.Via == "__all__" {
				continue
			}
			for _, m := range append(edge.Possible[:len(edge.Possible):len(edge.Possible)], edge.To) {
				if m != nil {
					isLoose[m.ID] = true
				}
			}
		}
	}
	for _, u := range e.units {
		for name := u.Name; name != "" && !isLoose[u.ID]; name = pyname.Parent(name) {
			isLoose[u.ID] = names[name] && (name == u.Name || u.Entity != "test")
		}
		if isLoose[u.ID] {
			for _, name := range e.globalNames(u.Module) {
				loose[name] = append(loose[name], u)
			}
		}
	}
	return loose
}
