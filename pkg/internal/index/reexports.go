package index

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Reexports has a record for each module. It maps each name that the module gets from elsewhere to the module id and
// position of its definitions.
//
// Names from star imports are not listed, since many modules may each import thousands from the same one. They are found
// through the special keys below. A name listed with no definitions hides the star-imported one. [Reader.Reexported] does the lookup.
var Reexports = Section[map[string][][2]int]{"reexports"}

// The special keys in a module's record of Reexports.
const (
	// TakesFrom lists the modules that it star-imports.
	TakesFrom = "*"
	// GivesMark is the prefix of each name that a star import of it provides.
	GivesMark = "*:"
	// PassesOn lists the modules from which such an import gets every other public name.
	PassesOn = "**"
)

func (r *Reader) reexportsOf(module int) map[string][][2]int {
	record, isRead := r.reexports.Load(module)
	if !isRead {
		record, _ = r.reexports.LoadOrStore(module, Get(r, Reexports, module))
	}
	return record.(map[string][][2]int)
}

// Reexported returns what a name means in a module that gets it from elsewhere, or nil. Symbols come before modules.
func (r *Reader) Reexported(module int, name string) []SymbolID {
	if strings.HasPrefix(name, "*") {
		return nil
	}
	definitions, isListed := r.reexportsOf(module)[name]
	if !isListed {
		definitions = r.starred(r.reexportsOf(module)[TakesFrom], name)
	}
	return fromElsewhere(definitions, module)
}

// starred returns the definitions of a name that star imports of some modules provide. The result is cached, since many
// modules star-import the same ones.
func (r *Reader) starred(sources [][2]int, name string) (definitions [][2]int) {
	if sources == nil {
		return nil
	}
	question, key := fmt.Sprint(sources, name), GivesMark+name
	if known, isKnown := r.starredNames.Load(question); isKnown {
		return known.([][2]int)
	}
	r.walkStars(sources, func(source map[string][][2]int) bool {
		given, isGiven := source[key]
		definitions = append(definitions, given...)
		return !isGiven && !strings.HasPrefix(name, "_")
	})
	r.starredNames.Store(question, definitions)
	return definitions
}

// AllReexported yields, in order, each name for which Reexported finds something.
func (r *Reader) AllReexported(module int) iter.Seq2[string, []SymbolID] {
	found := map[string][]SymbolID{}
	isDoubtful := map[string]bool{} // a module on the way may hide or hold back such a name
	r.walkStars(r.reexportsOf(module)[TakesFrom], func(source map[string][][2]int) bool {
		for key, definitions := range source {
			if name, isGiven := strings.CutPrefix(key, GivesMark); isGiven {
				if _, isRepeated := found[name]; isRepeated || strings.HasPrefix(name, "_") {
					isDoubtful[name] = true
				}
				found[name] = fromElsewhere(definitions, module)
			}
		}
		return true
	})
	for name := range isDoubtful {
		found[name] = r.Reexported(module, name)
	}
	for name := range r.reexportsOf(module) {
		found[name] = r.Reexported(module, name)
	}
	return func(yield func(string, []SymbolID) bool) {
		for _, name := range slices.Sorted(maps.Keys(found)) {
			if found[name] != nil && !yield(name, found[name]) {
				return
			}
		}
	}
}

// fromElsewhere returns some definitions in order, or nil if all are in the given module.
func fromElsewhere(definitions [][2]int, module int) []SymbolID {
	if !slices.ContainsFunc(definitions, func(d [2]int) bool { return d[0] != module }) {
		return nil
	}
	ids := make([]SymbolID, len(definitions))
	for i, d := range definitions {
		ids[i] = SymbolID{d[0], d[1]}
	}
	slices.SortFunc(ids, func(a, b SymbolID) int {
		return cmp.Or(bit(a.Position == ModuleCode)-bit(b.Position == ModuleCode), a.Module-b.Module, a.Position-b.Position)
	})
	return slices.Compact(ids)
}

// walkStars visits the record of each star-imported module once. If visit returns true, it also follows that record's PassesOn.
func (r *Reader) walkStars(sources [][2]int, visit func(source map[string][][2]int) bool) {
	seen := map[int]bool{}
	for queue := slices.Clone(sources); len(queue) > 0; queue = queue[1:] {
		if source := queue[0][0]; !seen[source] {
			if seen[source] = true; visit(r.reexportsOf(source)) {
				queue = append(queue, r.reexportsOf(source)[PassesOn]...)
			}
		}
	}
}
