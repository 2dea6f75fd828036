package infer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// fileResolver resolves the names in configuration, templates and Cython files.
type fileResolver struct {
	*emitter
	file  string // the one that is being resolved
	named map[nameKey][]index.FileSite
}

type registration struct {
	facts.TemplateName
	unit *unit
}

// nameKey is a name that can only be matched by its spelling, and the way that it is written.
type nameKey struct {
	name string
	kind fileref.Kind
}

func (e *emitter) resolveFiles() {
	r := &fileResolver{emitter: e, named: map[nameKey][]index.FileSite{}}
	e.read(filesKey.only()) // a file may name any module, by its name or its path
	for i := range e.program.OtherFiles {
		r.resolveFile(&e.program.OtherFiles[i])
	}
	r.addEntryPoints()
	r.addHooks()

	r.listNames()
}

func (r *fileResolver) resolveFile(file *imports.OtherFile) {
	var loaded []*unit
	r.file = file.Path
	for _, placed := range file.Refs {
		ref := placed.Ref
		site := index.FileSite{File: r.program.FileNumber(file.Path), Line: placed.Line, Column: placed.Column, Role: roleOf(ref.Kind)}
		switch ref.Kind {
		case fileref.Dotted, fileref.Module, fileref.Inline:
			r.addDotted(file.Path, ref, site)
		case fileref.Script:
			scripts := r.program.ScriptsIn(file.Path, ref.Text)
			for _, m := range scripts {
				r.addUse(r.units[m.ID].codeID(), index.FileUse{FileSite: site, Possible: len(scripts) > 1})
			}
		case fileref.Library:
			libraries := r.tagLibraries(ref.Text)
			for _, u := range libraries {
				r.addUse(u.codeID(), index.FileUse{FileSite: site, Name: ref.Text, Possible: len(libraries) > 1})
			}
			loaded = append(loaded, libraries...)
		case fileref.CythonImport:
			for _, u := range r.unitsNamed(ref.Text) {
				r.addUse(u.codeID(), index.FileUse{FileSite: site, Name: ref.Text, Possible: true})
			}
		case fileref.InModule:
			r.addByModuleName(ref, site)
		case fileref.RouteName:
			r.addRouteName(ref.Text, site)
		case fileref.Endpoint:
			if ref.MayBeData {
				r.addLooseEndpoint(ref.Text, site)
			} else if !r.addRouteName(ref.Text, site) { // its route may be declared in a way that was not followed
				key := nameKey{lastRouteName(ref.Text), fileref.Callee}
				site.Column += len(ref.Text) - len(key.name)
				r.named[key] = append(r.named[key], site)
			}
		case fileref.Tag, fileref.Filter, fileref.Callee:
			if !r.addRegistered(ref, site, loaded) { // it may be registered in a way that was not followed
				key := nameKey{ref.Text, fileref.Callee}
				r.named[key] = append(r.named[key], site)
			}
		case fileref.Variable:
			r.addRegistered(ref, site, loaded)
			fallthrough
		case fileref.Attribute, fileref.CythonName, fileref.CythonMember:
			key := nameKey{ref.Text, ref.Kind}
			r.named[key] = append(r.named[key], site)
		}
	}
}

func roleOf(kind fileref.Kind) facts.Role {
	switch {
	case kind >= fileref.CythonName:
		return facts.InCython
	case kind >= fileref.Attribute:
		return facts.InTemplate
	}
	return facts.Configures
}

func (r *resolver) addUse(target index.SymbolID, use index.FileUse) {
	use.Position = target.Position
	r.graph.Modules[target.Module].FileUses = append(r.graph.Modules[target.Module].FileUses, use)
}

