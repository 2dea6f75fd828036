package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// modelWrite is one kind of write to some models.
type modelWrite struct {
	kind   *frameworks.ModelWrite
	models value
}

// addModelWrites leads from the lines that save or delete a known model to the receivers of the signals that this sends.
func (s *signalFinder) addModelWrites() {
	for i := range frameworks.ModelWrites {
		kind := &frameworks.ModelWrites[i]
		if !slices.ContainsFunc(kind.Signals, func(name string) bool { return s.receivers[signal{name: name}] != nil }) {
			continue
		}
		for call := range s.callsNamed(kind.Methods...) {
			object, _ := call.method()
			if kind.OnRelation {
				s.addRelationWrite(call, kind, object)
			} else if models := s.writtenModels(call.source, kind, object); models != empty {
				s.addFrameworkCall(call.site, s.receiversOfWrite(modelWrite{kind, models}))
			}
		}
	}
}

func (s *signalFinder) receiversOfWrite(write modelWrite) refs {
	found, isKnown := s.byModel[write]
	if !isKnown {
		for _, name := range write.kind.Signals {
			found = s.bothRefs(found, s.receiversOf(signal{name: name}, func(wanted source) match { return s.matchValue(wanted, write.models) }))
		}
		s.byModel[write] = found
	}
	return found
}

// writtenModels returns the classes that a call of a method on an object writes to.
func (s *signalFinder) writtenModels(call source, kind *frameworks.ModelWrite, object source) (models value) {
	if kind.OnInstance {
		models = s.modelsAmong(s.valueAt(object), instanceKind)
	}
	if kind.OnManager && models == empty {
		models = s.union(s.modelsAmong(s.valueAt(call), instanceKind), s.modelsAmong(s.iterate(s.valueAt(object)), instanceKind))
	}
	if kind.OnManager && models == empty {
		models = s.managedModels(object)
	}
	return models
}

// managedModels returns the Order of Order.objects.filter(paid=False).
func (s *signalFinder) managedModels(queryset source) value {
	for {
		object, name := queryset.method()
		switch {
		case name == "":
			return empty
		case !queryset.isCall() && frameworks.IsManagerName(name):
			return s.modelsAmong(s.valueAt(object), classKind)
		case !queryset.isCall():
			return empty
		}
		queryset = object
	}
}

// modelsAmong returns the classes of the models among a value's classes or instances.
func (s *signalFinder) modelsAmong(v value, wanted kind) value {
	return s.mapAtoms(v, func(a atom) value {
		if a.kind == superKind && wanted == instanceKind {
			a = s.atoms[a.receiver()]
		}
		if a.kind != wanted || !s.extendsAny(s.classes[a.class()], frameworks.SignallingModels) {
			return empty
		}
		return s.one(classAtom(a.class(), a.flags&exact))
	})
}

// addRelationWrite handles post.tags.add(tag), which sends a signal whose sender is Post.tags.through.
func (s *signalFinder) addRelationWrite(call placedCall, kind *frameworks.ModelWrite, relation source) {
	instance, field := relation.method()
	if field == "" || relation.isCall() || s.modelsAmong(s.valueAt(instance), instanceKind) == empty {
		return
	}
	written := s.symbolsOnly(s.evaluate(relation.unit, relation.id).refs)
	matches := func(wanted source) match {
		through, name := wanted.method()
		if name != frameworks.ThroughModel {
			return mayMatch // not every such attribute is a many-to-many relation
		}
		switch asked := s.symbolsOnly(s.evaluate(through.unit, through.id).refs); {
		case asked != 0 && s.relabeled(asked, facts.ByName) == s.relabeled(written, facts.ByName):
			return sureMatch
		case asked != 0 && written != 0:
			return noMatch
		}
		return mayMatch // the relation may be used from its other end
	}
	for _, name := range kind.Signals {
		s.addFrameworkCall(call.site, s.receiversOf(signal{name: name}, matches))
	}
}
