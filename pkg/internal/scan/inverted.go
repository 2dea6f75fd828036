package scan

import (
	"math"
	"slices"
	"unicode/utf8"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/workspace"
)

// The sources that are not modules. In a record, the items are in order of their source.
const (
	otherFiles = -2 // configuration, templates (those in strings too) and Cython
	pages      = math.MaxInt32
)

// invertedTables writes the sections that list, under each module, what other places say about it.
type invertedTables struct {
	*output
	*inferred
	snapshot *workspace.Snapshot
	byPath   map[string]int
	// contributions is by module, and filled for those that were resolved.
	contributions []index.Contribution
	// replaced has the earlier contributions of the modules that were resolved or removed, with the earlier ids.
	replaced []index.Contribution
}

// inverted describes one such section, whose records of type R hold items of type T.
type inverted[R, T any] struct {
	section index.Section[R]
	// found has, by target, what the graph holds.
	found func(target int) []T
	// sourceOf returns a module, otherFiles, pages, or index.Gone if the source was removed.
	sourceOf  func(item T) int
	targetsIn func(*index.Contribution) *[]int
	// isAllSuspect means that any record may have changed. It is set if otherFiles or pages were resolved again, since
	// contributions are stored only for modules.
	isAllSuspect bool
	unpack       func(R) []T
	pack         func([]T) R
}

func itself[T any](items []T) []T { return items }

func writeInverted(o *output, found *inferred, snapshot *workspace.Snapshot) {
	t := &invertedTables{output: o, inferred: found, snapshot: snapshot, byPath: make(map[string]int, len(found.modules))}
	t.contributions = make([]index.Contribution, len(t.modules))
	indirect := make([][]index.Indirect, len(t.modules))
	for id, m := range t.modules {
		t.byPath[asStored(m.Path)] = id
		for _, use := range t.Modules[id].Indirect {
			indirect[use.Origin] = append(indirect[use.Origin], index.Indirect{ID: id, Via: use.Via, Name: use.Name, Line: use.Line})
		}
	}
	for before, id := range o.now {
		if id == index.Gone || t.isResolved[id] {
			t.replaced = append(t.replaced, index.Get(o.earlier, index.Contributions, before))
		}
	}
	inverted[[]byte, index.Use]{
		section: index.ModuleUses, found: func(target int) []index.Use { return slices.Collect(t.Modules[target].Uses.All) },
		sourceOf: func(use index.Use) int { return use.Owner.Module }, targetsIn: func(c *index.Contribution) *[]int { return &c.ModuleUses },
		unpack: func(record []byte) []index.Use { return slices.Collect(index.UnpackGroup(record).Uses) }, pack: packModuleUses,
	}.write(t)
	inverted[[]index.Indirect, index.Indirect]{
		section: index.IndirectUsers, found: func(target int) []index.Indirect { return indirect[target] },
		sourceOf: func(use index.Indirect) int { return use.ID }, targetsIn: func(c *index.Contribution) *[]int { return &c.IndirectUsers },
		unpack: itself[index.Indirect], pack: orNil[index.Indirect],
	}.write(t)
	inverted[[]index.DocLink, index.DocLink]{
		section: index.DocLinks, found: func(target int) []index.DocLink { return t.Modules[target].DocLinks }, isAllSuspect: t.ResolvedPages,
		sourceOf: func(link index.DocLink) int { return t.sourceAt(link.File) }, targetsIn: func(c *index.Contribution) *[]int { return &c.DocLinks },
		unpack: itself[index.DocLink], pack: orNil[index.DocLink],
	}.write(t)
	inverted[[]index.FileUse, index.FileUse]{
		section: index.FileUses, found: func(target int) []index.FileUse { return t.Modules[target].FileUses }, isAllSuspect: t.ResolvedFiles,
		sourceOf: t.sourceOfUse, targetsIn: func(c *index.Contribution) *[]int { return &c.FileUses },
		unpack: itself[index.FileUse], pack: orNil[index.FileUse],
	}.write(t)
	t.writeBrokenDocLinks()
	putChanged(o, index.Contributions, t.isResolved, func(id int) index.Contribution { return t.contributions[id] })
}

func (s inverted[R, T]) write(t *invertedTables) {
	isChanged, found := make([]bool, len(t.modules)), make([][]T, len(t.modules))
	isAllSuspect := s.isAllSuspect || t.isReordered()
	for target := range t.modules {
		found[target] = s.found(target)
		isChanged[target] = isAllSuspect || t.isNew(target) || len(found[target]) > 0
		for _, item := range found[target] {
			if source := s.sourceOf(item); source >= 0 && source != pages {
				if targets := s.targetsIn(&t.contributions[source]); len(*targets) == 0 || (*targets)[len(*targets)-1] != target {
					*targets = append(*targets, target)
				}
			}
		}
	}
	for i := range t.replaced {
		for _, before := range *s.targetsIn(&t.replaced[i]) {
			if target := t.now[before]; target != index.Gone {
				isChanged[target] = true
			}
		}
	}
	putChanged(t.output, s.section, isChanged, func(target int) R {
		var earlier []T
		if !t.isNew(target) {
			earlier = s.unpack(index.Get(t.revision.Reader, s.section, target))
		}
		return s.pack(merged(t, earlier, found[target], s.sourceOf))
	})
}

// merged takes a source's items from found if that source was resolved again or removed, and otherwise from earlier.
func merged[T any](t *invertedTables, earlier, found []T, sourceOf func(T) int) []T {
	items := slices.DeleteFunc(earlier, func(item T) bool { return t.isReplaced(sourceOf(item)) })
	for _, item := range found {
		if t.isReplaced(sourceOf(item)) {
			items = append(items, item)
		}
	}
	if bySource := func(a, b T) int { return sourceOf(a) - sourceOf(b) }; !slices.IsSortedFunc(items, bySource) {
		slices.SortStableFunc(items, bySource)
	}
	return items
}

func (t *invertedTables) isReplaced(source int) bool {
	switch source {
	case otherFiles:
		return t.isWhole() || t.ResolvedFiles
	case pages:
		return t.isWhole() || t.ResolvedPages
	}
	return source == index.Gone || t.isResolved[source]
}

// asStored returns a path as it comes back from JSON.
func asStored(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return string([]rune(path))
}

func (t *invertedTables) sourceAt(path string) int {
	if id, isModule := t.byPath[asStored(path)]; isModule {
		return id
	} else if workspace.IsDoc(path) {
		return pages
	}
	return index.Gone
}

func (t *invertedTables) sourceOfUse(use index.FileUse) int {
	switch {
	case use.Role != facts.Imports:
		return otherFiles
	case use.File == index.Gone:
		return index.Gone
	}
	return t.sourceAt(t.snapshot.Files[use.File].Path)
}

func packModuleUses(uses []index.Use) []byte {
	var list index.UseList
	for _, use := range uses {
		list.Add(use)
	}
	return index.Group{}.Pack(nil, &list)
}

func (t *invertedTables) writeBrokenDocLinks() {
	var earlier []index.BrokenDocLink
	if !t.isWhole() {
		earlier = index.All(t.revision.Reader, index.BrokenDocLinks)
	}
	putAll(t.output, index.BrokenDocLinks, merged(t, earlier, t.BrokenDocLinks, func(link index.BrokenDocLink) int { return t.sourceAt(link.File) }))
}
