package index

import "slices"

// targets renumbers packed targets, and sorts them.
func (r renumberer) targets(buffer []Target, packed []byte) []Target {
	isSorted := true
	for target := range unpacker(packed).targets {
		if target = r.target(target); target.Module != Gone {
			isSorted = isSorted && (len(buffer) == 0 || buffer[len(buffer)-1].compare(target.SymbolID) < 0)
			buffer = append(buffer, target)
		}
	}
	if !isSorted {
		slices.SortFunc(buffer, func(a, b Target) int { return a.compare(b.SymbolID) })
	}
	return buffer
}

// packedGroup also gives a group its current sites. A group is stored in a delta without any.
func (r renumberer) packedGroup(number int, record []byte) []byte {
	g := UnpackGroup(record)
	g.Namesakes = r.list(g.Namesakes)
	uses := UseList{data: g.uses}
	if !r.isStore {
		uses = r.delta.currentUses(r.delta.numberings[groupSeries].stored(number), g.uses)
	}
	return g.Pack(r.targets(make([]Target, 0, 16), g.targets), &uses)
}

func (r renumberer) packedNamesakes(_ int, record []byte) []byte {
	groups, targets := splitNamesakes(record)
	return Namesakes{r.targets(nil, targets), r.groups(groups)}.Pack()
}

func (r renumberer) packedModuleUses(_ int, record []byte) []byte {
	var stretches []stretch
	for s := range stretchesOf(UnpackGroup(record).uses) {
		if s.first.Owner.Module = r.module(s.first.Owner.Module); s.first.Owner.Module != Gone {
			stretches = append(stretches, s)
		}
	}
	return Group{}.Pack(nil, new(join(stretches)))
}

// usageEntries puts each entry at its symbol's new position. A position that had no symbol gets a blank entry.
func (r renumberer) usageEntries(module int, entries [][]byte) [][]byte {
	symbols := r.symbolsOf(module)
	if symbols == nil || len(entries) == 0 {
		return entries
	}
	count := symbols.count
	if r.isStore {
		count = symbols.limit
	}
	moved := slices.Repeat(SplitUsage(PackUsage(make([]SymbolUsage, 1))).entries, count+1)
	for position, entry := range entries[:len(entries)-1] {
		if to := r.in(symbols.numbering, position); to != Gone {
			moved[to] = entry
		}
	}
	moved[count] = entries[len(entries)-1]
	return moved
}

func (r renumberer) packedUsage(module int, record []byte) []byte {
	entries := r.usageEntries(module, SplitUsage(record).entries)
	p, entry, usage := make(packer, 0, len(record)+len(record)/16), packer(nil), SymbolUsage{}
	for _, packed := range entries {
		u := unpacker(packed)
		entry = entry[:0]
		entry.number(u.number())
		entry.number(u.number())
		u.references(&usage)
		r.usage(&usage)
		entry.references(&usage)
		p.number(len(entry) + len(u))
		p = append(append(p, entry...), u...)
	}
	return p
}

// usage renumbers in place, and leaves out what is gone.
func (r renumberer) usage(s *SymbolUsage) {
	s.OwnReaches = keepRenumbered(s.OwnReaches, func(reach Reach) (Reach, bool) {
		reach.Number = int32(r.group(int(reach.Number)))
		return reach, reach.Number != Gone
	})
	s.Namesakes = keepRenumbered(s.Namesakes, func(reach Reach) (Reach, bool) {
		reach.Number = int32(r.list(int(reach.Number)))
		return reach, reach.Number != 0
	})
	s.Uses = keepRenumbered(s.Uses, func(number int) (int, bool) {
		number = r.group(number)
		return number, number != Gone
	})
	symbol := func(id SymbolID) (SymbolID, bool) {
		id = r.symbol(id)
		return id, id.Module != Gone
	}
	s.Parents, s.Children, s.MRO = keepRenumbered(s.Parents, symbol), keepRenumbered(s.Children, symbol), keepRenumbered(s.MRO, symbol)
	s.Sort()
}

func keepRenumbered[T any](items []T, renumber func(T) (_ T, exists bool)) []T {
	kept := items[:0]
	for _, item := range items {
		if item, exists := renumber(item); exists {
			kept = append(kept, item)
		}
	}
	return kept
}
