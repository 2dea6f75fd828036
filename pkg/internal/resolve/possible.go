package resolve

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// finishGroups spells out each group's targets, and counts the names.
func (e *emitter) finishGroups() {
	looseModules, candidates := e.looseModules(), map[pseudo][]Target{}
	e.graph.Groups = make([]Group, len(e.groups))
	wanted := make([]bool, len(e.texts))
	for i, key := range e.groups {
		group := &e.graph.Groups[i]
		group.Name = e.texts[key.name]
		for target, how := range e.eachRef(key.refs) {
			switch p, isPseudo := e.pseudoOf(target); {
			case !isPseudo:
				group.Targets = append(group.Targets, Target{target, how})
			case p.kind == outsideName:
				if !strings.HasPrefix(e.texts[p.id], "builtins.") {
					group.Outside, wanted[key.name] = append(group.Outside, e.texts[p.id]), true
				}
			default:
				if _, known := candidates[p]; !known {
					candidates[p] = e.candidates(p, looseModules)
				}
				group.Targets, group.Unknown = append(group.Targets, candidates[p]...), group.Unknown || p.kind == anyCallee
			}
		}
		slices.SortFunc(group.Targets, func(a, b Target) int { return cmp.Or(cmp.Compare(a.Symbol, b.Symbol), cmp.Compare(a.How, b.How)) })
		group.Targets = slices.CompactFunc(group.Targets, func(a, b Target) bool { return a.Symbol == b.Symbol })
		if len(group.Targets) > 0 {
			wanted[key.name] = true
		}
	}
	e.countWords(wanted)
}

// candidates returns the symbols that a name may mean where nothing more is known.
func (e *emitter) candidates(p pseudo, looseModules []*unit) (targets []Target) {
	name := word(p.id)
	for _, id := range e.byWord[name].symbols {
		_, symbol := e.definition(id)
		isMember, isHandedOn := strings.Contains(symbol.QualifiedName, "."), e.handedOn[id] && symbol.Type != facts.Variable
		switch {
		case p.kind == bareString && symbol.Type != facts.Variable:
			targets = append(targets, Target{id, facts.Escaping})
		case p.kind == anyMember && isMember, p.kind == anyGlobal && !isMember, p.kind != bareString && isHandedOn:
			targets = append(targets, Target{id, facts.Possibly})
		}
	}
	if p.kind != anyMember {
		return targets
	}
	// An unknown receiver can be a module only if some code has that module as a value.
	for _, u := range looseModules {
		if found, ok := e.boundInModule(u, name); ok {
			for id := range e.eachRef(e.symbolsOnly(found.refs)) {
				targets = append(targets, Target{id, facts.Possibly})
			}
		}
	}
	return targets
}

// looseModules returns the modules that are passed, stored or imported by a call, and those in such packages.
func (e *emitter) looseModules() (loose []*unit) {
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
			loose = append(loose, u)
		}
	}
	return loose
}

func (e *emitter) countWords(wanted []bool) {
	counts := make([]int, len(e.texts))
	for _, u := range e.units {
		for local, count := range u.code.Counts {
			counts[u.words[local]] += int(count)
		}
	}
	e.graph.Written = map[string]int{}
	for name, isWanted := range wanted {
		if isWanted && name != 0 {
			e.graph.Written[e.texts[name]] = counts[name]
		}
	}
}
