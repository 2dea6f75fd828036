package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// noteText notes what one string names.
func (r *resolver) noteText(u *unit, text facts.Text, s search) {
	name := r.intern(text.Value)
	switch s.form {
	case frameworks.Lookup, frameworks.KeysAndItems:
		r.noteLookup(u, text, s.rows, facts.NamesInString)
	case frameworks.OwnMember:
		r.noteMember(u, text, r.rowOf(s.holder))
	case frameworks.Attributes:
		r.noteAttributes(u, text, s.rows)
	case frameworks.Column:
		step := r.lookupStep(s.rows, name)
		switch isField := r.symbolsOnly(step.refs) != 0; {
		case isField || strings.Contains(text.Value, frameworks.LookupSeparator):
			r.noteLookup(u, text, s.rows, facts.NamesInString)
		case s.holder.definer(name) != nil:
			r.noteMember(u, text, r.rowOf(s.holder))
		default:
			r.noteAttributes(u, text, s.rows)
		}
	case frameworks.Listed:
		own := s.holder.definer(name)
		if own != nil && r.isCompanionField(own, name) {
			if r.note(u, text, 0, text.Value, r.memberRefs(own, name, facts.ByString), facts.NamesInString); !r.standsForMember(own, name) {
				return
			}
		}
		if strings.Contains(text.Value, frameworks.LookupSeparator) {
			r.noteLookup(u, text, s.rows, facts.NamesInString)
		} else {
			r.noteAttributes(u, text, s.rows)
		}
	}
}

// noteMember notes a string that is the name of an attribute of some objects.
func (r *resolver) noteMember(u *unit, text facts.Text, objects value) {
	named := r.relabeled(r.symbolsOnly(r.attribute(objects, r.intern(text.Value)).refs), facts.ByString)
	r.note(u, text, 0, text.Value, named, r.roleOfString(named))
}

// roleOfString returns facts.Reflects if a string names a method, which the framework then calls.
func (r *resolver) roleOfString(named refs) facts.Role {
	for target := range r.eachRef(r.symbolsOnly(named)) {
		if _, symbol := r.definition(target); symbol.Type == facts.Method {
			return facts.Reflects
		}
	}
	return facts.NamesInString
}

// noteAttributes notes each part of a string such as "author.name".
func (r *resolver) noteAttributes(u *unit, text facts.Text, objects value) {
	offset := 0
	for part := range strings.SplitSeq(text.Value, ".") {
		name := r.intern(part)
		found := r.attribute(objects, name)
		if named := r.relabeled(found.refs, facts.ByString); r.symbolsOnly(named) != 0 {
			r.note(u, text, offset, part, named, r.roleOfString(named))
		} else if derived := r.derivedRefs(objects, name); derived != 0 {
			r.note(u, text, offset, part, r.bothRefs(named, derived), facts.Reads)
		} else {
			r.note(u, text, offset, part, named, facts.NamesInString)
		}
		objects, offset = found.value, offset+len(part)+1
	}
}

// noteLookup notes each part of a lookup such as "-author__born__year".
func (r *resolver) noteLookup(u *unit, text facts.Text, rows value, role facts.Role) {
	lookup := strings.TrimLeft(text.Value, frameworks.LookupSigns)
	offset := len(text.Value) - len(lookup)
	r.markLooked(u, text)
	for part := range strings.SplitSeq(lookup, frameworks.LookupSeparator) {
		if rows == empty || part == "" {
			return
		}
		name := r.intern(part)
		step, partRole := r.lookupStep(rows, name), role
		if r.modelWord(name).fields == nil && role == facts.NamesInString {
			partRole = facts.Reads // the name is made from another
		}
		r.note(u, text, offset, part, step.refs, partRole)
		rows, offset = step.value, offset+len(part)+len(frameworks.LookupSeparator)
	}
}

