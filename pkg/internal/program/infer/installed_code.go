package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/program/libraries"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// installedReader evaluates the expressions of a library's file, for one receiver. It follows less than evaluate does,
// and takes no hints. An attribute of self is looked up on the receiver, so the project's overrides count:
//
//	def get_form(self): return self.form_class()  # the form_class of the project's view
type installedReader struct {
	*resolver
	file   *libraries.File
	self   atomID // unknownAtom outside a method
	budget int
	// typeVariables holds what the arguments of one call make of the annotations of their parameters.
	typeVariables map[facts.ID]value
}

// maxInstalledSteps bounds the expressions that are read for one value. They have no cache, and may form a cycle.
const maxInstalledSteps = 200

func (r *resolver) newInstalledReader(file *libraries.File, self atomID) *installedReader {
	return &installedReader{resolver: r, file: file, self: self, budget: maxInstalledSteps}
}

func (r *resolver) readInstalled(file *libraries.File, id facts.ID, self atomID) value {
	return r.newInstalledReader(file, self).value(id)
}

func (l *installedReader) value(id facts.ID) value {
	if l.budget--; l.budget < 0 {
		return open
	}
	code := l.file.Code
	e := code.Exprs[id]
	switch a, b := facts.ID(e.A), facts.ID(e.B); e.Op {
	case facts.OpNothing, facts.OpAddition:
		return empty
	case facts.OpNone:
		return l.none
	case facts.OpLiteral:
		return l.literals[e.A]
	case facts.OpInteger:
		return l.literals[facts.Number]
	case facts.OpString, facts.OpDottedString, facts.OpText, facts.OpPattern:
		return l.literals[facts.Str]
	case facts.OpTuple:
		return l.container(facts.Tuple, open, empty)
	case facts.OpContainer:
		return l.container(facts.Builtin(e.A), open, empty)
	case facts.OpDict:
		return l.container(facts.Dict, open, open)
	case facts.OpPhi, facts.OpEither:
		return l.union(l.value(a), l.value(b))
	case facts.OpForward, facts.OpNarrow:
		return l.value(a)
	case facts.OpVariable:
		return l.value(b)
	case facts.OpDeclared:
		return l.withDeclaredType(l.value(b), l.value(a))
	case facts.OpInstance:
		return l.instances(a)
	case facts.OpGlobal, facts.OpOuter, facts.OpImport, facts.OpClass:
		return l.named(l.file.Named(id))
	case facts.OpParam:
		return l.parameter(&code.Functions[e.A], e.B)
	case facts.OpAttribute:
		return l.attributeValue(l.value(a), code.Words[e.B])
	case facts.OpCall:
		if result := l.callResult(l.value(a), arguments{}); l.onlyKind(result, propertyKind) == empty {
			return result
		}
	case facts.OpAwait:
		return l.awaited(l.value(a))
	}
	return open
}

// named reads a variable through the cache, which also ends a cycle of variables.
func (l *installedReader) named(definitions []libraries.Definition) (v value) {
	for i, d := range definitions {
		if d.Kind == libraries.IsVariable && d.Name != "" {
			v = l.union(v, l.installedValue(l.intern(d.Name)))
		} else {
			v = l.union(v, l.valueOfDefinitions(definitions[i:i+1]))
		}
	}
	return v
}

func (l *installedReader) parameter(f *facts.FunctionDef, position uint32) value {
	param, self := l.file.Code.Params[position], l.atoms[l.self]
	switch {
	case param.Flags&facts.Variadic != 0 && param.Flags&facts.KeywordOnly != 0:
		return l.container(facts.Dict, open, open)
	case param.Flags&facts.Variadic != 0:
		return l.container(facts.Tuple, open, empty)
	case position != f.Params.Start || f.Class < 0 || f.Flags&facts.Static != 0:
		return l.orOpen(l.value(param.Annotation))
	case f.Flags&facts.ClassMethod != 0:
		return l.classOf(self)
	case self.kind == instanceKind || self.kind == objectKind:
		return l.one(self)
	case l.file.Class(int(f.Class)).Name != "":
		return l.one(objectAtom(l.intern(l.file.Class(int(f.Class)).Name), 0, empty, empty))
	}
	return open
}

