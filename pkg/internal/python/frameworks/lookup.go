package frameworks

import (
	"strings"
	"sync"

	"codemap/pkg/internal/python/pyname"
)

// lookups merges the frameworks' rows for the questions that a scan asks about every call or word.
type lookups struct {
	calls                            nameTable[*Call]
	clientWords, declaringPackages   nameTable[bool]
	importFunctions, processPackages []string
}

// The lookups are built at first use, since most queries need none.
var (
	merged    lookups
	mergeOnce sync.Once
)

func indexed() *lookups {
	mergeOnce.Do(merge)
	return &merged
}

func merge() {
	for _, f := range All {
		for i := range f.Calls {
			call := &f.Calls[i]
			merged.calls.put(call.Name, call)
			switch top, _, _ := strings.Cut(call.Name, "."); call.Effect {
			case ImportsModule:
				merged.importFunctions = append(merged.importFunctions, pyname.Last(call.Name))
			case DeclaresProject, AttachesLazyNames:
				merged.declaringPackages.put(top, true)
			}
		}
		for _, word := range f.ClientWords {
			merged.clientWords.put(word, true)
		}
		if f.StartsProcesses {
			merged.processPackages = append(merged.processPackages, f.Package)
		}
	}
}

// nameTable is a map for names that are nearly always absent. It rejects most of them without hashing.
type nameTable[T any] struct {
	// lengths has, for each first byte, a bit for the length of each name that starts with it.
	lengths [256]uint32
	rows    map[string]T
}

func lengthBit(name string) uint32 { return 1 << (len(name) % 32) }

func (t *nameTable[T]) put(name string, row T) {
	if t.rows == nil {
		t.rows = map[string]T{}
	}
	t.lengths[name[0]] |= lengthBit(name)
	t.rows[name] = row
}

func (t *nameTable[T]) get(name string) (row T) {
	if name == "" || t.lengths[name[0]]&lengthBit(name) == 0 {
		return row
	}
	return t.rows[name]
}
