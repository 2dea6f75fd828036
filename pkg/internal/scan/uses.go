package scan

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/infer"
)

// useTables turns what inference finds into the records about uses.
type useTables struct {
	*output
	*inferred
	groups, lists    *keyed
	losesOutsideName bool

	// replaced has, by earlier id, the earlier usage of the modules that were resolved or removed. It is nil for the others.
	replaced [][]index.SymbolUsage
	// The rest is by module. kinds is set where a new group or list has a target.
	kinds         [][]index.TargetKind
	owned         [][]ownedGroup
	own, namesake [][]reach
}

// ownedGroup says that a symbol's code has a site of a group.
type ownedGroup struct{ position, number int32 }

// reach says that a group or a list has a symbol among its targets.
type reach struct {
	position int32
	index.Reach
}

func writeUses(o *output, found *inferred) {
	t := &useTables{output: o, inferred: found, owned: make([][]ownedGroup, len(found.modules))}
	if !o.isWhole() {
		t.readReplaced()
		t.moveSymbols()
	}
	t.numberGroups()
	var uses []index.UseList
	parallel.Both(func() { uses = t.packSites() }, t.invertTargets)
	t.writeGroups(uses)
	t.writeNamesakes()
	t.writeUsage()
	t.writeOutsideNames()
	putChanged(o, index.Reexports, t.isResolved, t.reexports)
	if o.isWhole() {
		putAll(o, index.ContentKeys, [][]byte{index.PackHashes(t.groups.keys), index.PackHashes(t.lists.keys)})
	}
}

func (t *useTables) readReplaced() {
	t.replaced = make([][]index.SymbolUsage, len(t.now))
	parallel.Each(len(t.now), func(before int) {
		if id := t.now[before]; id == index.Gone || t.isResolved[id] {
			t.replaced[before] = t.earlier.UsageOf(before).All()
		}
	})
}

// moveSymbols tells the revision of the modules whose symbols have other names, places or kinds.
func (t *useTables) moveSymbols() {
	for _, id := range positionsOf(t.isResolved) {
		if t.isNew(id) {
			continue
		}
		before, symbols := t.replaced[t.was[id]], t.modules[id].Facts.Symbols
		earlierNames := strings.Fields(strings.ReplaceAll(index.Get(t.earlier, index.Names, int(t.was[id])), index.VariableMark, ""))
		names, kinds := make([]string, len(symbols)), t.kindsIn(id)
		for position := range symbols {
			names[position] = symbols[position].QualifiedName
		}
		hasSameKinds := slices.EqualFunc(before[:len(before)-1], kinds, func(u index.SymbolUsage, kind index.TargetKind) bool { return u.Kind == kind })
		if !hasSameKinds || !slices.Equal(earlierNames, names) {
			t.revision.MoveSymbols(id, len(earlierNames), match(earlierNames, names), kinds)
		}
	}
}

func (t *useTables) kindsIn(module int) []index.TargetKind {
	kinds := make([]index.TargetKind, len(t.modules[module].Facts.Symbols))
	var earlier *index.ModuleUsage
	if !t.isResolved[module] {
		earlier = t.earlier.UsageOf(int(t.was[module]))
	}
	for position := range kinds {
		if earlier != nil {
			kinds[position] = earlier.KindAt(position)
		} else {
			kinds[position] = t.kindOf(index.SymbolID{Module: module, Position: position})
		}
	}
	return kinds
}

// packSites returns the uses of each group. A revision takes them by module instead.
func (t *useTables) packSites() []index.UseList {
	if t.isWhole() {
		uses := make([]index.UseList, len(t.groups.isNew))
		for module := range t.modules {
			t.addSites(module, func(number int) *index.UseList { return &uses[number] })
		}
		return uses
	}
	t.revision.ReplaceSites(positionsOf(t.isResolved), func(module int) map[int]*index.UseList {
		uses := map[int]*index.UseList{}
		t.addSites(module, func(number int) *index.UseList {
			if uses[number] == nil {
				uses[number] = new(index.UseList)
			}
			return uses[number]
		})
		return uses
	})
	return nil
}

func (t *useTables) addSites(module int, usesOf func(number int) *index.UseList) {
	var owned []ownedGroup
	for _, s := range t.sites[module] {
		number := t.groups.numbers[s.group]
		use := index.Use{Owner: index.SymbolID{Module: module, Position: int(s.owner)}, InBody: s.inBody, Line: int(s.line), Column: int(s.column), Role: s.role}
		if usesOf(int(number)).Add(use) {
			owned = append(owned, ownedGroup{s.owner, number})
		}
	}
	t.owned[module] = owned
}

