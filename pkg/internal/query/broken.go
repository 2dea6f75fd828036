package query

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/workspace"
)

// brokenSite is a line of the new side that the change has broken.
type brokenSite struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	Kind   string `json:"kind"`
	Text   string `json:"text"`

	owner  index.SymbolID // what fails there
	unsure bool
}

// placedDangling is a dangling use with its module.
type placedDangling struct {
	index.Dangling
	module int
}

func (s *Session) allDanglings() (all []placedDangling) {
	for module, danglings := range index.All(s.index, index.Danglings) {
		for _, d := range danglings {
			all = append(all, placedDangling{d, module})
		}
	}
	return all
}

// danglingKeys returns ever looser ways to tell that a dangling use is one that the other side has too.
func (s *Session) danglingKeys(d *placedDangling) [4]string {
	what, text := string(d.Kind)+" "+d.Name+" ", s.code(d.module, d.Line)
	where := s.summary(d.module).Path + " " + s.qualifiedName(index.SymbolID{Module: d.module, Position: d.Owner}) + " "
	return [...]string{what + where + text, what + text, what + where, what + s.summary(d.module).Path + " " + d.Misfit}
}

// newDanglings returns the new side's dangling uses less the old side's.
func (c *comparison) newDanglings(earlier []placedDangling) []placedDangling {
	fresh := c.after.allDanglings()
	earlier = slices.Clone(earlier)
	for looseness := range 4 {
		left := map[string]int{}
		for i := range earlier {
			left[c.before.danglingKeys(&earlier[i])[looseness]]++
		}
		paired := map[string]int{}
		fresh = slices.DeleteFunc(fresh, func(d placedDangling) bool {
			key := c.after.danglingKeys(&d)[looseness]
			if paired[key] == left[key] {
				return false
			}
			paired[key]++
			return true
		})
		earlier = slices.DeleteFunc(earlier, func(d placedDangling) bool {
			key := c.before.danglingKeys(&d)[looseness]
			paired[key]--
			return paired[key] >= 0
		})
	}
	return fresh
}

// breakage decides what is broken. A use that merely cannot be followed is no proof, so most need the old side as a witness.
type breakage struct {
	*comparison
	earlier []placedDangling
	// removedNames holds the last names that some file no longer defines or imports.
	removedNames map[string]bool
	trees        map[int]*syntax.Tree
	sites        []brokenSite
}

// findBroken returns what the change has broken, and what it may have.
func (c *comparison) findBroken() (broken, possibly []brokenSite) {
	if c.before == c.after {
		return nil, nil
	}
	b := breakage{comparison: c, earlier: c.before.allDanglings(), removedNames: map[string]bool{}, trees: map[int]*syntax.Tree{}}
	for _, file := range c.files {
		for _, id := range file.removed {
			b.removedNames[facts.MangledName(c.before.qualifiedName(id))] = true
		}
		for _, name := range file.Unbound {
			b.removedNames[name] = true
		}
	}
	for _, d := range c.newDanglings(b.earlier) {
		b.judge(d)
	}
	for _, file := range c.files {
		b.addSyntaxError(file)
		b.addImportsOfRemoved(file)
		b.addLeftovers(file)
		b.addStubbed(file)
	}
	slices.SortStableFunc(b.sites, func(x, y brokenSite) int { return cmp.Or(cmp.Compare(x.Path, y.Path), x.Line-y.Line) })
	isBroken := map[string]bool{}
	for _, unsure := range []bool{false, true} {
		for _, site := range b.sites {
			place := fmt.Sprint(site.Path, ":", site.Line)
			if site.unsure != unsure || isBroken[place+site.Reason] || unsure && isBroken[place] {
				continue
			}
			if isBroken[place], isBroken[place+site.Reason] = true, true; unsure {
				possibly = append(possibly, site)
			} else {
				broken = append(broken, site)
			}
		}
	}
	return broken, possibly
}

