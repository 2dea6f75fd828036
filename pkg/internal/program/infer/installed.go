package infer

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/program/libraries"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// installed is what has been read of the libraries in the project's environment.
//
// A library's module, class or function stays an outside atom, and an instance of its class an object. So no library's code
// becomes a caller or a target. Reading it only tells what those atoms have and give:
//
//	response = self.client.get("/")  # client is a django.test.Client, so this is no get of the project's
type installed struct {
	*libraries.Set
	own   map[string]bool    // the top-level names that are the project's
	bases []*libraries.Class // the cache of baseLibraries
	// These are caches of remember, by a dotted name and a receiver.
	values, members, results flatMap[sharedID]
}

func (r *resolver) openLibraries() {
	if r.program.Environment == nil {
		return
	}
	own := map[string]bool{}
	for _, m := range r.program.Modules {
		if m.IsPackage() && m.Entity == "pkg" {
			own[firstPart(m.Name)] = true
		}
		for i := range m.Edges {
			if m.Edges[i].To != nil {
				own[firstPart(m.Edges[i].Name)] = true
			}
		}
	}
	r.installed.Set, r.installed.own = libraries.Open(r.program.Environment, func(top string) bool { return own[top] }), own
}

// libraryClass returns the installed class that a dotted name surely means, or nil.
func (r *resolver) libraryClass(dotted string) *libraries.Class {
	if found := r.installed.Resolve(dotted); len(found) == 1 && found[0].Kind == libraries.IsClass {
		return found[0].Class
	}
	return nil
}

// isOutsideSubclass reports whether an outside class is base, or is known to derive from it. Both are given by dotted names.
func (r *resolver) isOutsideSubclass(class, base string) bool {
	if class == base {
		return true
	}
	c := r.libraryClass(class)
	return c != nil && (slices.Contains(c.Ancestry().Standard, base) || r.libraryClass(base) != nil && c.DerivesFrom(r.libraryClass(base)))
}

// hasInstalledMetaclass reports whether a library may rework the variables of a class as it is made.
func (r *resolver) hasInstalledMetaclass(c *class) bool {
	return slices.ContainsFunc(c.relatedOutside(), func(base string) bool {
		return isThirdParty(base) && (r.libraryClass(base) == nil || r.libraryClass(base).Ancestry().Metaclass != "")
	})
}

// installedValue returns what a third party's dotted name holds. A variable gives its value, and a definition its own name.
func (r *resolver) installedValue(dotted word) value {
	if r.installed.Set == nil {
		return open
	}
	return r.remember(&r.installed.values, pairKey(dotted, unknownAtom), func() meaning {
		parent, name := pyname.Parent(r.texts[dotted]), r.intern(pyname.Last(r.texts[dotted]))
		found := r.installed.Resolve(r.texts[dotted])
		v := r.valueOfDefinitions(found)
		if found[0].Kind == libraries.Unknown && len(found) == 1 && parent != "" {
			if owner := r.installedValue(r.intern(parent)); r.onlyKind(owner, objectKind) == owner {
				v = r.attribute(owner, name).value
			}
		} else if slices.ContainsFunc(found, func(d libraries.Definition) bool { return d.Kind == libraries.IsVariable }) {
			v = r.union(v, r.stored(name, func(a atom) bool { return a.kind == outsideKind }, false))
		}
		return meaning{value: r.orOpen(v)}
	}).value
}

func (r *resolver) valueOfDefinitions(definitions []libraries.Definition) (v value) {
	for _, d := range definitions {
		switch {
		case d.Kind == libraries.Unknown, d.Name == "":
			v = r.union(v, open)
		case d.Kind != libraries.IsVariable:
			v = r.union(v, r.one(outsideAtom(r.intern(d.Name))))
		case d.Class != nil:
			v = r.union(v, r.asClassVariable(r.readInstalled(d.File, d.Value, unknownAtom), d.Class.Ancestry().Metaclass != ""))
		default:
			v = r.union(v, r.readInstalled(d.File, d.Value, unknownAtom))
		}
	}
	return v
}

