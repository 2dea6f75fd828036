package scan

import (
	"maps"
	"slices"
	"sync"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/infer"
	"codemap/pkg/internal/python/facts"
)

// useTables turns what inference finds into the records about uses.
type useTables struct {
	modules []*imports.Module
	graph   *infer.Graph
	uses    []index.UseList       // by group
	usage   [][]index.SymbolUsage // by module, then by position
	ids     []index.SymbolID      // by infer.Symbol
	kinds   []index.TargetKind    // the same
}

// resolveUses infers the targets of every use. It calls grouped as soon as the groups are ready for writeGroups.
func resolveUses(program *imports.Program, grouped func(*useTables)) *useTables {
	t := &useTables{modules: program.Modules, usage: make([][]index.SymbolUsage, len(program.Modules))}
	for _, m := range program.Modules {
		t.usage[m.ID] = make([]index.SymbolUsage, len(m.Facts.Symbols)+1)
		for position := range m.Facts.Symbols {
			t.ids = append(t.ids, index.SymbolID{Module: m.ID, Position: position})
		}
	}
	t.uses = make([]index.UseList, 0, 3*len(t.ids))
	// Sites are packed on another core while the next ones are resolved.
	const batchSize, batches = 4096, 8
	full, spare := make(chan []groupedSite, batches), make(chan []groupedSite, batches)
	for range batches - 1 {
		spare <- make([]groupedSite, 0, batchSize)
	}
	var packer sync.WaitGroup
	packer.Go(func() {
		for batch := range full {
			t.add(batch)
			spare <- batch[:0]
		}
	})
	var batch []groupedSite
	t.graph = infer.Resolve(program, nil, func(group int, site infer.Site) {
		if batch = append(batch, groupedSite{int32(group), site}); len(batch) == batchSize {
			full <- batch
			batch = <-spare
		}
	})
	full <- batch
	close(full)
	packer.Wait()
	t.invertGroups()
	grouped(t)
	t.describeSymbols()
	return t
}

type groupedSite struct {
	group int32
	infer.Site
}

func (t *useTables) add(sites []groupedSite) {
	for _, site := range sites {
		for int(site.group) >= len(t.uses) {
			t.uses = append(t.uses, index.UseList{})
		}
		if use := site.Use(); t.uses[site.group].Add(use) {
			t.of(use.Owner).Uses = append(t.of(use.Owner).Uses, int(site.group))
		}
	}
}

func (t *useTables) of(id index.SymbolID) *index.SymbolUsage {
	symbols := t.usage[id.Module]
	if id.Position == index.ModuleCode {
		return &symbols[len(symbols)-1]
	}
	return &symbols[id.Position]
}

func (t *useTables) describeSymbols() {
	for symbol, info := range t.graph.Symbols {
		id := t.ids[symbol]
		usage := t.of(id)
		usage.Outside, usage.UnknownBase, usage.Decorator = info.Outside, info.UnknownBase, info.Decorator
		usage.SubclassesListed, usage.HasCreationHook, usage.CalledBy = info.SubclassesListed, info.HasCreationHook, info.CalledBy
		usage.OutsideUse, usage.HasReadBases = info.OutsideUse, info.HasReadBases
		for _, base := range info.MRO {
			usage.MRO = append(usage.MRO, t.ids[base])
		}
		for _, above := range info.Parents {
			usage.Parents, t.of(t.ids[above]).Children = append(usage.Parents, t.ids[above]), append(t.of(t.ids[above]).Children, id)
		}
	}
}

// invert returns, for each symbol, the lists of targets that have it.
func (t *useTables) invert(lists int, targetsOf func(number int) []infer.Target) [][]index.Reach {
	counts, total := make([]int32, len(t.ids)), 0
	for number := range lists {
		for _, target := range targetsOf(number) {
			counts[target.Symbol]++
			total++
		}
	}
	free, reaches := make([]index.Reach, total), make([][]index.Reach, len(t.ids))
	for symbol, count := range counts {
		reaches[symbol], free = free[:0:count], free[count:]
	}
	for number := range lists {
		for _, target := range targetsOf(number) {
			reaches[target.Symbol] = append(reaches[target.Symbol], index.Reach{Number: int32(number), How: target.How})
		}
	}
	return reaches
}

