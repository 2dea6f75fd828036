package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// mapper finds the classes and attributes that SQLAlchemy is given by name:
//
//	cows = relationship("Cow", back_populates="barn", order_by="Cow.born")
type mapper struct{ *resolver }

// calleeName returns the last name of what a call runs, as it is written.
func (r *resolver) calleeName(call written) string {
	if call.expr().Op != facts.OpCall {
		return ""
	}
	if _, method := call.method(); method != "" {
		return method
	}
	for _, name := range r.libraryCallees(call) {
		return pyname.Last(name)
	}
	return ""
}

// isMapped reports whether a member is annotated as Mapped[...].
func (r *resolver) isMapped(c *class, name word) bool {
	d := c.member(name)[0]
	if d.Annotation == facts.Nothing {
		return false
	}
	annotation := d.unit.code.Exprs[d.unit.code.Exprs[d.Annotation].A]
	return annotation.Op == facts.OpSubscript && r.has(valueOf(r, d.unit, annotation.A), func(a atom) bool {
		return a.kind == outsideKind && frameworks.IsMappedType(r.texts[a.outsideName()])
	})
}

// mappedNames returns the columns and relationships that a class declares.
func (r *resolver) mappedNames(c *class) (names []word) {
	for _, name := range c.memberNames() {
		d := c.member(name)[0]
		if callee := r.calleeName(written{d.unit, d.assigned()}); frameworks.IsRelationship(callee) || frameworks.IsMappedColumn(callee) || r.isMapped(c, name) {
			names = append(names, name)
		}
	}
	return names
}

// findMappedClasses lists a module's classes with columns or relationships, and those that derive from such a class, by name and by table.
func (r *resolver) findMappedClasses(u *unit) {
	if !r.importsAny(frameworks.MapperPackages...) {
		return
	}
	for c := range u.ownClasses {
		itself := r.one(classAtom(c.id, exact))
		for _, name := range r.mappedNames(c) {
			r.contributeAtoms(r.keyOf(mappedAttributeKey, name), itself)
		}
		if slices.ContainsFunc(c.mro, func(base *class) bool { return r.mappedNames(base) != nil }) {
			r.contributeAtoms(mappedClassKey.of(u.wordHash(c.Word)), itself)
			r.contributeAtoms(mappedTableKey.ofText(r.onlyText(r.classVariable(c, frameworks.MapperTable))), itself)
		}
	}
}

func (r *resolver) findMapperNames(u *unit) {
	if !r.importsAny(frameworks.MapperPackages...) {
		return
	}
	m, declared := mapper{r}, map[written]declaration{}
	for c := range u.ownClasses {
		for _, name := range r.mappedNames(c) {
			d := c.member(name)[0]
			declared[written{d.unit, d.assigned()}] = d
		}
		m.findInTableArguments(c)
	}
	for call := range u.callsWithArguments {
		switch name := r.calleeName(call); {
		case frameworks.IsRelationship(name):
			m.findInRelationship(call.arguments(), declared[call])
		case name == frameworks.MapperForeignKey:
			m.findColumn(call.arguments().written(0, ""))
		case name == frameworks.MapperFilter:
			m.findFiltered(call)
		}
	}
}

// findInRelationship handles the arguments of one relationship. d is its declaration, if the body of a class has one.
func (m mapper) findInRelationship(given arguments, d declaration) {
	first := given.written(0, frameworks.MapperTargetKeyword)
	targets := m.findInCode(first)
	if _, isText := first.text(); !isText && !first.isMissing() {
		targets = m.rowsOfClasses(m.union(m.onlyKind(first.value(m.resolver), classKind), m.callResult(m.onlyKind(first.value(m.resolver), functionKind), arguments{})))
	} else if !isText && d.unit != nil {
		targets = m.annotatedTargets(d)
	}
	m.sources(given.written(-1, frameworks.MapperPartnerKeyword), func(source written, _ bool) {
		if text, isText := source.text(); isText {
			m.noteAttributes(source.unit, text, m.orOpen(targets))
		}
	})
	// A backref makes an attribute, which the target may declare for the sake of its type.
	made := given.written(-1, frameworks.MapperBackref)
	if m.calleeName(made) == frameworks.MapperBackref {
		made = made.arguments().written(0, "")
	}
	if text, isText := made.text(); isText {
		m.noteMember(made.unit, text, m.orOpen(targets))
	}
	for _, keyword := range frameworks.MapperCodeKeywords {
		m.findInCode(given.written(-1, keyword))
	}
}

// annotatedTargets returns the objects that an annotation such as Mapped[list["Cow"]] gives a relationship.
func (m mapper) annotatedTargets(d declaration) value {
	return m.mapAtoms(valueOf(m.resolver, d.unit, d.Annotation), func(a atom) value {
		if a.kind == objectKind {
			return m.orOpen(a.items())
		}
		return m.one(a)
	})
}