// asClassVariable opens a library's object in a class's namespace if it may be a descriptor, or if a metaclass may have replaced it.
func (r *resolver) asClassVariable(v value, hasMetaclass bool) value {
	return r.mapAtoms(v, func(a atom) value {
		if a.kind != objectKind {
			return r.one(a)
		}
		c := r.libraryClass(r.texts[a.outsideName()])
		if c != nil && (c.Ancestry().Gap != "" ||
			hasMetaclass && !slices.ContainsFunc(c.Ancestry().MRO, func(base *libraries.Class) bool { return frameworks.SurvivesMetaclass(base.Name) })) {
			return open
		}
		return r.one(a)
	})
}

// installedMember returns an attribute that a library's class supplies to a receiver, and whether it does.
func (r *resolver) installedMember(c *libraries.Class, name word, receiver atom) (v value, isFound bool) {
	text := r.texts[name]
	definer := c.Definer(text)
	if definer == nil || c.Name == "" || !c.DerivesFrom(definer) {
		return open, definer != nil || slices.ContainsFunc(c.Ancestry().Standard, func(base string) bool { return stdlib.MayDefine(canonicalName(base), text) })
	}
	receiver.flags &^= isSelf
	self := r.atomID(receiver)
	return r.remember(&r.installed.members, pairKey(r.intern(c.Name+"."+text), self), func() meaning {
		return meaning{value: r.computeInstalledMember(c, text, self)}
	}).value, true
}

func (r *resolver) computeInstalledMember(c *libraries.Class, name string, self atomID) value {
	receiver := r.atoms[self]
	var assigned, declared value
	hasClassLevel, isVariable := false, false
	for _, base := range c.Ancestry().MRO {
		if stub := base.Stub(); stub != nil && declared == empty && stub.Members(name) != nil {
			declared = r.readInstalled(stub.File, stub.Members(name)[0].Annotation, self)
		}
		for _, member := range base.Members(name) {
			isClassLevel := member.Flags&facts.OnSelf == 0
			if isClassLevel && hasClassLevel {
				continue
			}
			if declared == empty {
				declared = r.readInstalled(base.File, member.Annotation, self)
			}
			hasClassLevel = hasClassLevel || isClassLevel
			if methods := base.File.Functions(member.Value); isClassLevel && methods != nil {
				assigned = r.union(assigned, r.installedMethod(base, methods, name, self))
				continue
			}
			isVariable = true
			v := r.readInstalled(base.File, member.Value, self)
			if isClassLevel {
				v = r.asClassVariable(v, c.Ancestry().Metaclass != "")
			}
			assigned = r.union(assigned, r.union(v, r.assignedByLibrary(base, name)))
		}
	}
	if known := frameworks.TypeOfMember(c.Definer(name).Name, name); known != "" && declared == empty {
		declared = r.outsideInstance(known, empty, nil)
	}
	if isVariable && (c.SetsByName() || isOfUnknownSubclass(receiver) || c.Ancestry().Gap != "") {
		assigned = r.union(assigned, open)
	}
	if isVariable {
		assigned = r.union(assigned, r.stored(r.intern(name), func(a atom) bool { return a.kind == objectKind || a.kind == receiver.kind }, true))
	}
	return r.orOpen(r.withDeclaredType(assigned, declared))
}

// assignedByLibrary returns what the rest of a class's library may put in an attribute. The receivers are not followed.
func (r *resolver) assignedByLibrary(c *libraries.Class, name string) (v value) {
	assignments, isWhole := c.AssignmentsTo(name)
	if !isWhole {
		return open
	}
	for _, assignment := range assignments {
		v = r.union(v, r.readInstalled(assignment.File, assignment.Value, unknownAtom))
	}
	return v
}

