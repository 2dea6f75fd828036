package query

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/analysis/flow"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// comparison is the two sides of a change, each with its own index.
type comparison struct {
	before, after *Session
	files         []*changedFile
	// unmapped holds the changed files that are no module on either side.
	unmapped, unaffected []string
}

// changedFile is a Python file in which more than comments and layout differ.
type changedFile struct {
	path                 string
	oldText, newText     *change.Outline
	oldModule, newModule int // -1 where it is absent
	change.Difference
	// changed are the new side's symbols, and removed the old side's.
	changed, removed []index.SymbolID
}

// compare maps both sides of a change to symbols. It indexes a side only if some code or configuration differs.
// earlier may give an index of the old side.
func (s *Session) compare(sides *change.Sides, earlier *Session) (c *comparison, end func(), err error) {
	c = &comparison{before: s, after: s}
	needsIndex := false
	files := make([]*changedFile, len(sides.Paths))
	parallel.Each(len(files), func(i int) { files[i] = s.compareFile(sides, sides.Paths[i]) })
	for i, path := range sides.Paths {
		_, inOld := sides.Old[path]
		_, inNew := sides.New[path]
		switch {
		case files[i] == nil:
			c.unmapped, needsIndex = append(c.unmapped, path), needsIndex || inOld || inNew
		case files[i].Any:
			c.files, needsIndex = append(c.files, files[i]), true
		default:
			c.unaffected = append(c.unaffected, path)
		}
	}
	if !needsIndex {
		return c, func() {}, nil
	}
	endBefore := func() {}
	if c.before = earlier; earlier == nil {
		if c.before, endBefore, err = s.asIf(sides.Old); err != nil {
			return nil, nil, err
		}
	}
	var endAfter func()
	if c.after, endAfter, err = s.asIf(sides.New); err != nil {
		endBefore()
		return nil, nil, err
	}
	return c, func() {
		endBefore()
		endAfter()
	}, nil
}

// compareFile returns nil for a file that is not Python.
func (s *Session) compareFile(sides *change.Sides, path string) *changedFile {
	if !workspace.IsPython(path) {
		return nil
	}
	oldContent, oldErr := s.tree.ReadThrough(sides.Old, path, source.MaxSize, nil)
	newContent, newErr := s.tree.ReadThrough(sides.New, path, source.MaxSize, nil)
	file := &changedFile{path: path, oldText: change.NewOutline(oldContent), newText: change.NewOutline(newContent)}
	file.Difference = change.Compare(file.oldText, file.newText)
	file.Any = file.Any || oldErr != nil || newErr != nil
	return file
}

// mapSymbols finds each file's modules and symbols. Files that are not indexed become unmapped.
func (c *comparison) mapSymbols() {
	c.files = slices.DeleteFunc(c.files, func(file *changedFile) bool {
		file.oldModule, file.newModule = c.before.moduleAt(file.path), c.after.moduleAt(file.path)
		if file.oldModule < 0 && file.newModule < 0 {
			c.unmapped = append(c.unmapped, file.path)
		}
		return file.oldModule < 0 && file.newModule < 0
	})
	slices.Sort(c.unmapped)
	for _, file := range c.files {
		now := c.after.symbolsByName(file.newModule)
		for _, name := range file.Symbols {
			if id, ok := now[name]; ok {
				file.changed = append(file.changed, id)
			}
		}
		// What did not parse has lost its symbols only for now.
		if file.newModule >= 0 && c.after.summary(file.newModule).Status != index.StatusOK {
			file.changed = c.after.within(moduleCode(file.newModule))[1:]
			continue
		}
		for name, id := range c.before.symbolsByName(file.oldModule) {
			if _, stays := now[name]; !stays {
				file.removed = append(file.removed, id)
			}
		}
		slices.SortFunc(file.removed, func(a, b index.SymbolID) int { return a.Position - b.Position })
		file.Code = file.Code || file.newModule < 0 || file.oldModule < 0 ||
			file.LooseImport && !slices.Equal(c.before.loadedBy(file.oldModule), c.after.loadedBy(file.newModule)) || c.closesCycle(file)
	}
}

// symbolsByName returns the symbols of a module, which may be -1.
func (s *Session) symbolsByName(module int) map[string]index.SymbolID {
	ids := map[string]index.SymbolID{}
	if module >= 0 {
		for _, id := range slices.Backward(s.within(moduleCode(module))[1:]) {
			ids[s.qualifiedName(id)] = id
		}
	}
	return ids
}

