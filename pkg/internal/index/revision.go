package index

import (
	"bytes"
	"io"
	"maps"
	"slices"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/workspace"
)

// Revision is an index that is being changed. Its Reader gives the records as they are so far.
//
// Modules, symbols, files and groups are numbered densely, so one new file moves most numbers. To leave the other records
// alone, everything is stored under a number that never changes, and renumbered as it is read. A change has three steps:
//
//  1. Say where things have moved, with the Move methods.
//  2. Replace the records that differ in more than their numbers.
//  3. Write all changes since the index file was written as a delta, or Fold them into a new index file.
//
// A popular group has sites in most modules. So groups are never replaced, and the delta stores sites by module.
// Only one goroutine may use a Revision at a time. Like a Reader, it panics on damage.
type Revision struct{ *Reader }

// Revise starts a change. earlier stays as it is, and must stay open.
func Revise(earlier *Reader) *Revision {
	before := earlier.delta
	if before == nil {
		before = emptyDelta(earlier)
	}
	d := &delta{numberings: before.numberings, symbols: slices.Clone(before.symbols), addedKeys: before.addedKeys, patches: map[string]*patch{}, moved: before.moved}
	for section, p := range before.patches {
		d.patches[section] = &patch{p.rows, p.all(before.file, section)}
	}
	return &Revision{&Reader{base: earlier.base, delta: d}}
}

// move renumbers a series, and drops the records of what is gone.
func (r *Revision) move(s series, was []int32) {
	n := r.delta.numberings[s].then(was)
	r.delta.numberings[s] = n
	for section, p := range r.delta.patches {
		if rules[section].rows != s {
			continue
		}
		kept := new(patch)
		for i, row := range p.rows {
			if n.current(row) != Gone {
				kept.rows, kept.records = append(kept.rows, row), append(kept.records, p.records[i])
			}
		}
		r.delta.patches[section] = kept
	}
	r.delta.noteMoves()
}

// MoveModules takes, for each module, the id that it had before, or Gone. The other Move methods work the same way.
func (r *Revision) MoveModules(was []int32) { r.move(moduleSeries, was) }

// MoveImporters renumbers the records of Importers.
func (r *Revision) MoveImporters(was []int32) { r.move(importerSeries, was) }

// MoveFiles renumbers the snapshot's files.
func (r *Revision) MoveFiles(was []int32) { r.move(fileSeries, was) }

// MoveGroups renumbers the groups, and takes the key of each.
func (r *Revision) MoveGroups(was []int32, keys []uint64) { r.moveKeyed(groupSeries, was, keys) }

// MoveNamesakes is MoveGroups for the positions in NamesakeLists.
func (r *Revision) MoveNamesakes(was []int32, keys []uint64) { r.moveKeyed(listSeries, was, keys) }

func (r *Revision) moveKeyed(s series, was []int32, keys []uint64) {
	r.move(s, was)
	added := slices.Clip(r.delta.addedKeys[s])
	for number, before := range was {
		if before == Gone {
			added = append(added, keys[number])
		}
	}
	r.delta.addedKeys[s] = added
}

// MoveSymbols renumbers the symbols of a module that had countBefore of them, and takes the kind of each.
func (r *Revision) MoveSymbols(module, countBefore int, was []int32, kinds []TargetKind) {
	stored, before := r.delta.numberings[moduleSeries].stored(module), unmoved(countBefore)
	if symbols := r.delta.symbolsOf(stored); symbols != nil {
		before = symbols.numbering
	}
	r.delta.setSymbols(stored, &moduleSymbols{before.then(was), kinds})
	r.delta.noteMoves()
}

// ReplaceSites gives some modules new sites. sitesOf returns a module's uses by group, and is called from several goroutines.
func (r *Revision) ReplaceSites(modules []int, sitesOf func(module int) map[int]*UseList) {
	Replace(r, moduleSites, modules, func(module int) []byte { return packSites(renumberer{r.delta, true}, sitesOf(module)) })
	r.delta.noteMoves()
}