// addDotted adds a use for each part of a name such as shop.cart.Cart or shop.cli:main, if the whole name resolves.
func (r *fileResolver) addDotted(file string, ref fileref.Ref, site index.FileSite) {
	dotted, attribute, hasAttribute := strings.Cut(ref.Text, ":")
	m, size := r.program.ModuleIn(file, dotted)
	if m == nil {
		if ref.Kind == fileref.Dotted && !ref.MayBeData {
			r.addByModuleName(ref, site)
		}
		return
	}
	parts := strings.Split(strings.Replace(ref.Text, ":", ".", 1), ".")
	found := r.follow(meaning{value: r.moduleValue(m.Place())}, parts[size:])
	// The first part after the module must exist. Otherwise the word is a file name, a host or a key, such as shop.json.
	if len(parts) > size && (len(found.steps) == 1 || found.steps[1].refs == 0 || r.definitionsOf(found.steps[1].refs) == nil && r.outsideNames(found.steps[1].refs) == nil) &&
		(!hasAttribute || size == 1 || attribute == "") {
		return
	}
	if main := m.Place().Child("__main__").Module(); ref.Kind == fileref.Module && len(parts) == size && main != nil {
		r.addUse(r.units[main.ID].codeID(), index.FileUse{FileSite: site})
	}
	site.Column += len(strings.Join(parts[:size], ".")) - len(parts[size-1])
	r.addUse(r.units[m.ID].codeID(), index.FileUse{FileSite: site, Name: parts[size-1], Possible: ref.MayBeData, Leading: len(parts) > size})
	for i, step := range found.steps[1:] {
		site.Column += len(parts[size+i-1]) + 1
		for _, target := range r.idsOf(step.refs) {
			r.addUse(target, index.FileUse{FileSite: site, Name: parts[size+i], Possible: ref.MayBeData, Leading: size+i+1 < len(parts)})
		}
	}
}

// addByModuleName adds the possible uses of a name that starts at a module's last name, such as cart.total or cart.py:main.
func (r *fileResolver) addByModuleName(ref fileref.Ref, site index.FileSite) {
	module := ref.Text[:strings.IndexAny(ref.Text, ".:")]
	if len(r.unitsNamed(module)) == 0 || stdlib.Has(module) {
		return
	}
	rest := strings.TrimLeft(strings.TrimPrefix(ref.Text[len(module):], ".py:"), ".:")
	name, _, _ := strings.Cut(strings.Replace(rest, ":", ".", 1), ".")
	site.Column += len(ref.Text) - len(rest)
	for _, u := range r.unitsNamed(module) {
		for _, target := range r.namedIn(u, name) {
			r.addUse(target, index.FileUse{FileSite: site, Name: name, Possible: true})
			r.addUse(u.codeID(), index.FileUse{FileSite: index.FileSite{File: site.File, Line: site.Line, Column: site.Column - len(ref.Text) + len(rest), Role: site.Role}, Name: module, Leading: true, Possible: true})
		}
	}
}

// addEntryPoints adds the entry points that were not found as dotted names, such as those in setup.py.
func (r *fileResolver) addEntryPoints() {
	for _, u := range r.units {
		for _, point := range u.EntryPoints {
			site := index.FileSite{File: r.program.FileNumber(point.File), Line: point.Line, Role: facts.Configures}
			add := func(target index.SymbolID, name string, isLeading bool) {
				if !slices.ContainsFunc(r.graph.Modules[target.Module].FileUses, func(use index.FileUse) bool {
					return use.Role != facts.Imports && use.File == site.File && use.Line == site.Line && use.Position == target.Position
				}) {
					r.addUse(target, index.FileUse{FileSite: site, Name: name, Leading: isLeading})
				}
			}
			_, attributes, _ := strings.Cut(point.Target, ":")
			parts := strings.FieldsFunc(attributes, func(c rune) bool { return c == '.' })
			add(u.codeID(), pyname.Last(u.Name), len(parts) > 0)
			for i, step := range r.follow(meaning{value: r.moduleValue(u.Place())}, parts).steps[1:] {
				for _, target := range r.idsOf(step.refs) {
					add(target, parts[i], i+1 < len(parts))
				}
			}
		}
	}
}

// addLoads adds the lines that load a module by its path, or through a helper that is given its name, as possible importers.
func (r *resolver) addLoads(u *unit) {
	for _, load := range r.graph.Modules[u.ID].Spawns {
		if load.Kind == facts.LoadsFile && load.Target.Module >= 0 {
			site := index.FileSite{File: r.program.FileNumber(u.Path), Line: load.Line, Role: facts.Imports}
			r.addUse(r.units[load.Target.Module].codeID(), index.FileUse{FileSite: site, Possible: true})
		}
	}
}

func (r *resolver) tagLibraries(name string) []*unit {
	return slices.DeleteFunc(slices.Clone(r.unitsNamed(name)), func(u *unit) bool { return !u.IsTagLibrary() })
}

