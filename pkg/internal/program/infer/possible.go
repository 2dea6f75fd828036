package infer

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// findNamesakes works out the candidates of the pseudo targets in a module's groups.
func (e *emitter) findNamesakes(u *unit) {
	for _, site := range u.sites {
		seen := slot(&e.groupTurns, uint32(site.group))
		if *seen == e.turn {
			continue
		}
		*seen = e.turn
		members := e.refs.members(uint32(e.groups[site.group].refs))
		for at := len(members) - 1; at >= 0 && Symbol(members[at]>>howBits) >= e.symbolCount(); at-- {
			if p, _ := e.pseudoOf(Symbol(members[at] >> howBits)); p.kind != outsideName && p.kind != knownReceiver {
				slot(&e.namesakes, members[at]>>howBits-uint32(e.symbolCount())).get(&e.tracker, func() []Target { return e.candidates(p) })
			}
		}
	}
}

// finishGroups builds Graph.Groups, with each group's targets and namesakes.
func (e *emitter) finishGroups() {
	candidates := make([][]Target, len(e.pseudos.items))
	for i := range min(len(candidates), len(e.namesakes)) {
		candidates[i] = e.namesakes[i].value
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
		case isPseudo && p.kind == knownReceiver:
			group.HasKnownReceiver = true
		}
	}
	slices.Sort(group.Outside)
	group.Targets = slices.CompactFunc(group.Targets, isSameSymbol)
}

// candidates returns the symbols that a pseudo target may stand for, going by its name.
func (e *emitter) candidates(p pseudo) (targets []Target) {
	name := word(p.id)
	var handedOn refs
	if p.kind == anyCallee || p.kind == anyMember {
		handedOn = e.contributedRefs(e.keyOf(handedOnKey, name))
	}
	for _, id := range e.symbolsNamed(name) {
		_, symbol := e.definition(id)
		isMember, isHandedOn := strings.Contains(symbol.QualifiedName, "."), e.holds(handedOn, id)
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
	for id := range e.eachRef(e.contributedRefs(e.keyOf(looseKey, name))) {
		targets = append(targets, Target{id, facts.Possibly})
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
	return slices.ContainsFunc(e.allStoresTo(name), func(s store) bool { return mayHold(s.unit, s.value) }) ||
		slices.ContainsFunc(e.definersOf(name), func(c *class) bool {
			return slices.ContainsFunc(c.member(name), func(d declaration) bool { return mayHold(d.unit, d.Value) })
		})
}

// markLoaded records the modules that a module's calls import or load.
func (e *emitter) markLoaded(u *unit) {
	for _, spawn := range e.graph.Modules[u.ID].Spawns {
		if spawn.Kind == facts.LoadsFile && spawn.Target.Module >= 0 {
			e.raise(loadedKey.of(e.units[spawn.Target.Module].identity))
		}
	}
	for _, edge := range u.Edges {
		if edge.Kind != facts.Dynamic || edge.Via == "lazy_getattr" || edge.Via == "__all__" {
			continue
		}
		for _, m := range append(slices.Clip(edge.Possible), edge.To) {
			if m != nil {
				e.raise(loadedKey.of(e.units[m.ID].identity))
			}
		}
	}
}

// offerIfLoose offers a module's globals if an unknown receiver may be that module: if code has it or a package above it
// as a value, or loads it by a call.
func (e *emitter) offerIfLoose(u *unit) {
	isLoose := e.isRaised(loadedKey.of(u.identity))
	for name := u.Name; name != "" && !isLoose && (name == u.Name || u.Entity != "test"); name = pyname.Parent(name) {
		isLoose = e.isRaised(handedOnModuleKey.ofText(name))
	}
	if !isLoose {
		return
	}
	for _, name := range e.globalNames(u.Module) {
		found, _ := e.boundInModule(u, e.intern(name))
		e.contributeRefs(looseKey.ofText(name), e.symbolsOnly(found.refs))
	}
}