// classOf returns the class of a receiver, or the receiver if it is a class.
func (l *installedReader) classOf(receiver atom) value {
	switch {
	case receiver.kind == instanceKind:
		return l.one(classAtom(receiver.class(), receiver.flags))
	case receiver.kind == objectKind && receiver.flags&exact != 0:
		return l.one(outsideAtom(receiver.outsideName()))
	case receiver.kind == classKind, receiver.kind == outsideKind:
		return l.one(receiver)
	}
	return open
}

func (l *installedReader) attributeValue(receiver value, name string) value {
	return l.mapAtoms(l.orOpen(receiver), func(a atom) value {
		switch {
		case a.kind == unknownKind:
			return open
		case a.isTypeless():
			return empty
		case name == "__class__" && a.kind == objectKind:
			return l.classOf(a)
		case a.kind == outsideKind && isThirdParty(l.texts[a.outsideName()]) && !l.isInstalledMethod(a, name):
			return l.installedValue(l.intern(l.texts[a.outsideName()] + "." + name))
		}
		return l.attribute(l.one(a), l.intern(name)).value
	})
}

// isInstalledMethod reports whether an attribute of a library's class is a method. Its name then keeps that class, which is its cls.
func (r *resolver) isInstalledMethod(owner atom, name string) bool {
	found := r.installed.Resolve(r.texts[owner.outsideName()] + "." + name)[0]
	return found.Kind == libraries.IsFunction && found.Class != nil
}

// instances returns the instances of a type.
func (l *installedReader) instances(id facts.ID) value {
	if bound, ok := l.typeVariables[id]; ok {
		return bound
	}
	if l.budget--; l.budget < 0 {
		return open
	}
	switch e := l.file.Code.Exprs[id]; e.Op {
	case facts.OpNone:
		return l.none
	case facts.OpEither, facts.OpOperator:
		return l.union(l.instances(facts.ID(e.A)), l.instances(facts.ID(e.B)))
	case facts.OpSubscript:
		return l.instancesOfNamed(facts.ID(e.A), facts.ID(e.B))
	}
	return l.instancesOfNamed(id, facts.Nothing)
}

func (l *installedReader) instancesOfNamed(id, typeArguments facts.ID) (v value) {
	for _, d := range l.file.Named(id) {
		switch {
		case d.Kind == libraries.IsClass && d.Name != "" && !d.Class.Ancestry().IsStructural:
			v = l.union(v, l.one(objectAtom(l.intern(d.Name), 0, empty, empty)))
		case d.Kind == libraries.Standard:
			v = l.union(v, l.standardInstances(canonicalName(d.Name), typeArguments))
		case d.Kind == libraries.IsVariable && typeArguments == facts.Nothing: // an alias
			alias := l.newInstalledReader(d.File, l.self)
			alias.budget = l.budget / 2
			v = l.union(v, alias.instances(d.Value))
		default:
			return open
		}
	}
	return v
}

func (l *installedReader) standardInstances(name string, typeArguments facts.ID) value {
	code := l.file.Code
	argument := func(position int) (v value) {
		if code.Exprs[typeArguments].Op != facts.OpTuple {
			return l.instances(typeArguments)
		}
		count := 0
		for item := range code.Items(facts.ID(code.Exprs[typeArguments].A)) {
			if position < 0 || position == count {
				v = l.union(v, l.instances(item))
			}
			count++
		}
		return v
	}
	switch self := l.atoms[l.self]; {
	case name == "typing.Self" && (self.kind == instanceKind || self.kind == objectKind):
		return l.one(self)
	case name == "typing.Self":
		return l.instanceOf(l.classOf(self), nil)
	case name == "builtins.tuple":
		return l.container(facts.Tuple, open, empty)
	}
	return l.outsideGeneric(name, typeArguments != facts.Nothing, argument)
}

