package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// emitter finds the targets of each use, and records it as a site of a group.
type emitter struct {
	*resolver
	groups []groupKey
	// Most sets of refs have one group, which firstGroups holds. groupIDs holds any others, by name and refs.
	firstGroups []optional[int32]
	groupIDs    flatMap[optional[int32]]
	// These two are the cache of groupFor.
	firstGroupOf []groupMemo // by refs
	groupOf      flatMap[groupMemo]
	scratch      []uint32

	patterns      trackedMap[patternKey, refs]
	takers        []takerMemo                         // by value
	escapes       trackedMap[escapeKey, *escapeGroup] // the cache of emitOnce
	namesakes     []tracked[[]Target]                 // by pseudo target
	groupTurns    []uint32                            // by group: the last turn in which findNamesakes saw it
	helperModules trackedMap[*unit, []*reflection]
	isBlind       tracked[bool]
	// These are the tables that frameworks' rules share among modules.
	receivers      tracked[map[signal][]receiver]
	writeReceivers trackedMap[modelWrite, refs]
	commands       tracked[commandTree]
	includes       tracked[map[source][]source]
}

type groupKey struct {
	name word
	refs refs
}

type useKey struct {
	meaning
	name word
	role facts.Role
}

type groupMemo struct {
	key   useKey
	group int32
	turn  uint32
}

const noGroup = -1

// recentlyImplied is how far back emitUnit looks for the same special method in a line.
const recentlyImplied = 32

func (e *emitter) emitUnit(u *unit) {
	site, runs := Site{Module: int32(u.ID)}, u.code.Runs
	var implied []refs // the special methods that have a site in impliedLine
	impliedLine := int32(0)
	u.sites = make([]groupedSite, 0, len(u.code.Uses))
	indirect := newIndirectFinder(e.resolver, u)
	for position, use := range u.code.Uses {
		if len(runs) > 0 && int(runs[0].First) == position {
			site.Owner, site.InBody, runs = runs[0].Symbol, runs[0].Body == 1, runs[1:]
		}
		site.Line, site.Column, site.Role = int32(use.Line), int32(use.Column()), use.Role()
		key := useKey{name: u.words[use.Word], role: site.Role}
		call := u.code.Exprs[use.Expr]
		if call.Op == facts.OpCall && site.Role == facts.Calls {
			use.Expr = facts.ID(call.A)
			e.checkCall(u, e.evaluate(u, use.Expr), facts.ID(call.B), site)
			e.emitHandOver(u, call, site)
		} else if call.Op == facts.OpPath && site.Role == facts.NamesInString {
			e.emitNamedClass(u, position, site)
			e.emitNamedFunction(u, position, site)
		}
		switch op := u.code.Exprs[use.Expr].Op; {
		case site.Role.IsEscape():
			e.emitEscape(u, use.Expr, site)
			continue
		case site.Role == facts.NamesInString && op != facts.OpPath:
			e.emitString(u, position, key.name, op == facts.OpString, site)
			continue
		case op == facts.OpReflect && site.Role != facts.CallsValue:
			// getattr may run the attribute, so it is a site. For hasattr and the like, a constant string is the only site.
			if found := u.reflections[position]; found != nil && site.Role == facts.Reflects {
				e.emit(e.group(0, e.withoutOutsideSettings(found.refs)), site)
			} else if found != nil {
				e.emit(e.group(0, found.properties), site)
			}
			continue
		case site.Role == facts.Defines && op == facts.OpFunction:
			e.emit(e.group(key.name, e.definedFunction(&u.functions[u.code.Exprs[use.Expr].A])), site)
			continue
		case site.Role == facts.Calls || site.Role == facts.CallsValue || site.Role == facts.Passes:
			key.meaning = e.evaluate(u, use.Expr)
		case site.Role == facts.Defines && op == facts.OpAttribute:
			// If a base or a subclass has a property of this name, the assignment runs its setter.
			var properties refs
			properties, key.refs = e.splitProperties(e.evaluate(u, use.Expr).refs)
			written := site
			written.Role = facts.Writes
			e.emit(e.group(key.name, properties), written)
		case op == facts.OpVariable:
			if key.refs = e.bindingRefs(u, use.Expr); site.Role == facts.Defines {
				key.refs = e.withSameSetting(key.refs, key.name)
			}
		default:
			key.refs = e.evaluate(u, use.Expr).refs
		}
		key.refs = e.withKnownReceiver(e.withFakes(key.refs, u, u.code.Exprs[use.Expr]), u, u.code.Exprs[use.Expr])
		if use.Word != 0 && u.code.Exprs[use.Expr].Op != facts.OpVariable && valueOf(e.resolver, u, use.Expr).isJustOpen() && site.Role != facts.CallsValue {
			e.checkName(u, use.Expr, site)
		}
		if site.Role == facts.CallsValue {
			key.refs = 0
		} else if key.refs == 0 && site.Role != facts.Calls {
			continue
		}
		switch {
		case site.Role != facts.CallsImplicitly:
			indirect.see(key.refs, key.name, int(site.Line))
			e.noteModuleUse(key.refs, site)
		case impliedLine != site.Line:
			implied, impliedLine = append(implied[:0], key.refs), site.Line
		case !slices.Contains(implied[max(len(implied)-recentlyImplied, 0):], key.refs):
			implied = append(implied, key.refs)
		default:
			continue // a formula calls one operator many times in a line
		}
		if site.Role != facts.Calls && site.Role != facts.CallsValue && site.Role != facts.Passes {
			key.role = facts.Reads // all other roles reach just what they name
		}
		e.emit(e.groupFor(key), site)
	}
	e.emitPatches(u)
	e.graph.Modules[u.ID].Indirect = indirect.finish()
}