// lookupStep returns what one part of a lookup names, and the rows that the next part is looked up in. After a plain field there are none.
func (r *resolver) lookupStep(rows value, name word) (found meaning) {
	fields := r.modelWord(name).fields
	if field, isKey := strings.CutSuffix(r.texts[name], frameworks.KeyAffix.End); isKey {
		fields = slices.Concat(fields, r.relationsNamed(field))
	}
	for a := range r.each(rows) {
		step, isSure := r.fieldStep(a, fields)
		for _, end := range slices.Concat(r.modelWord(name).queryNames, r.modelWord(name).accessors) {
			if may, sure := r.reaches(end, a); may && !isSure {
				step = r.both(step, meaning{r.rowOf(end.source.class), r.farEndRefs(end, sure)})
				if !sure {
					step.value = open
				}
			}
		}
		if !isSure && r.symbolsOnly(step.refs) == 0 {
			step.value = open // it may be an annotation, or a field that a library's base gives
			if a.kind == objectKind && fields != nil {
				step.refs = r.bothRefs(step.refs, r.outside(r.texts[a.outsideName()]+"."+r.texts[name]).refs)
			}
		}
		found = r.both(found, step)
	}
	return found
}

func (r *resolver) relationsNamed(name string) []*modelField {
	return slices.DeleteFunc(slices.Clone(r.modelWord(r.intern(name)).fields), func(f *modelField) bool { return !f.hasKey() })
}

// hasKey reports whether Django keeps the key of a field's target in an attribute of its own.
func (f *modelField) hasKey() bool {
	return f.kind == frameworks.ManyToOne || f.kind == frameworks.OneToOne
}

// fieldStep picks those among some fields that a row has. isSure is set if its own model has one.
func (r *resolver) fieldStep(row atom, fields []*modelField) (found meaning, isSure bool) {
	if row.kind == unknownKind {
		return meaning{refs: r.anyOfFields(fields)}, false
	}
	if row.kind != instanceKind && row.kind != classKind {
		return found, false
	}
	c := r.classes[row.class()]
	var list refList
	for _, f := range fields {
		if c.derivesFrom(f.owner.class) {
			list.add(r, r.declaredRefs(f.owner.class, f.name), facts.ByString)
			found.value, isSure = r.union(found.value, f.target), true
		}
	}
	for _, f := range fields {
		if !isSure && row.flags&exact == 0 && (f.owner.derivesFrom(c) || c.mixinDefines(f.name) && c.mixinUsers()[f.owner.class] != nil) {
			list.add(r, r.declaredRefs(f.owner.class, f.name), facts.Possibly)
		}
	}
	found.refs = list.set(r)
	return found, isSure
}

// anyOfFields returns some fields as possible targets. It has a cache, since a name may belong to hundreds.
func (r *resolver) anyOfFields(fields []*modelField) refs {
	if len(fields) == 0 {
		return 0
	}
	return r.models.anyOf.get(&r.tracker, fieldRange{fields[0], fields[len(fields)-1], len(fields)}, func() refs {
		var list refList
		for _, f := range fields {
			list.add(r, r.declaredRefs(f.owner.class, f.name), facts.Possibly)
		}
		return list.set(r)
	})
}

// fieldRange tells the lists of fields apart that share a name, or a name made from theirs.
type fieldRange struct {
	first, last *modelField
	count       int
}

// farEndRefs returns what the name of a relation's far end refers to: the relation, and the model whose name it is made from.
func (r *resolver) farEndRefs(end farEnd, isSure bool) (found refs) {
	if end.field != nil && isSure {
		found = r.memberRefs(end.field.owner.class, end.field.name, facts.ByValue)
	}
	if end.isDerived && isSure {
		return r.bothRefs(found, r.ownClassRefs(end.source.class, facts.ByString))
	} else if end.isDerived {
		return r.ownClassRefs(end.source.class, facts.Possibly)
	}
	return found
}

