package index

import (
	"maps"
	"slices"
	"sync"
)

// The sections that only a delta has.
var (
	// changes has one record, with the numberings and the rows that each patch replaces.
	changes = Section[[]byte]{"changes"}
	// moduleSites has the sites of each module that was resolved again. They replace all that the groups have of that module.
	moduleSites = Section[[]byte]{"module_sites"}
)

// delta holds all changes since the index file was written. Its records, like those of that file, use stored numbers.
type delta struct {
	file       *document
	numberings [seriesCount]*numbering
	// symbols is indexed by a module's stored number. An entry is nil unless that module's symbols have changed.
	symbols []*moduleSymbols
	// addedKeys has the keys of the groups and namesake lists that the index file lacks, in order of stored number.
	addedKeys [seriesCount][]uint64
	patches   map[string]*patch
	moved     references

	sitesOnce sync.Once
	sites     siteTable
}

type moduleSymbols struct {
	*numbering
	kinds []TargetKind // by current position
}

// patch replaces some records of a section. In an unnumbered section, it replaces all of them.
type patch struct {
	rows    []int    // sorted
	records [][]byte // nil while they are only in the file
}

func (p *patch) all(file *document, section string) [][]byte {
	if p.records != nil || len(p.rows) == 0 {
		return p.records
	}
	records := file.block(section).all()
	if len(records) != len(p.rows) {
		corrupt("the section %s does not fit its delta", section)
	}
	return records
}

// emptyDelta returns a delta that changes nothing.
func emptyDelta(r *Reader) *delta {
	d := &delta{patches: map[string]*patch{}}
	d.numberings = [seriesCount]*numbering{
		moduleSeries: unmoved(r.Header.Modules), importerSeries: unmoved(Count(r, Importers)), fileSeries: unmoved(len(r.Snapshot.Files)),
		groupSeries: unmoved(Count(r, Groups)), listSeries: unmoved(Count(r, NamesakeLists)),
	}
	return d
}

// noteMoves works out which references need renumbering.
func (d *delta) noteMoves() {
	d.moved = 0
	for s := moduleSeries; s < seriesCount; s++ {
		if !d.numberings[s].isUnmoved() {
			d.moved |= 1 << s
		}
	}
	if d.symbols != nil {
		d.moved |= toPositions
	}
	if d.patches[moduleSites.Name] != nil {
		d.moved |= toSites
	}
}

// symbolsOf returns nil if a module's symbols are as the index file has them.
func (d *delta) symbolsOf(storedModule int) *moduleSymbols {
	if storedModule >= len(d.symbols) {
		return nil
	}
	return d.symbols[storedModule]
}

func (d *delta) setSymbols(storedModule int, symbols *moduleSymbols) {
	if missing := storedModule + 1 - len(d.symbols); missing > 0 {
		d.symbols = append(d.symbols, make([]*moduleSymbols, missing)...)
	}
	d.symbols[storedModule] = symbols
}

// pack returns the record of changes.
func (d *delta) pack() []byte {
	var p packer
	for s := moduleSeries; s < seriesCount; s++ {
		p.numbering(d.numberings[s])
		p.text(string(PackHashes(d.addedKeys[s])))
	}
	packList(&p, slices.Sorted(maps.Keys(d.patches)), func(section string) {
		p.text(section)
		p.ascending(d.patches[section].rows)
	})
	for module, symbols := range d.symbols {
		if symbols != nil {
			p.number(module)
			p.numbering(symbols.numbering)
			p.text(string(symbols.kinds))
		}
	}
	return p
}

func readDelta(file *document) *delta {
	d, u := &delta{file: file, patches: map[string]*patch{}}, unpacker(decode[[]byte](file.record(changes.Name, 0)))
	for s := moduleSeries; s < seriesCount; s++ {
		d.numberings[s], d.addedKeys[s] = u.numbering(), UnpackHashes(u.bytes())
	}
	for range u.length() {
		section := u.text()
		d.patches[section] = &patch{rows: u.ascending()}
	}
	for len(u) > 0 {
		module, symbols := u.number(), &moduleSymbols{u.numbering(), []TargetKind(u.text())}
		if module >= d.numberings[moduleSeries].limit || len(symbols.kinds) != symbols.count {
			corrupt("a numbering is damaged")
		}
		d.setSymbols(module, symbols)
	}
	d.noteMoves()
	return d
}
