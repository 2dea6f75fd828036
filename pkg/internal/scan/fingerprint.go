package scan

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/workspace"
)

// fingerprints are hashes of the inputs of the records about modules and imports. An edit to one file can change the records
// of any other, and comparing hashes is much cheaper than encoding them. The hashes include no ids, so renumbering does not change them.
type fingerprints struct {
	identities []uint64 // by record of Importers: the path of a module, or an outside name
	importers  []uint64 // by record of Importers: the places that import it
	modules    []uint64
	keys       uint64
}

func (f *fingerprints) pack() [][]byte {
	return [][]byte{index.PackHashes(f.identities), index.PackHashes(f.importers), index.PackHashes(append(f.modules, f.keys))}
}

func readFingerprints(r *index.Reader) *fingerprints {
	read := func(position int) []uint64 { return index.UnpackHashes(index.Get(r, index.Fingerprints, position)) }
	modules := read(2)
	return &fingerprints{read(0), read(1), modules[:r.Header.Modules], modules[r.Header.Modules]}
}

// digest collects what is to be hashed. Each text and list has its length in front, so that no two run together.
type digest []byte

func (d *digest) number(n int) { *d = binary.LittleEndian.AppendUint64(*d, uint64(n)) }

func (d *digest) hash(h uint64) { *d = binary.LittleEndian.AppendUint64(*d, h) }

func (d *digest) flags(flags ...bool) {
	var set byte
	for _, flag := range flags {
		if set <<= 1; flag {
			set++
		}
	}
	*d = append(*d, set)
}

func (d *digest) texts(texts ...string) {
	data := binary.AppendUvarint(*d, uint64(len(texts)))
	for _, text := range texts {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	*d = data
}

// take returns the hash, and empties the digest.
func (d *digest) take() uint64 {
	sum := xxh3.Hash(*d)
	*d = (*d)[:0]
	return sum
}

func identityOf(m *imports.Module) uint64 { return xxh3.HashString(m.Path) }

func (t *moduleTables) fingerprints() *fingerprints {
	f := &fingerprints{identities: make([]uint64, len(t.importers)), importers: make([]uint64, len(t.importers)), modules: make([]uint64, len(t.modules))}
	var keys digest
	for id, m := range t.modules {
		f.identities[id] = identityOf(m)
		keys.texts(m.Path, m.Name)
		keys.texts(m.Aliases...)
	}
	f.keys = keys.take()
	for id := len(t.modules); id < len(t.importers); id++ {
		f.identities[id] = xxh3.HashStringSeed(t.importers[id].Name, 1)
		f.keys += f.identities[id] // in any order
	}
	parallel.For(len(t.importers), func(d *digest, id int) {
		f.importers[id] = f.ofImporters(d, &t.importers[id])
		if id < len(t.modules) {
			f.addRuntime(d, &t.runtimes[id])
			d.number(t.importers[id].Count)
			f.modules[id] = f.ofModule(d, t.modules[id])
		}
	})
	return f
}

func (f *fingerprints) ofImporters(d *digest, imported *index.Imported) uint64 {
	d.texts(imported.Name)
	for _, sites := range [...][]index.Site{imported.Sites, imported.Possible} {
		d.number(len(sites))
		for _, site := range sites {
			d.hash(f.identities[site.ID])
			d.number(site.Line)
			d.texts(string(site.Kind), site.Via)
			d.flags(site.Package)
		}
	}
	return d.take()
}

func (f *fingerprints) ofModule(d *digest, m *imports.Module) uint64 {
	*d = append(*d, m.Hash[:]...)
	d.texts(m.Name, m.Entity, m.TopPackage())
	d.flags(m.Stub != nil, m.StubOf != nil, m.Exports != nil, m.ExportsOpen)
	d.texts(m.Exports...)
	if m.StubOf != nil {
		d.texts(m.StubOf.Name)
	}
	if m.Hash == (workspace.Hash{}) && m.Facts.Problem != nil { // it could not be read
		d.texts(m.Facts.Problem.Reason)
	}
	for _, point := range m.EntryPoints {
		d.texts(point.Group, point.Name, point.Target, point.File)
		d.number(point.Line)
	}
	for i := range m.Edges {
		edge := &m.Edges[i]
		d.texts(edge.Name, string(edge.Group), string(edge.Kind))
		d.number(edge.Line)
		if d.flags(edge.To != nil, edge.Package, edge.AsScript, edge.Dangling, edge.Unbuilt); edge.To != nil {
			d.hash(f.identities[edge.To.ID])
		}
		d.number(len(edge.Possible))
		for _, candidate := range edge.Possible {
			d.hash(f.identities[candidate.ID])
		}
	}
	return d.take()
}

func (f *fingerprints) addRuntime(d *digest, runtime *index.ModuleRuntime) {
	d.number(runtime.PluginOrder)
	d.texts(runtime.LoadedBy)
	if d.flags(runtime.IsPlugin, runtime.Parent != 0, runtime.Collected != nil, runtime.IsTestFile(), runtime.HasDoctestFiles); runtime.Parent != 0 {
		d.hash(f.identities[runtime.Parent-1])
	}
	d.number(len(runtime.Named))
	for _, id := range runtime.Named {
		d.hash(f.identities[id])
	}
	if c := runtime.Collected; c != nil {
		for _, texts := range [...][]string{c.Classes, c.Functions, c.Fixtures, {c.Root, c.ExampleWords}} {
			d.texts(texts...)
		}
	}
}

// differing marks the positions that are new, or whose hash differs from the one that they had before.
func differing(earlier, hashes []uint64, was []int32) []bool {
	isChanged := make([]bool, len(hashes))
	for position, before := range was {
		isChanged[position] = before == index.Gone || earlier[before] != hashes[position]
	}
	return isChanged
}
