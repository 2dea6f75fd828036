package infer

import (
	"cmp"
	"strings"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// A job gets at what another module defines only through the functions in this file. Each records the key that it reads.
//
// Evaluating another module's expression needs no accessor. The job got that expression by reading a key, and the key's hash
// covers everything that the expression refers to in its file. The same holds for a function's signature and a class's shape.

func (r *resolver) symbolsNamed(name word) []Symbol {
	r.read(r.keyOf(symbolsKey, name))
	return r.byWord[name].symbols
}

func (r *resolver) hasSymbols(name word) bool {
	r.read(r.keyOf(hasSymbolsKey, name))
	return r.byWord[name].symbols != nil
}

// maxAffix is how many letters of a name nameStartKey and nameEndKey are made from.
const maxAffix = 8

// namesMatching returns the names of symbols that fit a pattern.
func (r *resolver) namesMatching(p pattern) (names []word) {
	if len(p.start) >= len(p.end) {
		r.read(nameStartKey.ofText(p.start[:min(len(p.start), maxAffix)]))
	} else {
		r.read(nameEndKey.ofText(p.end[max(len(p.end)-maxAffix, 0):]))
	}
	for _, name := range r.symbolNames {
		if p.matches(r.texts[name]) {
			names = append(names, name)
		}
	}
	return names
}

func (r *resolver) definersOf(name word) []*class {
	r.read(r.keyOf(definersKey, name))
	return r.byWord[name].definers
}

func (r *resolver) hasDefiners(name word) bool {
	r.read(r.keyOf(hasMembersKey, name))
	return r.byWord[name].definers != nil
}

// unusualDefiners returns the classes with a member of this name that may matter to unrelated classes:
// protocols, and classes that are combined with an unknown base.
func (r *resolver) unusualDefiners(name word) (protocols, withUnknownBase []*class) {
	r.read(r.keyOf(unusualKey, name))
	return r.byWord[name].protocols, r.byWord[name].unknownBaseDefiners
}

// storesTo returns the assignments to attributes of a name. If there are more than maxStores,
// the caller must not look at them, since no dependency on them is recorded.
func (r *resolver) storesTo(name word) []store {
	stores := r.byWord[name].stores
	if len(stores) > maxStores {
		r.read(r.keyOf(crowdedKey, name))
		return stores
	}
	return r.allStoresTo(name)
}

func (r *resolver) allStoresTo(name word) []store {
	r.read(r.keyOf(storesKey, name))
	return r.byWord[name].stores
}

func (r *resolver) updatesTo(name word) []update {
	r.read(r.keyOf(updatesKey, name))
	return r.byWord[name].updates
}

func (r *resolver) fixturesNamed(name word) []*function {
	r.read(r.keyOf(fixturesKey, name))
	return r.byWord[name].fixtures
}

func (f *function) returns() facts.ID {
	f.unit.r.read(bodyKey.of(f.identity()))
	return f.Returns
}

func (f *function) yields() facts.ID {
	f.unit.r.read(bodyKey.of(f.identity()))
	return f.Yields
}

// binding returns the expression of a module's global.
func (u *unit) binding(name word) (id facts.ID, ok bool) {
	u.r.read(globalKey.ofBoth(u.identity, u.r.wordHashes[name]))
	id, ok = u.globalTable()[name]
	return id, ok
}

// global is like binding, but returns facts.Nothing for a missing global.
func (u *unit) global(name word) facts.ID {
	id, _ := u.binding(name)
	return id
}

// starImports returns the positions of a module's star imports.
func (u *unit) starImports() []int {
	u.r.read(starImportsKey.of(u.identity))
	return u.stars
}

// starSources returns the modules whose star import gives a module a name.
func (u *unit) starSources(name word) []*imports.Module {
	if u.starImports() == nil {
		return nil
	}
	u.r.read(u.r.keyOf(publicKey, name))
	return u.StarSources(u.r.texts[name])
}

func (u *unit) publicNames() []string {
	u.r.read(publicNamesKey.of(u.identity))
	return u.Public()
}

// readFacts records a dependency on the facts in moduleHash. Call it before using any of them.
func (u *unit) readFacts() { u.r.read(moduleKey.of(u.identity)) }

func (u *unit) hasProblem() bool {
	u.readFacts()
	return u.Facts.Problem != nil
}

// readContent records a dependency on a module's whole text. Call it before using its line numbers, or looping over its code.
func (u *unit) readContent() { u.r.read(contentKey.of(u.identity)) }

// readFiles records a dependency on the files that a dotted name could mean. Call it before looking the name up.
func (r *resolver) readFiles(dotted string) {
	for part := range strings.SplitSeq(dotted, ".") {
		r.read(fileKey.ofText(part))
	}
}

func (r *resolver) locate(from *unit, dotted string) imports.Source {
	r.readFiles(dotted)
	return r.program.Locate(from.Module, dotted)
}

func (r *resolver) mayOffer(dotted string) bool {
	r.readFiles(dotted)
	return r.program.MayOffer(dotted)
}

func (r *resolver) child(parent imports.Place, name string) imports.Place {
	r.readFiles(name)
	return parent.Child(name)
}

// allUnits returns every module, for code that looks only at their paths and names.
func (r *resolver) allUnits() []*unit {
	r.read(filesKey.only())
	return r.units
}

// unitsNamed returns the modules with a last name.
func (r *resolver) unitsNamed(last string) []*unit {
	r.read(fileKey.ofText(last))
	if r.byLastName == nil {
		r.byLastName = make(map[string][]*unit, len(r.units))
		for _, u := range r.units {
			r.byLastName[pyname.Last(u.Name)] = append(r.byLastName[pyname.Last(u.Name)], u)
		}
	}
	return r.byLastName[last]
}

// isOutsideModule reports whether the project imports a dotted name as a module of another distribution.
func (r *resolver) isOutsideModule(dotted string) bool {
	r.read(outsideKey.ofText(dotted))
	return r.outsideModules[dotted]
}

func (c *class) read(kind keyKind, name word) {
	c.unit.r.read(kind.ofBoth(c.identity, c.unit.r.wordHashes[name]))
}

// member returns a class's declarations of a name.
func (c *class) member(name word) []declaration {
	c.read(declarationKey, name)
	return c.slotOf(name).declarations
}

// outline is like member, but the caller may use only the flags and the symbols, so an edit of a value does not affect it.
func (c *class) outline(name word) []declaration {
	c.read(inheritedKey, name)
	return c.slotOf(name).declarations
}

func (c *class) defines(name word) bool {
	c.read(inheritedKey, name)
	return c.has(name)
}

// definer returns the first class in a class's order of bases that has a member, or nil.
func (c *class) definer(name word) *class {
	c.read(inheritedKey, name)
	return firstDefiner(c.mro, name)
}

// inheritedDefiner is like definer, but leaves out the class itself.
func (c *class) inheritedDefiner(name word) *class {
	c.read(inheritedKey, name)
	return firstDefiner(c.mro[1:], name)
}

func (c *class) subclassDefines(name word) bool {
	c.read(overridesKey, name)
	return firstDefiner(c.subclasses, name) != nil
}

func (c *class) mixinDefines(name word) bool {
	c.read(overridesKey, name)
	return firstDefiner(c.mixinsInOrder(), name) != nil
}

func (c *class) memberNames() []word {
	c.unit.r.read(memberNamesKey.of(c.identity))
	return c.names
}

func (c *class) allSubclasses() []*class {
	c.unit.r.read(subclassesKey.of(c.identity))
	return c.subclasses
}

func (c *class) madeClasses() []*class {
	c.unit.r.read(madeKey.of(c.identity))
	return c.made
}

func (c *class) baseExpressions() func(func(facts.ID) bool) {
	c.unit.r.read(basesKey.of(c.identity))
	return c.unit.code.Items(c.Bases)
}

// modelWord returns the fields and relations that have or make a name.
func (r *resolver) modelWord(name word) *modelWord {
	if r.models.byWord == nil {
		return &r.models.unusedWord
	}
	r.read(r.keyOf(modelWordKey, name))
	return cmp.Or(r.models.byWord[name], &r.models.unusedWord)
}

func (r *resolver) servedBy(c *class) served {
	r.read(servedKey.of(c.identity))
	return r.models.served[c]
}

func (r *resolver) isApp(label string) bool {
	r.read(labelKey.ofText(label))
	return r.models.apps[label]
}

func (r *resolver) userRows() value {
	r.read(appsKey.only())
	return r.models.userRows
}

// settingBinders returns the settings modules that bind a name.
func (r *resolver) settingBinders(name word) []*unit {
	if r.dispatch.settings.object == empty {
		return nil
	}
	r.read(r.keyOf(settingKey, name))
	return r.dispatch.settings.binders[name]
}