// invertGroups gives each symbol its kind, and the groups that reach it.
func (t *useTables) invertGroups() {
	own := t.invert(len(t.graph.Groups), func(number int) []infer.Target { return t.graph.Groups[number].Targets })
	shared := t.invert(len(t.graph.Namesakes), func(number int) []infer.Target { return t.graph.Namesakes[number] })
	t.kinds = make([]index.TargetKind, len(t.ids))
	for symbol, id := range t.ids {
		usage := t.of(id)
		defined := &t.modules[id.Module].Facts.Symbols[id.Position]
		usage.Line = defined.StartLine
		switch kind := defined.Type; {
		case kind == facts.Class:
			usage.Kind = index.ClassTarget
		case kind == facts.Variable:
			usage.Kind = index.VariableTarget
		case t.graph.Symbols[symbol].IsProperty:
			usage.Kind = index.PropertyTarget
		}
		usage.OwnReaches, usage.Namesakes, t.kinds[symbol] = own[symbol], shared[symbol], usage.Kind
	}
}

func (t *useTables) appendTargets(stored []index.Target, targets []infer.Target) []index.Target {
	for _, target := range targets {
		stored = append(stored, index.Target{SymbolID: t.ids[target.Symbol], Kind: t.kinds[target.Symbol], How: target.How})
	}
	return stored
}

func (t *useTables) writeGroups(w *index.Writer) {
	index.Put(w, index.Groups, len(t.graph.Groups), func(number int) []byte {
		group := &t.graph.Groups[number]
		stored := index.Group{Name: group.Name, Outside: group.Outside, Unknown: group.Unknown, MayLoad: group.MayLoad, Namesakes: group.Namesakes}
		return stored.Pack(t.appendTargets(make([]index.Target, 0, 16), group.Targets), &t.uses[number])
	})
	sharers := make([][]int, len(t.graph.Namesakes))
	for number := range t.graph.Groups {
		if list := t.graph.Groups[number].Namesakes; list != 0 {
			sharers[list] = append(sharers[list], number)
		}
	}
	index.Put(w, index.NamesakeLists, len(sharers)-1, func(i int) []byte {
		return index.Namesakes{Targets: t.appendTargets(nil, t.graph.Namesakes[i+1]), Groups: sharers[i+1]}.Pack()
	})
}

// write writes all but the groups.
func (t *useTables) write(w *index.Writer) {
	outside := map[string][]int{}
	for number, group := range t.graph.Groups {
		for _, name := range group.Outside {
			outside[name] = append(outside[name], number)
		}
	}
	index.Put(w, index.ModuleUses, len(t.modules), func(id int) []byte { return index.Group{}.Pack(nil, &t.graph.Modules[id].Uses) })
	index.Put(w, index.Usage, len(t.usage), func(id int) []byte { return index.PackUsage(t.usage[id]) })
	names := slices.Sorted(maps.Keys(outside))
	index.Put(w, index.OutsideNames, len(names), func(i int) index.OutsideName { return index.OutsideName{Name: names[i], Groups: outside[names[i]]} })
	index.Put(w, index.Reexports, len(t.modules), t.reexports)
	indirect := make([][]index.Indirect, len(t.modules))
	for id, info := range t.graph.Modules {
		for _, use := range info.Indirect {
			indirect[use.Origin] = append(indirect[use.Origin], index.Indirect{ID: id, Via: use.Via, Name: use.Name, Line: use.Line})
		}
	}
	index.Put(w, index.IndirectUsers, len(indirect), func(id int) []index.Indirect { return indirect[id] })
}

func (t *useTables) reexports(id int) map[string][][2]int {
	targets := make(map[string][][2]int, len(t.graph.Modules[id].Reexports))
	for name, definitions := range t.graph.Modules[id].Reexports {
		for _, definition := range definitions {
			targets[name] = append(targets[name], [2]int{definition.Module, int(definition.Symbol)})
		}
	}
	return targets
}
