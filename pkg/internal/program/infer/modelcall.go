package infer

import (
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// callsWithArguments yields each call of a unit that has arguments.
func (u *unit) callsWithArguments(yield func(written) bool) {
	for id, e := range u.code.Exprs {
		if e.Op == facts.OpCall && facts.ID(e.B) != facts.Nothing && !yield(written{u, facts.ID(id)}) {
			return
		}
	}
}

// method returns the receiver and the name of the method that a call runs. The name is "" if the callee is no attribute.
func (w written) method() (receiver written, name string) {
	if callee := w.operand(w.expr().A).expr(); callee.Op == facts.OpAttribute {
		return w.operand(callee.A), w.unit.code.Words[callee.B]
	}
	return receiver, ""
}

// libraryCallees returns the dotted names of the library's functions and classes that a call may run.
func (r *resolver) libraryCallees(call written) (names []string) {
	for a := range r.each(call.operand(call.expr().A).value(r)) {
		if a.kind == outsideKind {
			names = append(names, r.texts[a.outsideName()])
		}
	}
	return names
}

// findInCalls notes the names that the calls of a unit give to the ORM.
func (r *resolver) findInCalls(u *unit) {
	for call := range u.callsWithArguments {
		receiver, method := call.method()
		if naming := frameworks.QueryNaming(method); naming != nil {
			r.findOn(call, naming, r.queriedRows(receiver.value(r)))
		} else if naming := frameworks.RowNaming(method); naming != nil {
			r.findOn(call, naming, r.modelRows(receiver.value(r)))
		} else if naming := frameworks.OptionsNaming(method); naming != nil {
			rows := open
			if e := receiver.expr(); e.Op == facts.OpAttribute && u.code.Words[e.B] == frameworks.OptionsAttribute {
				rows = r.modelRows(receiver.operand(e.A).value(r))
			}
			r.findOn(call, naming, rows)
		} else if method == frameworks.ModelGetter {
			r.findInModelGetter(call.arguments())
		}
		for _, name := range r.libraryCallees(call) {
			if naming := frameworks.FunctionNaming(name); naming != nil {
				first := call.arguments().written(0, frameworks.ModelOption).value(r)
				r.findOn(call, naming, r.union(r.modelRows(first), r.queriedRows(first)))
			} else if operation, ok := frameworks.OperationNamed(name); ok {
				r.findInOperation(call.arguments(), operation)
			} else if kind, _ := frameworks.FieldOf(name); kind.IsRelation() && frameworks.IsMigration(u.Path) {
				r.findLabel(call.arguments().written(0, frameworks.TargetKeyword), nil)
			}
		}
	}
}

func (r *resolver) findOn(call written, naming *frameworks.NamingCall, rows value) {
	if rows != empty {
		r.findInCall(call, naming, search{rows: rows})
	}
}

// queriedRows returns the rows of the managers and querysets that a receiver may be.
func (r *resolver) queriedRows(receiver value) value {
	return r.mapAtoms(r.orOpen(receiver), func(a atom) value {
		if a.kind == superKind {
			a = r.atoms[a.receiver()]
		}
		if r.isManager(a) || r.isQueryset(a) {
			return r.rowsOf(a)
		}
		return r.openIfForeign(a)
	})
}

// modelRows returns the instances of the models that a value may be, or be an instance of.
func (r *resolver) modelRows(v value) value {
	return r.mapAtoms(r.orOpen(v), func(a atom) value {
		if a.kind == superKind {
			a = r.atoms[a.receiver()]
		}
		switch {
		case (a.kind == instanceKind || a.kind == classKind) && r.models.byClass[r.classes[a.class()]] != nil:
			return r.rowOf(r.classes[a.class()])
		case (a.kind == outsideKind || a.kind == objectKind) && looksLikeClass(r.texts[a.outsideName()]) && frameworks.MayBeLibraryModel(r.texts[a.outsideName()]):
			return r.one(objectAtom(a.outsideName(), 0, empty, empty))
		}
		return r.openIfForeign(a)
	})
}

// openIfForeign returns open for an atom that may belong to the ORM though it is not known to, and otherwise empty.
func (r *resolver) openIfForeign(a atom) value {
	switch a.kind {
	case unknownKind:
		return open
	case outsideKind, objectKind:
		if name := r.texts[a.outsideName()]; isThirdParty(name) || isStructural(name) {
			return open
		}
	case instanceKind: // a mixin
		if c := r.classes[a.class()]; a.flags&exact == 0 && r.models.roles[c] == frameworks.NoRole && (c.outside == nil && c.multiBaseSubclasses != nil || c.unknownBase) {
			return open
		}
	}
	return empty
}

// findStrayExpressions handles each call such as Q(...) that no query was seen to get. Its model may be any.
func (r *resolver) findStrayExpressions(u *unit) {
	if !r.hasORM() {
		return
	}
	reachedByOthers := r.contributed(reachedKey.of(u.identity))
	for call := range u.callsWithArguments {
		if !u.names.reached[call.id] && (reachedByOthers == nil || !slices.Contains(reachedByOthers, strconv.Itoa(int(call.id)))) {
			for _, name := range r.libraryCallees(call) {
				if frameworks.ExpressionNaming(name) != nil {
					r.findInExpression(call, search{rows: open})
				}
			}
		}
	}
}

// findInModel notes the names in a model's options, and in the arguments of its fields.
func (r *resolver) findInModel(m *model) {
	own := search{rows: r.rowOf(m.class), holder: m.class}
	r.findInOptions(r.optionsOf(m.class), frameworks.ModelOptions, own)
	r.findInOptions(m.class, frameworks.ModelVariables, own)
	for _, name := range m.names {
		f := m.fields[name]
		if r.modelWord(name).fields == nil || f == nil {
			continue
		}
		if !f.kind.IsRelation() {
			r.findInArguments(f.given, &frameworks.OwnFieldNaming, own)
			r.findImpliedFields(f)
			continue
		}
		through := f.given.written(-1, frameworks.ThroughKeyword)
		r.findLabel(f.given.written(0, frameworks.TargetKeyword), m)
		r.findLabel(through, m)
		r.findNames(f.given.written(-1, frameworks.ThroughFieldsKeyword), search{form: frameworks.Lookup, rows: r.rowsNamedBy(through, m)})
		r.findInArguments(f.given, &frameworks.TargetFieldNaming, search{rows: f.target})
	}
}

// findImpliedFields handles a field that relies on others, which it knows by name even if it is not given any.
func (r *resolver) findImpliedFields(f *modelField) {
	d, rows := f.owner.member(f.name)[0], r.rowOf(f.owner.class)
	for _, class := range r.libraryCallees(written{d.unit, d.assigned()}) {
		var implied refs
		for position, other := range frameworks.ImpliedFields(class) {
			if given := f.given.written(position, other.Keyword); given.isMissing() {
				implied = r.bothRefs(implied, r.relabeled(r.lookupStep(rows, r.intern(other.Default)).refs, facts.ByPattern))
			} else {
				r.findNames(given, search{form: frameworks.Lookup, rows: rows})
			}
		}
		r.noteDefinition(f.owner.class, f.name, implied)
	}
}

// modelRefs returns some models as the targets of a label in a unit.
func (r *resolver) modelRefs(u *unit, found []*model, isSure bool) (named refs) {
	how := facts.ByString
	if !isSure {
		how = facts.Possibly
	} else if frameworks.IsMigration(u.Path) {
		how = facts.ByValue
	}
	for _, m := range found {
		named = r.bothRefs(named, r.ownClassRefs(m.class, how))
	}
	return named
}

// findLabel notes the model that an argument names by its label.
func (r *resolver) findLabel(w written, owner *model) {
	r.sources(w, func(source written, _ bool) {
		if text, isText := source.text(); isText && text.Value != frameworks.OwnModel {
			found, isSure := r.labelledFrom(owner, text.Value)
			r.noteLabel(source.unit, text, r.modelRefs(source.unit, found, isSure))
		}
	})
}

func (r *resolver) noteLabel(u *unit, text facts.Text, named refs) {
	name := pyname.Last(text.Value)
	r.note(u, text, len(text.Value)-len(name), name, named, facts.NamesInString)
}

func (r *resolver) findInModelGetter(given arguments) {
	first, second := given.written(0, frameworks.AppLabelOption), given.written(1, frameworks.ModelNameKeyword)
	if second.isMissing() {
		r.findLabel(first, nil)
	}
	r.sources(second, func(source written, _ bool) {
		if text, isText := source.text(); isText {
			found, isSure := r.labelled(r.onlyText(first), text.Value)
			r.noteLabel(source.unit, text, r.modelRefs(source.unit, found, isSure))
		}
	})
}

// findLabelsIn notes every string that is the label of a model. In another case than the model's own, it is only likely to mean that.
func (r *resolver) findLabelsIn(u *unit) {
	for _, e := range u.code.Exprs {
		if e.Op != facts.OpDottedString {
			continue
		}
		text := u.code.Texts[e.B]
		app, name, _ := strings.Cut(text.Value, ".")
		if !r.isApp(app) || r.symbolsOnly(r.evaluate(u, facts.ID(e.A)).refs) != 0 {
			continue
		}
		if found, isSure := r.labelled(app, name); isSure && found != nil {
			r.noteLabel(u, text, r.modelRefs(u, found, found[0].name() == name || frameworks.IsMigration(u.Path)))
		}
	}
}

// findInOperation lists the models and fields that a migration's operation names.
func (r *resolver) findInOperation(given arguments, operation frameworks.Operation) {
	u, rows := given.unit, empty
	r.read(appsKey.only())
	app := appLabel(pyname.Parent(pyname.Parent(u.Name))+"."+frameworks.ModelsModule, r.models.configured)
	for position, keyword := range operation.Models {
		if text, isText := given.written(position, keyword).text(); isText {
			if found, isSure := r.labelled(app, text.Value); isSure && found != nil {
				rows = r.rowsOfModels(found, true)
				r.noteLabel(u, text, r.relabeled(r.modelRefs(u, found, true), facts.ByValue))
			}
		}
	}
	noteField := func(w written) {
		if text, isText := w.text(); isText {
			named := r.symbolsOnly(r.lookupStep(rows, r.intern(text.Value)).refs)
			r.note(u, text, 0, text.Value, r.relabeled(named, facts.ByValue), facts.NamesInString)
		}
	}
	for position, keyword := range operation.Fields {
		argument := given.written(len(operation.Models)+position, keyword)
		if noteField(argument); argument.expr().Op == facts.OpContainer {
			r.sources(argument.operand(argument.expr().B), func(pair written, _ bool) {
				if pair.expr().Op == facts.OpTuple {
					noteField(arguments{pair.unit, facts.ID(pair.expr().A)}.written(0, ""))
				}
			})
		}
	}
}