// invertTargets sorts the targets of the new groups and lists by module.
func (t *useTables) invertTargets() {
	t.own = t.invert(t.groups.added, 0, func(inGraph int32) []infer.Target { return t.Groups[inGraph].Targets })
	t.namesake = t.invert(t.lists.added, 1, func(inGraph int32) []infer.Target { return t.Namesakes[inGraph] })
	t.kinds = make([][]index.TargetKind, len(t.modules))
	for module := range t.modules {
		if len(t.own[module])+len(t.namesake[module]) > 0 {
			t.kinds[module] = t.kindsIn(module)
		}
	}
}

// invert lists the targets of the added groups or lists by module. It adds first to each number, since lists count from 1.
func (t *useTables) invert(added []addition, first int32, targetsOf func(inGraph int32) []infer.Target) [][]reach {
	counts, total := make([]int, len(t.modules)), 0
	for _, a := range added {
		for _, target := range targetsOf(a.inGraph) {
			counts[t.moduleOf[target.Symbol]]++
			total++
		}
	}
	free, reaches := make([]reach, total), make([][]reach, len(t.modules))
	for module, count := range counts {
		reaches[module], free = free[:0:count], free[count:]
	}
	for _, a := range added {
		for _, target := range targetsOf(a.inGraph) {
			id := t.idOf(target.Symbol)
			reaches[id.Module] = append(reaches[id.Module], reach{int32(id.Position), index.Reach{Number: first + a.number, How: target.How}})
		}
	}
	return reaches
}

func (t *useTables) appendTargets(stored []index.Target, targets []infer.Target) []index.Target {
	for _, target := range targets {
		id := t.idOf(target.Symbol)
		stored = append(stored, index.Target{SymbolID: id, Kind: t.kinds[id.Module][id.Position], How: target.How})
	}
	return stored
}

func (t *useTables) writeGroups(uses []index.UseList) {
	putChanged(t.output, index.Groups, t.groups.isNew, func(number int) []byte {
		group, sites := &t.Groups[t.groups.inGraph(number)], new(index.UseList)
		if t.isWhole() {
			sites = &uses[number]
		}
		stored := index.Group{Name: group.Name, Outside: outsideOf(group), Unknown: group.Unknown, MayLoad: group.MayLoad, HasKnownReceiver: group.HasKnownReceiver, Namesakes: int(t.lists.numbers[group.Namesakes]) + 1}
		return stored.Pack(t.appendTargets(make([]index.Target, 0, 16), group.Targets), sites)
	})
}

func (t *useTables) writeNamesakes() {
	sharers, isChanged := map[int][]int{}, slices.Clone(t.lists.isNew)
	for _, a := range t.groups.added {
		if list := int(t.lists.numbers[t.Groups[a.inGraph].Namesakes]); list != index.Gone {
			sharers[list], isChanged[list] = append(sharers[list], int(a.number)), true
		}
	}
	putChanged(t.output, index.NamesakeLists, isChanged, func(position int) []byte {
		var list index.Namesakes
		if t.lists.isNew[position] {
			list.Targets = t.appendTargets(nil, t.Namesakes[t.lists.inGraph(position)])
		} else {
			list = index.UnpackNamesakes(index.Get(t.revision.Reader, index.NamesakeLists, position))
		}
		list.Groups = append(list.Groups, sharers[position]...)
		slices.Sort(list.Groups)
		return list.Pack()
	})
}

func (t *useTables) writeOutsideNames() {
	groups := map[string][]int{}
	for _, a := range t.groups.added {
		for _, name := range t.Groups[a.inGraph].Outside {
			groups[name] = append(groups[name], int(a.number))
		}
	}
	if !t.isWhole() {
		if len(groups) == 0 && !t.losesOutsideName {
			return
		}
		for _, earlier := range index.All(t.revision.Reader, index.OutsideNames) {
			groups[earlier.Name] = append(groups[earlier.Name], earlier.Groups...)
		}
	}
	var names []index.OutsideName
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if slices.Sort(groups[name]); len(groups[name]) > 0 {
			names = append(names, index.OutsideName{Name: name, Groups: groups[name]})
		}
	}
	putAll(t.output, index.OutsideNames, names)
}

func (t *useTables) reexports(id int) map[string][][2]int {
	targets := make(map[string][][2]int, len(t.Modules[id].Reexports))
	for name, definitions := range t.Modules[id].Reexports {
		targets[name] = nil
		for _, definition := range definitions {
			targets[name] = append(targets[name], [2]int{definition.Module, int(definition.Symbol)})
		}
	}
	return targets
}
