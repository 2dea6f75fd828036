package index

import "slices"

// references is a set of the kinds of numbers that a record may hold.
type references uint16

const (
	toModules   references = 1 << moduleSeries
	toImporters references = 1 << importerSeries
	toFiles     references = 1 << fileSeries
	toGroups    references = 1 << groupSeries
	toLists     references = 1 << listSeries
	toPositions references = 1 << seriesCount
	toSites     references = toPositions << 1

	toSymbols = toModules | toPositions
)

// renumberer turns stored numbers into current ones, or the other way round. It never changes a slice that it is given.
type renumberer struct {
	delta   *delta
	isStore bool // from current to stored
}

func (r renumberer) in(n *numbering, number int) int {
	switch {
	case number < 0:
		return number
	case r.isStore:
		return n.stored(number)
	}
	return n.current(number)
}

func (r renumberer) module(id int) int   { return r.in(r.delta.numberings[moduleSeries], id) }
func (r renumberer) importer(id int) int { return r.in(r.delta.numberings[importerSeries], id) }
func (r renumberer) file(number int) int { return r.in(r.delta.numberings[fileSeries], number) }
func (r renumberer) group(number int) int {
	return r.in(r.delta.numberings[groupSeries], number)
}

// list takes the number of a list of namesakes, which is its position plus one.
func (r renumberer) list(number int) int { return r.in(r.delta.numberings[listSeries], number-1) + 1 }

func (r renumberer) modules(ids []int) []int { return mapped(ids, r.module) }

func (r renumberer) sortedModules(ids []int) []int { return sorted(r.modules(ids)) }

// groups leaves out those that are gone, and sorts the others.
func (r renumberer) groups(numbers []int) []int {
	return sorted(slices.DeleteFunc(mapped(numbers, r.group), func(number int) bool { return number == Gone }))
}

// symbolsOf takes the current id of a module.
func (r renumberer) symbolsOf(module int) *moduleSymbols {
	return r.delta.symbolsOf(r.delta.numberings[moduleSeries].stored(module))
}

// position renumbers a symbol of the module with a current id.
func (r renumberer) position(module, position int) int {
	if symbols := r.symbolsOf(module); symbols != nil {
		return r.in(symbols.numbering, position)
	}
	return position
}

// symbol sets Module to Gone if the symbol has been removed.
func (r renumberer) symbol(id SymbolID) SymbolID { return r.target(Target{SymbolID: id}).SymbolID }

func (r renumberer) symbols(ids []SymbolID) []SymbolID { return mapped(ids, r.symbol) }

// target also brings the kind up to date, since a use stays the same when a function becomes a class.
func (r renumberer) target(t Target) Target {
	storedModule := t.Module
	if t.Module = r.module(t.Module); t.Module < 0 || t.Position == ModuleCode {
		return t
	}
	if r.isStore {
		storedModule = t.Module
	}
	if symbols := r.delta.symbolsOf(storedModule); symbols != nil {
		if t.Position = r.in(symbols.numbering, t.Position); t.Position == Gone {
			t.Module = Gone
		} else if !r.isStore {
			t.Kind = symbols.kinds[t.Position]
		}
	}
	return t
}

func (r renumberer) site(site FileSite) FileSite {
	site.File = r.file(site.File)
	return site
}

// mapped returns a new list, which is nil if items is.
func mapped[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = change(items[i])
	}
	return items
}

func sorted[T ~int | ~uint64](items []T) []T {
	slices.Sort(items)
	return items
}