func (e *emitter) noteModuleUse(named refs, site Site) {
	if module := e.moduleIn(named); module >= 0 {
		u := e.job.unit
		u.moduleUses = append(u.moduleUses, groupedSite{site, int32(module)})
	}
}

// groupFor returns the group of a use, from a cache. Most sets of refs are used in one way only, so the first way is kept in a plain list.
func (e *emitter) groupFor(key useKey) int {
	memo := slot(&e.firstGroupOf, key.refs)
	if memo.key != key && memo.turn == e.turn {
		memo = e.groupOf.at(mix(mix(pairKey(key.value, key.refs), golden), pairKey(key.name, uint32(key.role))) | 1)
	}
	if memo.key != key || memo.turn != e.turn {
		*memo = groupMemo{key, int32(e.group(key.name, e.targets(key))), e.turn}
	}
	return int(memo.group)
}

func (e *emitter) emit(group int, site Site) {
	if group != noGroup {
		u := e.job.unit
		u.sites = append(u.sites, groupedSite{site, int32(group)})
	}
}

// group returns the number of the group with this name and these targets, or
// noGroup. Pseudo targets that are modules are left out, so they do not split groups.
func (e *emitter) group(name word, targets refs) int {
	key, members := groupKey{name, targets}, e.refs.members(uint32(targets))
	if len(members) > 0 && Symbol(members[len(members)-1]>>howBits) >= e.symbolCount() {
		e.scratch = slices.DeleteFunc(append(e.scratch[:0], members...), func(member uint32) bool {
			p, isPseudo := e.pseudoOf(Symbol(member >> howBits))
			return isPseudo && p.isModule()
		})
		key.refs = refs(e.refs.ofSorted(e.scratch))
	}
	if key.refs == 0 {
		return noGroup
	}
	id := slot(&e.firstGroups, key.refs)
	if id.isSet() && e.groups[id.get()] != key {
		id = e.groupIDs.at(pairKey(key.name, key.refs))
	}
	if !id.isSet() {
		*id = some(int32(len(e.groups)))
		e.groups = append(e.groups, key)
	}
	return int(id.get())
}

// emitString handles a string that could be a name. mayBeName is false where it is plainly data.
func (e *emitter) emitString(u *unit, position int, name word, mayBeName bool, site Site) {
	if found, ok := u.spelled[uint32(position)]; ok {
		group := e.group(name, found.refs)
		site.Role = found.role
		if e.emit(group, site); found.calls {
			site.Role = facts.Reflects
			e.emit(e.group(0, e.withoutOutsideSettings(found.refs)), site)
		}
	} else if mayBeName && e.hasSymbols(name) && e.reflectsBlindly() {
		e.emit(e.group(name, e.pseudoRef(bareString, uint32(name))), site)
	}
}
