package infer

import (
	"slices"

	"codemap/pkg/internal/python/frameworks"
)

// modelWrite is one kind of write to some models.
type modelWrite struct {
	kind   *frameworks.ModelWrite
	models value
}

// addModelWrites leads from the lines that save or delete a known model to the receivers of the signals that this sends.
func (s *signalFinder) addModelWrites(u *unit) {
	for i := range frameworks.ModelWrites {
		kind := &frameworks.ModelWrites[i]

		for call := range u.callsNamed(kind.Methods...) {
			object, _ := call.method()
			if kind.OnRelation {
				s.addRelationWrite(call, kind, object)
			} else if models := s.writtenModels(kind, s.valueAt(object)); models != empty {
				s.addFrameworkCall(call.site, s.receiversOfWrite(modelWrite{kind, models}))
			}
		}
	}
}

func (s *signalFinder) receiversOfWrite(write modelWrite) refs {
	return s.writeReceivers.get(&s.tracker, write, func() (found refs) {
		for _, name := range write.kind.Signals {
			found = s.bothRefs(found, s.receiversOf(signal{name: name}, func(wanted source) match { return s.matchValue(wanted, write.models) }))
		}
		return found
	})
}

// writtenModels returns the classes that a method of an object writes to.
func (s *signalFinder) writtenModels(kind *frameworks.ModelWrite, object value) value {
	return s.mapAtoms(object, func(a atom) value {
		if a.kind == superKind {
			a = s.atoms[a.receiver()]
		}
		switch {
		case kind.OnManager && (s.isManager(a) || s.isQueryset(a)):
			return s.modelsOf(s.rowsOf(a))
		case kind.OnInstance:
			return s.modelsOf(s.one(a))
		}
		return empty
	})
}

// modelsOf returns the classes of the instances of models in a value.
func (s *signalFinder) modelsOf(v value) value {
	return s.mapAtoms(v, func(a atom) value {
		if a.kind != instanceKind || s.models.byClass[s.classes[a.class()]] == nil {
			return empty
		}
		return s.one(classAtom(a.class(), a.flags&exact))
	})
}

// addRelationWrite handles post.tags.add(tag) and tag.posts.add(post), which send a signal whose sender is Post.tags.through.
func (s *signalFinder) addRelationWrite(call placedCall, kind *frameworks.ModelWrite, relation source) {
	written := s.manyToMany(relation)
	if written == nil {
		return
	}
	matches := func(wanted source) (found match) {
		if wanted.isAbsent() {
			return sureMatch
		}
		for _, made := range s.sourcesOf(wanted) {
			field, name := made.method()
			switch asked := s.manyToMany(field); {
			case name != frameworks.ThroughModel || asked == nil:
				found = max(found, mayMatch)
			case slices.ContainsFunc(asked, func(f *modelField) bool { return slices.Contains(written, f) }):
				return sureMatch
			}
		}
		return found
	}
	for _, name := range kind.Signals {
		s.addFrameworkCall(call.site, s.receiversOf(signal{name: name}, matches))
	}
}

// manyToMany returns the many-to-many fields that an attribute of a model or of its instance stands for, from either end.
func (s *signalFinder) manyToMany(attribute source) (fields []*modelField) {
	holder, text := attribute.method()
	if text == "" || attribute.isCall() {
		return nil
	}
	name := s.intern(text)
	for a := range s.each(s.valueAt(holder)) {
		if a.kind != instanceKind && a.kind != classKind {
			continue
		}
		c := s.classes[a.class()]
		for _, field := range s.modelWord(name).fields {
			if c.derivesFrom(field.owner.class) {
				fields = append(fields, field)
			}
		}
		for _, end := range s.modelWord(name).accessors {
			if end.field != nil && s.has(end.target, func(t atom) bool { return t.kind == instanceKind && c.derivesFrom(s.classes[t.class()]) }) {
				fields = append(fields, end.field)
			}
		}
	}
	if fields = slices.DeleteFunc(fields, func(f *modelField) bool { return f.kind != frameworks.ManyToMany }); len(fields) == 0 {
		return nil
	}
	return fields
}