// installedResult returns what calling a third party's function, class or object gives.
func (r *resolver) installedResult(callee atom, given arguments) value {
	dotted := r.texts[callee.outsideName()]
	definitions := r.installed.Resolve(dotted)
	var result value
	for _, d := range definitions {
		switch d.Kind {
		case libraries.IsClass:
			result = r.union(result, r.installedInstance(d.Class))
		case libraries.IsFunction:
			self := callee.receiver()
			if callee.flags&bound == 0 && d.Class != nil {
				self = r.atomID(outsideAtom(r.intern(pyname.Parent(dotted))))
			}
			result = r.union(result, r.installedFunctionResult(d, self, given))
		case libraries.Standard:
			return open
		default:
			held := r.installedValue(callee.outsideName())
			if r.has(held, func(a atom) bool { return a.kind == outsideKind && a.flags&bound == 0 }) {
				return open // two names may hold each other
			}
			return r.callResult(held, given)
		}
	}
	return r.orOpen(result)
}

// installedInstance returns what calling a library's class gives.
func (r *resolver) installedInstance(c *libraries.Class) value {
	if c.Name == "" || c.MayConstructOther() || c.Definer("__get__") != nil { // a descriptor is read as something else
		return open
	}
	return r.one(objectAtom(r.intern(c.Name), exact, empty, empty))
}

func (r *resolver) installedFunctionResult(d libraries.Definition, self atomID, given arguments) (result value) {
	file, functions := d.Declarations()
	for _, f := range functions {
		if f.Flags&facts.Accessor != 0 {
			continue
		}
		reader := r.newInstalledReader(file, self)
		if reader.bindTypeVariables(f, given); reader.typeVariables != nil || d.Name == "" {
			result = r.union(result, reader.result(f))
			continue
		}
		key := pairKey(r.intern(d.Name+strings.Repeat("'", slices.Index(functions, f))), self) // overloads share their name
		result = r.union(result, r.remember(&r.installed.results, key, func() meaning { return meaning{value: reader.result(f)} }).value)
	}
	return result
}

// bindTypeVariables gives a type variable the argument of the parameter that it annotates, as in "def get(kind: type[T]) -> T".
func (l *installedReader) bindTypeVariables(f *facts.FunctionDef, given arguments) {
	code := l.file.Code
	if given.unit == nil || f.Annotation == facts.Nothing {
		return
	}
	skipped := 0
	if f.Class >= 0 && f.Flags&facts.Static == 0 {
		skipped = 1
	}
	for i, param := range code.Params[f.Params.Start:f.Params.End] {
		variable, isClass := l.file.TypeVariableOf(param.Annotation)
		if variable == facts.Nothing || param.Flags&facts.Variadic != 0 {
			continue
		}
		argument := l.keywordArgument(given, code.Words[param.Word])
		switch {
		case i < skipped && isClass:
			argument = l.classOf(l.atoms[l.self])
		case i < skipped:
			argument = l.parameter(f, f.Params.Start)
		case argument == empty && param.Flags&facts.KeywordOnly == 0:
			argument = given.at(l.resolver, i-skipped)
		}
		if isClass {
			argument = l.instanceOf(argument, nil)
		}
		if l.typeVariables == nil {
			l.typeVariables = map[facts.ID]value{}
		}
		l.typeVariables[variable] = l.union(l.typeVariables[variable], l.markReplaceable(l.orOpen(argument)))
	}
}

func (l *installedReader) result(f *facts.FunctionDef) value {
	result := l.value(f.Annotation)
	switch {
	case result != empty && !l.isOpen(result):
	case l.file.IsStub || isOfUnknownSubclass(l.atoms[l.self]) || f.Yields != facts.Nothing:
		result = l.union(result, open)
	default:
		// Code that returns only None is most likely a hook that subclasses fill in.
		if result = l.orOpen(l.union(result, l.value(f.Returns))); f.Flags&(facts.Returned|facts.Wrapped) != 0 {
			result = l.union(result, open)
		}
	}
	switch {
	case f.Flags&facts.ContextManager != 0:
		return l.one(pendingAtom(l.iterate(result)))
	case f.Flags&facts.Async != 0 && f.Yields == facts.Nothing:
		return l.one(pendingAtom(result))
	}
	return result
}