func (b *breakage) add(d placedDangling, reason string) {
	if lines := b.after.source(d.module).lines; lines != nil {
		if b.trees[d.module] == nil {
			b.trees[d.module] = new(syntax.Parser).Parse(lines.Source())
		}
		expected, isFallback := change.Guards(b.trees[d.module], lines, &d.Dangling)
		if d.Unsure = d.Unsure || isFallback; expected {
			return
		}
	}
	owner := CallerOf(index.Use{Owner: index.SymbolID{Module: d.module, Position: d.Owner}, InBody: d.InBody})
	b.sites = append(b.sites, brokenSite{b.after.summary(d.module).Path, d.Line, reason, string(d.Kind), b.after.code(d.module, d.Line), owner, d.Unsure})
}

// holderName names a module, or a symbol in it.
func (s *Session) holderName(id index.SymbolID) string {
	if id.Position == index.ModuleCode {
		return s.summary(id.Module).Name
	}
	return s.qname(id)
}

func (b *breakage) judge(d placedDangling) {
	switch d.Kind {
	case index.MissingModule:
		if len(b.before.findModule(d.Name, false)) > 0 || !b.mayBeGenerated(d.Name) {
			b.addMissingModule(d)
		}
	case index.MissingName:
		// A name may be put among the builtins; then the old side has it dangling too.
		isInjected := slices.ContainsFunc(b.earlier, func(e placedDangling) bool { return e.Kind == d.Kind && e.Name == d.Name })
		if d.Unsure = !b.hadName(d) && (isInjected || !b.removedNames[d.Name] && !b.oldText(d.module, mentioning(d.Name))); !d.Unsure || !isInjected {
			b.add(d, d.Name+" is not defined")
		}
	case index.MisfitCall:
		b.judgeCall(d)
	default:
		holder := b.after.holderName(d.Holder)
		isProven := d.Holder.Position == index.ModuleCode && d.Kind != index.MissingAttribute && !strings.HasPrefix(d.Name, "__") && !b.mayBeGenerated(holder+"."+d.Name)
		if b.removedNames[d.Name] || b.hadName(d) || isProven {
			b.add(d, holder+" has no "+d.Name)
		}
	}
}

// addMissingModule is unsure where the change may provide the module in another way: as a requirement, or in sys.modules.
func (b *breakage) addMissingModule(d placedDangling) {
	paths := slices.Clone(b.unmapped)
	for _, file := range b.files {
		paths = append(paths, file.path)
	}
	for _, file := range paths {
		content, _ := b.after.tree.ReadThrough(b.after.overlay, file, workspace.MaxConfigSize, nil)
		isRequirements := !strings.Contains(d.Name, ".") && (workspace.IsConfig(path.Base(file), false) && !workspace.IsDoc(file) || path.Base(file) == "setup.py")
		for line := range strings.Lines(string(content)) {
			d.Unsure = d.Unsure || (isRequirements || strings.Contains(line, "sys.modules[")) && mentioning(pyname.Last(d.Name))(nil, strings.ReplaceAll(line, "-", "_"))
		}
	}
	b.add(d, "there is no module "+d.Name)
}

func (b *breakage) judgeCall(d placedDangling) {
	callee := b.after.holderName(d.Holder)
	if d.Holder.Position == index.ModuleCode {
		callee = d.Name
	}
	if d.Wrapped || d.Unsure {
		// The call may well work, unless it stood before and only the signature has changed since.
		at := slices.IndexFunc(b.files, func(file *changedFile) bool { return file.newModule == d.Holder.Module })
		if at < 0 {
			return
		}
		text := b.after.code(d.module, d.Line)
		sameSignature, sameDecorators := change.CompareHeaders(b.files[at].oldText, b.files[at].newText, b.after.qualifiedName(d.Holder))
		wasMisread := slices.ContainsFunc(b.earlier, func(e placedDangling) bool { return e.Name == d.Name && e.Misfit != "" && e.Unsure && d.Unsure })
		if sameSignature && sameDecorators || wasMisread || !b.oldText(d.module, func(_ *index.Degraded, line string) bool { return strings.TrimSpace(line) == text }) {
			return
		}
		d.Unsure = d.Unsure || !sameDecorators
	}
	b.add(d, callee+" "+d.Misfit)
}