// findInCode notes each mapped class in a string of code, and the attribute after it. It returns an instance of the last one.
func (m mapper) findInCode(w written) (last value) {
	m.sources(w, func(source written, _ bool) {
		if e := source.expr(); e.Op == facts.OpContainer {
			m.findInCode(source.operand(e.B))
		}
		text, _ := source.text()
		var owners value
		for offset := 0; offset < len(text.Value); {
			rest := text.Value[offset:]
			name := rest[:len(rest)-len(strings.TrimLeftFunc(rest, pyname.IsNameRune))]
			if name == "" {
				if offset++; rest[0] != '.' {
					owners = empty
				}
				continue
			}
			if owners != empty {
				m.note(source.unit, text, offset, name, m.relabeled(m.attribute(owners, m.intern(name)).refs, facts.ByString), facts.NamesInString)
				owners = empty
			} else if owners = m.noteClass(source, offset, name); owners != empty {
				last = owners
			}
			offset += len(name)
		}
	})
	return last
}

// noteClass notes the mapped classes of a name, and returns their instances. Several of one name belong to different registries, so each is only possible.
func (m mapper) noteClass(source written, offset int, name string) (instances value) {
	text, _ := source.text()
	classes := m.contributedClasses(mappedClassKey.ofText(name))
	if near := slices.DeleteFunc(slices.Clone(classes), func(c *class) bool { return c.unit != source.unit }); len(near) == 1 && offset == 0 {
		classes = near
	}
	how := facts.ByString
	if len(classes) > 1 {
		how, instances = facts.Possibly, open
	}
	isPath := source.expr().Op == facts.OpDottedString && offset > 0 && m.symbolsOnly(m.evaluate(source.unit, facts.ID(source.expr().A)).refs) != 0
	for _, c := range classes {
		if !isPath { // a dotted name that starts at a module has its sites already
			m.note(source.unit, text, offset, name, m.ownClassRefs(c, how), facts.NamesInString)
		}
		if len(classes) == 1 {
			instances = m.rowOf(c)
		}
	}
	return instances
}

// findColumn notes the attribute behind "table.column", if the column has its name from that.
func (m mapper) findColumn(w written) {
	text, _ := w.text()
	table, name := pyname.Last(pyname.Parent(text.Value)), m.intern(pyname.Last(text.Value))
	classes, how := m.contributedClasses(mappedTableKey.ofText(table)), facts.ByString
	if table == "" {
		return
	} else if classes == nil {
		classes, how = m.contributedClasses(mappedTableKey.ofText("")), facts.Possibly // an extension may name the table after the class
	}
	for _, c := range classes {
		m.noteColumn(w, c, name, how)
	}
}

// noteColumn notes the attribute of a class that a string ends with, unless its column is given a name of its own.
func (m mapper) noteColumn(w written, c *class, name word, how facts.How) {
	text, _ := w.text()
	if owner := c.definer(name); owner != nil {
		_, given, _ := m.declaredCall(owner.member(name)[0])
		if _, isNamed := given.written(0, frameworks.MapperColumnKeyword).text(); !isNamed {
			m.note(w.unit, text, len(text.Value)-len(m.texts[name]), m.texts[name], m.memberRefs(owner, name, how), facts.NamesInString)
		}
	}
}

// findInTableArguments notes the columns that the constraints and the indexes of a class's table name.
func (m mapper) findInTableArguments(c *class) {
	all := m.classVariable(c, frameworks.MapperTableArguments)
	if all.expr().Op != facts.OpTuple {
		return
	}
	for item := range all.unit.code.Items(facts.ID(all.expr().A)) {
		call := written{all.unit, item}
		skipped, takesColumns := frameworks.FirstColumnArgument(m.calleeName(call))
		if !takesColumns {
			continue
		}
		for keyword, argument := range call.arguments().each {
			if text, isText := argument.text(); isText && keyword == "" && skipped <= 0 {
				m.noteColumn(argument, c, m.intern(text.Value), facts.ByString)
			}
			skipped--
		}
	}
}

// findFiltered takes the keywords of filter_by as possible for every mapped attribute of their names, since a join changes which class they belong to.
func (m mapper) findFiltered(call written) {
	for _, use := range m.placesOf(call) {
		name := call.unit.words[use.Word]
		var list refList
		for _, c := range m.contributedClasses(m.keyOf(mappedAttributeKey, name)) {
			list.add(m.resolver, m.declaredRefs(c, name), facts.Possibly)
		}
		m.note(call.unit, textOfUse(call.unit, use), 0, m.texts[name], list.set(m.resolver), facts.Reads)
	}
}