// findDerivedNames lists the attributes that Django makes from the names of fields.
func (r *resolver) findDerivedNames() {

	for _, m := range r.models.list {
		for _, name := range m.names {
			f := m.fields[name]
			if f == nil {
				continue
			}
			affixes := frameworks.MethodAffixes
			if f.hasKey() {
				affixes = []frameworks.Affix{frameworks.KeyAffix}
			}
			for _, affix := range affixes {
				made := r.editModelWord(r.intern(affix.Around(r.texts[name])))
				made.derived = append(made.derived, f)
			}
		}
	}

	for _, m := range r.models.list {
		relation := r.onlyText(r.classVariable(r.optionsOf(m.class), frameworks.OrderOption))
		if relation == "" || m.isAbstract {
			continue
		}
		end := farEnd{target: r.orOpen(r.lookupStep(r.rowOf(m.class), r.intern(relation)).value), source: m, isDerived: true}
		for _, affix := range frameworks.OrderAffixes {
			made := r.editModelWord(r.intern(affix.Around(m.lowerName())))
			made.ordered = append(made.ordered, end)
		}
	}
}

// derivedRefs returns the fields and models from whose names an attribute of some objects is made.
func (r *resolver) derivedRefs(objects value, name word) (found refs) {
	fields, ends := r.modelWord(name).derived, slices.Concat(r.modelWord(name).accessors, r.modelWord(name).ordered)
	if fields == nil && len(ends) == 0 {
		return 0
	}
	for a := range r.each(r.orOpen(objects)) {
		if a.kind == superKind {
			a = r.atoms[a.receiver()]
		}
		if a.kind == outsideKind && !looksLikeClass(r.texts[a.outsideName()]) { // as request.user is
			a = r.atoms[unknownAtom]
		}
		step, _ := r.fieldStep(a, fields)
		found = r.bothRefs(found, step.refs)
		for _, end := range ends {
			if may, isSure := r.reaches(end, a); may {
				found = r.bothRefs(found, r.farEndRefs(end, isSure))
			}
		}
	}
	return found
}

// findStrayNames notes the attributes, keywords and definitions with a derived name. It also takes any lookup that no query was seen
// to get as possible for the fields that it spells.
func (r *resolver) findStrayNames(u *unit) {
	isLookup := func(text string) bool {
		return strings.Contains(strings.Trim(text, "_"), frameworks.LookupSeparator) || strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--")
	}
	stray := func(text facts.Text, role facts.Role) {
		if isLookup(text.Value) && !u.names.looked[text] {
			r.noteLookup(u, text, open, role)
		}
	}
	for _, use := range u.code.Uses {
		name, e := u.words[use.Word], u.code.Exprs[use.Expr]
		if e.Op == facts.OpCall && use.Role() == facts.Calls {
			e = u.code.Exprs[e.A]
		}
		known := r.modelWord(name)
		switch isDerived := known.derived != nil || known.accessors != nil || known.ordered != nil; {
		case name == 0:
		case e.Op == facts.OpAttribute && isDerived:
			r.note(u, textOfUse(u, use), 0, r.texts[name], r.derivedRefs(valueOf(r, u, e.A), name), roleOfDerived(use.Role()))
		case e.Op == facts.OpField && isDerived:
			callee := valueOf(r, u, u.code.Exprs[e.A].A)
			r.note(u, textOfUse(u, use), 0, r.texts[name], r.derivedRefs(r.onlyKind(callee, classKind), name), facts.Writes)
		case e.Op == facts.OpFunction && isDerived && use.Role() == facts.Defines && u.functions[e.A].Class >= 0:
			r.note(u, textOfUse(u, use), 0, r.texts[name], r.derivedRefs(r.rowOf(u.classes[u.functions[e.A].Class]), name), facts.Reads)
		case e.Op == facts.OpField, e.Op == facts.OpAttribute && !strings.HasPrefix(r.texts[name], "_"): // row.price__max
			stray(textOfUse(u, use), facts.Reads)
		}
	}
	for id := range u.code.Exprs {
		if text, isText := u.writtenText(facts.ID(id)); isText {
			stray(text, facts.NamesInString)
		}
	}
}

func roleOfDerived(role facts.Role) facts.Role {
	if role == facts.Writes || role == facts.Defines {
		return facts.Writes
	}
	return facts.Reads
}