func stored[T any](s *source, position int, record T) []byte {
	if s.needsRenumbering() {
		record = renumbered(s.rule, renumberer{s.delta, true}, position, record)
	}
	return encode(record)
}

// Replace replaces the records at some positions, in a section with one for each module, importer, group or list.
// record is called from several goroutines, and may read the revision.
func Replace[T any](r *Revision, section Section[T], positions []int, record func(position int) T) {
	if len(positions) == 0 {
		return
	}
	s, texts := r.sourceOf(section.Name), make([][]byte, len(positions))
	inBase := r.base.Sections[section.Name].Count
	parallel.Each(len(positions), func(i int) {
		texts[i] = stored(&s, positions[i], record(positions[i]))
		if row := s.rowAt(positions[i]); row < inBase && bytes.Equal(texts[i], r.base.record(section.Name, row)) {
			texts[i] = nil
		}
	})
	byRow := map[int][]byte{}
	if s.patch != nil {
		for i, row := range s.patch.rows {
			byRow[row] = s.patch.records[i]
		}
	}
	for i, position := range positions {
		byRow[s.rowAt(position)] = texts[i]
	}
	next := new(patch)
	for _, row := range slices.Sorted(maps.Keys(byRow)) {
		if byRow[row] != nil {
			next.rows, next.records = append(next.rows, row), append(next.records, byRow[row])
		}
	}
	r.delta.patches[section.Name] = next
}

// ReplaceAll replaces a section that is a plain list. record is called from several goroutines.
func ReplaceAll[T any](r *Revision, section Section[T], count int, record func(position int) T) {
	s, next := r.sourceOf(section.Name), &patch{make([]int, count), make([][]byte, count)}
	parallel.Each(count, func(i int) { next.rows[i], next.records[i] = i, stored(&s, i, record(i)) })
	if count == r.base.count(section.Name) && slices.EqualFunc(next.records, r.base.block(section.Name).all(), bytes.Equal) {
		delete(r.delta.patches, section.Name)
	} else {
		r.delta.patches[section.Name] = next
	}
}

// IsLarge reports whether the changes should be folded, since every refresh copies them and every query merges them.
func (r *Revision) IsLarge() bool {
	const share, least = 20, 64 << 10
	size := len(r.delta.pack())
	for _, p := range r.delta.patches {
		for _, record := range p.records {
			size += len(record) + entrySize
		}
	}
	return int64(size) > max(r.base.size/share, least)
}

// WriteDelta writes all changes since the index file was written.
func (r *Revision) WriteDelta(out io.Writer, header Header, snapshot *workspace.Snapshot) error {
	w := NewWriter(out)
	w.base = r.base.Hash
	w.putEncoded(changes.Name, [][]byte{encode(r.delta.pack())})
	for _, section := range slices.Sorted(maps.Keys(r.delta.patches)) {
		w.putEncoded(section, r.delta.patches[section].records)
	}
	return w.Finish(header, snapshot)
}

// Fold writes a whole index that holds the changes. It checks every record that it copies.
func (r *Revision) Fold(out io.Writer, header Header, snapshot *workspace.Snapshot) (err error) {
	defer Recover(&err)
	w := NewWriter(out)
	// The sections keep their order, which has the modules first.
	sections := slices.SortedFunc(maps.Keys(r.base.Sections), func(a, b string) int {
		return int(r.base.Sections[a].Offset - r.base.Sections[b].Offset)
	})
	for _, section := range sections {
		switch s := r.sourceOf(section); {
		case section == snapshots.Name || section == stamps.Name:
		case section == ContentKeys.Name:
			Put(w, ContentKeys, 2, func(i int) []byte { return PackHashes(r.keysOf(groupSeries + series(i))) })
		case s.needsRenumbering():
			s.load()
			w.put(section, s.count(), func(out *bytes.Buffer, position int) { s.rule.rewrite(out, &s, position) })
		default:
			s.load()
			records := make([][]byte, s.count())
			for position := range records {
				records[position] = s.text(s.rowAt(position))
			}
			w.putEncoded(section, records)
		}
	}
	return w.Finish(header, snapshot)
}