// hadName reports whether what lacks a name had it on the old side.
func (b *breakage) hadName(d placedDangling) bool {
	module := b.before.moduleAt(b.after.summary(d.Holder.Module).Path)
	if module < 0 {
		return false
	}
	if d.Holder.Position != index.ModuleCode {
		return b.before.symbolsIn(module, b.after.qualifiedName(d.Holder)+"."+d.Name) != nil
	}
	_, isReexported := index.Get(b.before.index, index.Reexports, module)[d.Name]
	submodule := b.before.findModule(b.before.summary(module).Name+"."+d.Name, false)
	return isReexported || b.before.symbolsIn(module, d.Name) != nil || d.Kind != index.MissingName && submodule != nil
}

// oldText reports whether a line of a module passed a test on the old side.
func (b *breakage) oldText(module int, passes lineTest) bool {
	earlier := b.before.moduleAt(b.after.summary(module).Path)
	if earlier < 0 || b.before.source(earlier).lines == nil {
		return false
	}
	lines := b.before.source(earlier).lines
	for number := 1; number <= lines.Count(); number++ {
		if passes(nil, lines.Text(number)) {
			return true
		}
	}
	return false
}

// mayBeGenerated reports whether a module that is not indexed may exist all the same: compiled, ignored by git, or written by a build.
func (b *breakage) mayBeGenerated(dotted string) bool {
	name := pyname.Last(dotted)
	parents := b.after.findModule(strings.TrimSuffix(dotted, "."+name), false)
	if len(parents) != 1 {
		return !strings.HasPrefix(dotted, ".") && strings.Contains(dotted, ".") && b.mayBeGenerated(strings.TrimSuffix(dotted, "."+name))
	}
	parent := b.after.summary(parents[0]).Path
	if !strings.HasPrefix(path.Base(parent), "__init__.") {
		return false
	}
	entries, _ := os.ReadDir(b.after.tree.Abs(path.Dir(parent)))
	return strings.HasPrefix(name, "_") || name == "version" || strings.Contains(name, "_pb2") || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		_, isOverlaid := b.after.overlay[path.Join(path.Dir(parent), entry.Name())]
		return !isOverlaid && (entry.Name() == name || strings.HasPrefix(entry.Name(), name+"."))
	})
}

func (b *breakage) addSyntaxError(file *changedFile) {
	if file.newModule < 0 || file.oldModule >= 0 && b.before.summary(file.oldModule).Status != index.StatusOK {
		return
	}
	// A new file among tests, docs or examples may be broken on purpose.
	if module := b.after.module(file.newModule); module.Status != index.StatusOK {
		isSample := file.oldModule < 0 && module.Entity != "pkg" && b.after.allWirings()[file.newModule].Collected == nil
		b.sites = append(b.sites, brokenSite{
			file.path, module.Line, "it does not parse: " + module.Reason, "syntax", b.after.code(file.newModule, module.Line), moduleCode(file.newModule), isSample,
		})
	}
}

// addImportsOfRemoved handles a module whose name now looks like another distribution's.
func (b *breakage) addImportsOfRemoved(file *changedFile) {
	if file.newModule >= 0 {
		return
	}
	for _, site := range b.before.imported(file.oldModule).Sites {
		importer := b.after.moduleAt(b.before.summary(site.ID).Path)
		if importer < 0 {
			continue
		}
		for _, edge := range index.Get(b.after.index, index.Imports, importer) {
			if edge.Group == "third_party" && slices.Contains(b.before.findModule(edge.Module, false), file.oldModule) {
				d := index.Dangling{Kind: index.MissingModule, Owner: index.ModuleCode, Line: edge.Line, Name: edge.Module}
				b.addMissingModule(placedDangling{d, importer})
			}
		}
	}
}