// loadedBy returns what importing a module loads directly, beyond the standard library.
func (s *Session) loadedBy(module int) (names []string) {
	for _, edge := range index.Get(s.index, index.Imports, module) {
		if edge.Kind == facts.Load && edge.Group != "stdlib" {
			names = append(names, edge.Module)
		}
	}
	return sortedSet(names)
}

// closesCycle reports whether a file now loads a module that loads it in turn. Whether that fails depends on which is imported first.
func (c *comparison) closesCycle(file *changedFile) bool {
	earlier, links := c.before.loadedBy(file.oldModule), c.after.allLinks()
	var queue []int
	for _, edge := range index.Get(c.after.index, index.Imports, file.newModule) {
		if edge.Kind == facts.Load && !edge.Package && c.after.isModule(edge.ID) && !slices.Contains(earlier, edge.Module) {
			queue = append(queue, edge.ID)
		}
	}
	seen := map[int]bool{}
	for ; len(queue) > 0 && !seen[file.newModule]; queue = queue[1:] {
		for _, link := range links[queue[0]] {
			if link.Own()&index.Load != 0 && !seen[link.ID()] {
				seen[link.ID()], queue = true, append(queue, link.ID())
			}
		}
	}
	return seen[file.newModule]
}

// changes returns what tests are selected for on each side.
func (c *comparison) changes(broken []brokenSite) (gone, present flow.Change) {
	for _, file := range c.files {
		gone.Symbols = append(gone.Symbols, file.removed...)
		if file.newModule < 0 {
			gone.Symbols, gone.Scripts = append(gone.Symbols, moduleCode(file.oldModule)), append(gone.Scripts, file.oldModule)
			continue
		}
		present.Symbols = append(present.Symbols, file.changed...)
		c.addRewired(file, &gone, &present)
		if file.MayFail {
			present.Loads = append(present.Loads, file.newModule)
		}
		for _, name := range file.Rebound {
			present.Symbols = append(present.Symbols, c.after.symbolsIn(file.newModule, name)...)
		}
		if file.Code {
			present.Symbols = append(present.Symbols, moduleCode(file.newModule))
		}
		if file.Script {
			present.Scripts = append(present.Scripts, file.newModule)
		}
	}
	for _, site := range broken {
		present.Symbols = append(present.Symbols, site.owner)
	}
	return gone, present
}

// addRewired handles what tests may have reached in a way that the new side no longer has.
func (c *comparison) addRewired(file *changedFile, gone, present *flow.Change) {
	earlier := c.before.symbolsByName(file.oldModule)
	for _, id := range file.changed {
		name := c.after.qualifiedName(id)
		_, sameDecorators := change.CompareHeaders(file.oldText, file.newText, name)
		if old, existed := earlier[name]; existed && (!sameDecorators || c.after.usageOf(id).Kind == index.ClassTarget) {
			gone.Symbols = append(gone.Symbols, old)
		}
	}
	// Without an override, a class may be abstract.
	for _, id := range file.removed {
		name := c.before.qualifiedName(id)
		if class, stays := c.after.symbolNamed(file.newModule, strings.TrimSuffix(name, "."+pyname.Last(name))); stays && c.before.usageOf(id).Above != nil {
			present.Symbols = append(present.Symbols, class)
		}
	}
}

// moves pairs each removed definition with an equal one that another module has gained.
func (c *comparison) moves() (moves []movedSymbol) {
	gained := map[string][]*changedFile{}
	for _, file := range c.files {
		for _, name := range file.Symbols {
			if !strings.Contains(name, ".") && !change.IsSame(file.oldText, file.newText, name) && file.newModule >= 0 {
				gained[name] = append(gained[name], file)
			}
		}
	}
	for _, file := range c.files {
		for _, id := range file.removed {
			name := c.before.qualifiedName(id)
			if at := slices.IndexFunc(gained[name], func(other *changedFile) bool { return change.IsSame(file.oldText, other.newText, name) }); at >= 0 {
				moves = append(moves, movedSymbol{c.before.qname(id), c.after.summary(gained[name][at].newModule).Name + "::" + name})
			}
		}
	}
	return moves
}