// registrations returns what a tag, filter or global may be. If several modules register its name, the libraries that the template has loaded decide.
func (r *resolver) registrations(ref fileref.Ref, loaded []*unit) []registration {
	var kinds []facts.TemplateNameKind
	switch opening, isEnd := strings.CutPrefix(ref.Text, "end"); {
	case ref.Kind == fileref.Tag && isEnd && r.registeredAs(ref.Text) == nil:
		ref.Text, kinds = opening, []facts.TemplateNameKind{facts.TemplateBlockTag}
	case ref.Kind == fileref.Tag:
		kinds = []facts.TemplateNameKind{facts.TemplateTag, facts.TemplateBlockTag}
	case ref.Kind == fileref.Filter:
		kinds = []facts.TemplateNameKind{facts.TemplateFilter}
	case ref.Kind == fileref.Variable:
		kinds = []facts.TemplateNameKind{facts.TemplateGlobal}
	default:
		kinds = []facts.TemplateNameKind{facts.TemplateGlobal, facts.TemplateFilter}
	}
	candidates := slices.DeleteFunc(slices.Clone(r.registeredAs(ref.Text)), func(c registration) bool { return !slices.Contains(kinds, c.Kind) })
	isLoaded := func(c registration) bool { return slices.Contains(loaded, c.unit) }
	if slices.ContainsFunc(candidates, isLoaded) {
		return slices.DeleteFunc(candidates, func(c registration) bool { return !isLoaded(c) })
	}
	return candidates
}

// mayBeAnother reports whether the name may be a built-in one or another distribution's, as a library's is without a {% load %}.
func (c registration) mayBeAnother(loaded []*unit) bool {
	return c.unit.IsTagLibrary() && !slices.Contains(loaded, c.unit)
}

// addRegistered adds the use of a tag, filter or global.
func (r *fileResolver) addRegistered(ref fileref.Ref, site index.FileSite, loaded []*unit) (isFound bool) {
	candidates := r.registrations(ref, loaded)
	for _, c := range candidates {
		use := index.FileUse{FileSite: site, Possible: len(candidates) > 1 || c.mayBeAnother(loaded)}
		if use.Column += len(ref.Text) - len(c.Name); c.IsDerived { // the name may follow "end"
			use.Name = c.Name
		}
		for _, target := range r.namedIn(c.unit, c.Target) {
			r.addUse(target, use)
		}
	}
	return len(candidates) > 0
}

// listNames lists the names that some symbol has, with the symbols that each may mean.
func (r *fileResolver) listNames() {

	for _, key := range slices.SortedFunc(maps.Keys(r.named), func(a, b nameKey) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind)) }) {
		name := uint32(r.intern(key.name))
		var candidates []Target
		if key.kind == fileref.Callee {
			candidates = r.registrable(word(name))
		} else if key.kind != fileref.CythonName {
			candidates = r.candidates(pseudo{anyMember, name})
		}
		if key.kind == fileref.CythonName || key.kind == fileref.CythonMember {
			candidates = append(candidates, r.candidates(pseudo{anyGlobal, name})...)
		}
		found := index.FileName{Name: key.name, Sites: r.named[key]}
		for _, candidate := range candidates {
			// A bare variable comes from the context, which can be an object's __dict__ and so holds no method.
			_, symbol := r.definition(candidate.Symbol)
			if id := r.idOf(candidate.Symbol); key.kind != fileref.Variable || symbol.Type == facts.Variable {
				found.Targets = append(found.Targets, id)
			}
		}
		if found.Targets != nil {
			r.graph.FileNames = append(r.graph.FileNames, found)
		}
	}
}

// registrable returns the functions of a name, outside classes, that a decorator or other code gets as a value.
func (r *fileResolver) registrable(name word) (targets []Target) {
	asValues := r.bothRefs(r.contributedRefs(r.keyOf(handedOnKey, name)), r.contributedRefs(r.keyOf(readKey, name)))
	for _, id := range r.symbolsNamed(name) {
		if _, symbol := r.definition(id); symbol.Type == facts.Function && (r.holds(asValues, id) || r.symbolFlags[id]&takenByDecorator != 0) {
			targets = append(targets, Target{id, facts.Possibly})
		}
	}
	return targets
}