// addLeftovers handles the uses that led to a removed symbol, still stand, and lead nowhere that is known.
func (b *breakage) addLeftovers(file *changedFile) {
	for _, id := range file.removed {
		name := pyname.Last(b.before.qualifiedName(id))
		var resolved map[[2]int]bool
		for _, site := range b.before.reachesOf(id) {
			module := b.after.moduleAt(b.before.summary(site.Owner.Module).Path)
			if site.Role == facts.Configures {
				b.addEntryPoint(module, name)
			}
			isMember := strings.Contains(b.before.qualifiedName(id), ".")
			if module < 0 || site.name != name || site.target.How >= facts.ByOverride || site.Role == facts.Defines || site.Role == facts.Writes || !isMember && site.Role != facts.Requests {
				continue
			}
			if resolved == nil {
				resolved = b.after.resolvedLines(name)
			}
			if line := b.sameLine(site.Use, module); line > 0 && !resolved[[2]int{module, line}] {
				d := index.Dangling{Kind: index.MissingAttribute, Owner: index.ModuleCode, Line: line, Name: name, Unsure: true}
				if owner, ok := b.after.symbolNamed(module, b.before.qualifiedName(site.Owner)); ok {
					d.Owner, d.InBody = owner.Position, true
				}
				b.add(placedDangling{d, module}, "it used "+b.before.qname(id)+", which is gone")
			}
		}
	}
}

// addStubbed handles the uses of a removed symbol that now lead only to its declaration in a stub.
func (b *breakage) addStubbed(file *changedFile) {
	stub := b.after.moduleAt(file.path + "i")
	if stub < 0 {
		return
	}
	for _, id := range file.removed {
		declared, ok := b.after.symbolNamed(stub, b.before.qualifiedName(id))
		if !ok {
			continue
		}
		for _, site := range b.after.reachesOf(declared) {
			if site.target.How.IsResolved() && site.Role != facts.Defines && !strings.HasSuffix(b.after.summary(site.Owner.Module).Path, ".pyi") {
				d := index.Dangling{Kind: index.MissingAttribute, Owner: site.Owner.Position, InBody: site.InBody, Line: site.Line, Name: site.name, Unsure: true}
				b.add(placedDangling{d, site.Owner.Module}, b.before.qname(id)+" is now only in its stub")
			}
		}
	}
}

func (b *breakage) addEntryPoint(module int, name string) {
	if module < 0 {
		return
	}
	for _, point := range b.after.module(module).EntryPoints {
		if pyname.Last(point.Symbol) == name && b.after.symbolsIn(module, point.Symbol) == nil {
			target := b.after.summary(module).Name + ":" + point.Symbol
			b.sites = append(b.sites, brokenSite{point.File, point.Line, "the entry point " + target + " is gone", "entry-point", point.Name + " = " + target, moduleCode(module), false})
		}
	}
}

// resolvedLines returns the modules and lines where a name leads to some symbol.
func (s *Session) resolvedLines(name string) map[[2]int]bool {
	lines := map[[2]int]bool{}
	for _, hit := range s.matchNames(name, func(qualified string) bool { return hasDottedSuffix(qualified, name) }) {
		for _, site := range s.reachesOf(hit.SymbolID) {
			if site.target.How.IsResolved() {
				lines[[2]int{site.Owner.Module, site.Line}] = true
			}
		}
	}
	return lines
}

// sameLine returns the line of the new side, nearest to a use of the old, that has the same text; 0 if none has.
func (b *breakage) sameLine(use index.Use, module int) (nearest int) {
	lines, text := b.after.source(module).lines, b.before.code(use.Owner.Module, use.Line)
	distance := func(line int) int { return max(line-use.Line, use.Line-line) }
	for line := 1; lines != nil && line <= lines.Count(); line++ {
		if b.after.code(module, line) == text && (nearest == 0 || distance(line) < distance(nearest)) {
			nearest = line
		}
	}
	return nearest
}
