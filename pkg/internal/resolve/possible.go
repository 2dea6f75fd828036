package resolve

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/parallel"
	"codemap/pkg/internal/python/facts"
)

// finishGroups spells out each group's targets, and counts the names.
func (e *emitter) finishGroups() {
	looseModules, candidates := e.looseModules(), make([][]Target, len(e.pseudos.items))
	for i, p := range e.pseudos.items {
		if p.kind != outsideName && p.kind != moduleItself && p.kind != passedThrough {
			candidates[i] = e.candidates(p, looseModules)
		}
	}
	written := make([]int, len(e.texts))
	for _, u := range e.units {
		for local, count := range u.code.Counts {
			written[u.words[local]] += int(count)
		}
	}
	written[0] = 0
	e.graph.Groups = make([]Group, len(e.groups))
	const batch = 1024
	parallel.Each((len(e.groups)+batch-1)/batch, func(b int) {
		for i := b * batch; i < min((b+1)*batch, len(e.groups)); i++ {
			e.graph.Groups[i] = e.spellOut(e.groups[i], candidates)
			e.graph.Groups[i].Written = written[e.groups[i].name]
		}
	})
}

func (e *emitter) spellOut(key groupKey, candidates [][]Target) Group {
	group := Group{Name: e.texts[key.name], Targets: make([]Target, 0, len(e.refs.members(uint32(key.refs))))}
	inOrder := true
	for target, how := range e.eachRef(key.refs) {
		switch p, isPseudo := e.pseudoOf(target); {
		case !isPseudo:
			group.Targets = append(group.Targets, Target{target, how})
		case p.kind == outsideName:
			group.Outside = append(group.Outside, e.texts[p.id])
		default:
			group.Targets, inOrder = append(group.Targets, candidates[target-e.symbolCount()]...), false
			group.Unknown = group.Unknown || p.kind == anyCallee
		}
	}
	if !inOrder {
		slices.SortFunc(group.Targets, func(a, b Target) int { return cmp.Or(cmp.Compare(a.Symbol, b.Symbol), cmp.Compare(a.How, b.How)) })
	}
	group.Targets = slices.CompactFunc(group.Targets, func(a, b Target) bool { return a.Symbol == b.Symbol })
	return group
}

// candidates returns the symbols that a name may mean where nothing more is known.
func (e *emitter) candidates(p pseudo, looseModules map[string][]*unit) (targets []Target) {
	name := word(p.id)
	for _, id := range e.byWord[name].symbols {
		_, symbol := e.definition(id)
		isMember, isHandedOn := strings.Contains(symbol.QualifiedName, "."), e.handedOn[id] && symbol.Type != facts.Variable
		switch {
		case p.kind == bareString && symbol.Type != facts.Variable:
			targets = append(targets, Target{id, facts.Escaping})
		case p.kind == anyMember && isMember, p.kind == anyGlobal && !isMember, p.kind == anyCallee && isHandedOn, p.kind == anyMember && isHandedOn && e.mayBeStoredAs(name):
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

// looseModules returns the modules that are passed, stored or imported by a call, and those in such packages, by the names that they bind.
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
		for name := u.Name; name != "" && !isLoose[u.ID]; name = name[:max(strings.LastIndexByte(name, '.'), 0)] {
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
