package index

import (
	"iter"
	"maps"
	"slices"
)

// stretch is the uses of one module in a packed list. Each use is stored as its difference from the one before,
// so only the first must be packed again when the stretch moves.
type stretch struct {
	first, last Use
	rest        []byte
}

func stretchesOf(uses []byte) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		if len(uses) == 0 {
			return
		}
		var use Use
		u := unpacker(uses)
		u.nextUse(&use)
		s := stretch{use, use, u}
		for len(u) > 0 {
			remaining := len(u)
			if u.nextUse(&use); use.Owner.Module == s.first.Owner.Module {
				s.last = use
				continue
			}
			if s.rest = s.rest[:len(s.rest)-remaining]; !yield(s) {
				return
			}
			s = stretch{use, use, u}
		}
		yield(s)
	}
}

// join sorts stretches by the module of their first use, and packs them.
func join(stretches []stretch) (list UseList) {
	slices.SortFunc(stretches, func(a, b stretch) int { return a.first.Owner.Module - b.first.Owner.Module })
	size := 0
	for i := range stretches {
		size += len(stretches[i].rest) + 12
	}
	list.data = make(packer, 0, size)
	for i := range stretches {
		s := &stretches[i]
		list.Add(s.first)
		list.data = append(list.data, s.rest...)
		list.owner.Position, list.line = s.last.Owner.Position, s.last.Line
	}
	return list
}

// siteTable holds the sites of a delta by group.
type siteTable struct {
	isReplaced []bool  // by stored module
	last       []int32 // by stored group: its last entry, plus one
	entries    []siteEntry
	records    [][]byte
}

// siteEntry is one module's uses in one group.
type siteEntry struct {
	record, start, end int32
	previous           int32 // the group's entry before this one, plus one
}

// packSites returns a record of moduleSites.
func packSites(r renumberer, byGroup map[int]*UseList) []byte {
	p := packer{}
	packList(&p, slices.Sorted(maps.Keys(byGroup)), func(group int) {
		p.number(r.group(group))
		p.number(len(byGroup[group].data))
		p = append(p, byGroup[group].data...)
	})
	return p
}

func (d *delta) loadSites() {
	t := siteTable{isReplaced: make([]bool, d.numberings[moduleSeries].limit), last: make([]int32, d.numberings[groupSeries].limit)}
	if sites := d.patches[moduleSites.Name]; sites != nil {
		total := 0
		for i, text := range sites.all(d.file, moduleSites.Name) {
			d.numberings[moduleSeries].current(sites.rows[i]) // checks its range
			t.isReplaced[sites.rows[i]], t.records = true, append(t.records, decode[[]byte](text))
			u := unpacker(t.records[i])
			total += u.length()
		}
		t.entries = make([]siteEntry, 0, total)
	}
	for i, record := range t.records {
		u := unpacker(record)
		for range u.length() {
			group, size := u.number(), len(u.bytes())
			if group >= len(t.last) {
				corrupt("there is no group %d", group)
			}
			end := len(record) - len(u)
			t.entries = append(t.entries, siteEntry{int32(i), int32(end - size), int32(end), t.last[group]})
			t.last[group] = int32(len(t.entries))
		}
	}
	d.sites = t
}

// currentUses returns the uses of a group. They come from the delta for the modules that were resolved again, and from
// the index file for the others.
func (d *delta) currentUses(storedGroup int, inBase []byte) UseList {
	if d.sitesOnce.Do(d.loadSites); d.sites.last == nil {
		corrupt("the sites of its delta are damaged")
	}
	t, modules := &d.sites, d.numberings[moduleSeries]
	if t.last[storedGroup] == 0 && !d.touches(inBase) {
		return UseList{data: inBase}
	}
	stretches := make([]stretch, 0, 8)
	for s := range stretchesOf(inBase) {
		stored := s.first.Owner.Module
		if s.first.Owner.Module = modules.current(stored); s.first.Owner.Module != Gone && !t.isReplaced[stored] {
			stretches = append(stretches, s)
		}
	}
	for at := t.last[storedGroup]; at != 0; at = t.entries[at-1].previous {
		e := t.entries[at-1]
		for s := range stretchesOf(t.records[e.record][e.start:e.end]) {
			if s.first.Owner.Module = modules.current(d.patches[moduleSites.Name].rows[e.record]); s.first.Owner.Module != Gone {
				stretches = append(stretches, s)
			}
		}
	}
	return join(stretches)
}

// touches reports whether some of the uses are in a module that has moved or been resolved again.
func (d *delta) touches(uses []byte) bool {
	var use Use
	for u, last := unpacker(uses), Gone; len(u) > 0; last = use.Owner.Module {
		u.nextUse(&use)
		if module := use.Owner.Module; module != last && (d.numberings[moduleSeries].current(module) != module || d.sites.isReplaced[module]) {
			return true
		}
	}
	return false
}