// isOfUnknownSubclass reports whether a receiver may be of any subclass of a library's class. Only an annotation then says what its members hold.
func isOfUnknownSubclass(receiver atom) bool {
	return receiver.kind == objectKind && receiver.flags&exact == 0
}

// installedMethod returns what reading a method or property of a library's class gives.
func (r *resolver) installedMethod(c *libraries.Class, methods []*facts.FunctionDef, name string, self atomID) value {
	var flags facts.Flags
	for _, f := range methods {
		flags |= f.Flags
	}
	method := boundOutsideAtom(r.intern(c.Name+"."+name), self)
	switch {
	case c.Name == "", flags&(facts.Property|facts.Accessor) != 0 && r.atoms[self].kind == classKind:
		return open
	case flags&(facts.Property|facts.Accessor) != 0:
		return r.installedResult(method, arguments{})
	case flags&facts.Wrapped != 0: // its decorator may have made a property of it
		return r.union(open, r.one(method))
	}
	return r.one(method)
}

// installedObjectAttribute returns an attribute of an instance of a library's class.
func (r *resolver) installedObjectAttribute(a atom, c *libraries.Class, name word) meaning {
	v, isFound := r.installedMember(c, name, a)
	found, ancestry := meaning{value: v}, c.Ancestry()
	if ancestry.IsStructural || !isFound && (c.Delegates() || a.flags&exact != 0 && (ancestry.Gap != "" || r.storesTo(name) != nil)) {
		return meaning{open, r.unknownRef(anyMember, name)}
	}
	if a.flags&exact == 0 {
		var list refList
		for _, derived := range r.derivedFromOutside(r.texts[a.outsideName()], name) {
			list.add(r, r.declaredRefs(derived, name), facts.Possibly)
		}
		if found.refs = list.set(r); list != nil {
			found.value = r.union(found.value, open)
		}
	}
	return found
}

// inherited returns an attribute that one of the project's classes gets from a base outside the project.
func (r *resolver) inherited(key lookupKey, self atom) (found meaning) {
	if key.name == r.new {
		return meaning{value: r.builtin("object.__new__")}
	}
	if rows := r.formRow(key); rows != empty {
		return meaning{value: r.union(open, rows)}
	}
	if r.installed.Set == nil || key.name == r.init || r.epoch == hierarchyEpoch {
		return meaning{value: open}
	}
	bases := key.class.outside
	if !key.exact {
		bases = key.class.relatedOutside()
	}
	delegates := false
	for _, base := range bases {
		if c := r.libraryClass(base); c != nil {
			v, isFound := r.installedMember(c, key.name, self)
			if delegates = delegates || c.Delegates(); isFound || c.Ancestry().Gap != "" {
				found.value = r.union(found.value, v)
			}
		} else if stdlib.MayDefine(base, r.texts[key.name]) {
			found.value = r.union(found.value, open)
		}
	}
	if found.value == empty && delegates && r.storesTo(key.name) == nil {
		found.refs = r.unknownRef(anyMember, key.name)
	}
	found.value = r.orOpen(found.value)
	return found
}

// libraryDefines reports whether an installed base gives an attribute to a class or, as here, to some subclass:
//
//	class Helpers:
//	    def login(self): self.client.post("/login")
//	class Tests(Helpers, TestCase): ...
func (r *resolver) libraryDefines(c *class, name word) bool {
	return r.installed.Set != nil && r.epoch != hierarchyEpoch && slices.ContainsFunc(c.relatedOutside(), func(base string) bool {
		return r.libraryClass(base) != nil && r.libraryClass(base).Definer(r.texts[name]) != nil
	})
}

// outsideDefiner returns the installed class from which some bases have a member, or else the first of them.
func (r *resolver) outsideDefiner(bases []string, name word) string {
	for _, base := range bases {
		if c := r.libraryClass(base); c != nil && c.Definer(r.texts[name]) != nil {
			return cmp.Or(c.Definer(r.texts[name]).Name, base)
		}
	}
	return bases[0]
}
