package infer

import (
	"strings"

	"codemap/pkg/internal/program/libraries"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

var typingAliases = map[string]string{
	"List": "builtins.list", "Dict": "builtins.dict", "Set": "builtins.set", "FrozenSet": "builtins.frozenset", "Tuple": "builtins.tuple",
	"Type": "builtins.type", "Text": "builtins.str", "LiteralString": "builtins.str", "DefaultDict": "collections.defaultdict",
	"OrderedDict": "collections.OrderedDict", "Deque": "collections.deque",
}

// canonicalName gives one name to what typing, typing_extensions and collections.abc each offer.
func canonicalName(dotted string) string {
	for _, prefix := range [...]string{"typing.", "typing_extensions.", "collections.abc."} {
		if name, ok := strings.CutPrefix(dotted, prefix); ok {
			if dotted == "collections.abc.Set" { // typing's Set is the builtin one
				return "typing.AbstractSet"
			}
			if alias := typingAliases[name]; alias != "" {
				return alias
			}
			return "typing." + name
		}
	}
	return dotted
}

// isStructural reports whether any class may count as an instance of this one, without deriving from it.
func isStructural(class string) bool {
	switch firstPart(class) {
	case "typing", "numbers", "contextlib", "_typeshed":
		return true
	}
	return class == "os.PathLike" || class == "builtins.object" || class == "builtins.type"
}

// generic returns "T[arguments]".
func (r *resolver) generic(base atom, arguments value) value {
	switch {
	case base.kind == genericKind:
		return r.one(base) // an alias with type variables left
	case base.kind == classKind && r.resolveBases(r.classes[base.class()]).isEnum:
		return r.one(instanceAtom(base.class(), exact))
	case base.kind == outsideKind && !looksLikeClass(r.texts[base.outsideName()]) && !strings.HasPrefix(r.texts[base.outsideName()], "builtins.") && firstPart(r.texts[base.outsideName()]) != "collections":
		return open
	}
	return r.one(genericAtom(r.atomID(base), arguments))
}

// instanceOf returns the instances of a type. around is the class that Self means.
func (r *resolver) instanceOf(types value, around *class) value {
	if types.isUnknown() {
		return open
	}
	key := pairKey(types, optional[classID](0))
	if around != nil {
		key = pairKey(types, some(around.id))
	}
	// An alias may refer to itself, as the type of JSON does.
	return r.remember(&r.instances, key, func() meaning { return meaning{value: r.instancesOfEach(types, around)} }).value
}

func (r *resolver) instancesOfEach(types value, around *class) value {
	return r.mapAtoms(types, func(a atom) value {
		switch a.kind {
		case noneKind:
			return r.none
		case classKind:
			if r.classes[a.class()].unit.StubOf != nil { // the source has no such class, so it must use another
				return r.union(open, r.one(instanceAtom(a.class(), 0)))
			}
			return r.one(instanceAtom(a.class(), 0))
		case outsideKind:
			return r.outsideInstance(canonicalName(r.texts[a.outsideName()]), empty, around)
		case genericKind:
			if base := r.atoms[a.origin()]; base.kind == outsideKind {
				return r.outsideInstance(canonicalName(r.texts[base.outsideName()]), a.typeArguments(), around)
			}
			return r.instanceOf(r.one(r.atoms[a.origin()]), around)
		}
		return open
	})
}

// typeArgument returns one of the arguments in a generic type's brackets, or any if position is negative.
func (r *resolver) typeArgument(arguments value, position int) value {
	return r.mapAtoms(arguments, func(a atom) value {
		if a.kind == tupleKind {
			return r.tupleItem(a, position)
		}
		return r.one(a)
	})
}

// outsideInstance returns the instances of an outside type, such as Optional[Cart] or list[Cart].
func (r *resolver) outsideInstance(name string, arguments value, around *class) value {
	switch {
	case name == "typing.Self" && around != nil:
		return r.one(instanceAtom(around.id, isSelf))
	case name == "builtins.tuple" && arguments != empty:
		return r.mapAtoms(arguments, func(a atom) value {
			if a.kind != tupleKind {
				return r.container(facts.Tuple, r.withoutSelf(r.instanceOf(r.one(a), around)), empty)
			}
			a.flags = annotated
			return r.one(a)
		})
	}
	if alias := r.installed.Resolve(name); len(alias) == 1 && alias[0].Kind == libraries.IsVariable {
		return r.newInstalledReader(alias[0].File, unknownAtom).instances(alias[0].Value)
	}
	return r.outsideGeneric(name, arguments != empty, func(position int) value { return r.instanceOf(r.typeArgument(arguments, position), around) })
}

// outsideGeneric is outsideInstance for a type whose arguments a function gives, as instances. A negative position asks for any of them.
func (r *resolver) outsideGeneric(name string, hasArguments bool, argument func(position int) value) value {
	items, keys := empty, empty
	switch short := pyname.Last(name); {
	case name == "types.ModuleType":
		return r.anyModule
	case name == "builtins.type":
		return r.mapAtoms(argument(0), func(a atom) value {
			if a.kind != instanceKind {
				return open
			}
			return r.one(classAtom(a.class(), a.flags))
		})
	case firstPart(name) == "typing" && typingForms[short] != nil:
		return typingForms[short](r, argument)
	case !stdlib.Has(name) && (!looksLikeClass(name) && hasArguments || strings.Contains(name, "typing")):
		return open
	case !hasArguments || !stdlib.Has(name):
	case strings.HasSuffix(strings.ToLower(short), "dict") || strings.HasSuffix(short, "Mapping"):
		items, keys = r.withoutSelf(argument(1)), r.withoutSelf(argument(0))
	default:
		items = r.withoutSelf(argument(0))
	}
	return r.one(objectAtom(r.intern(name), 0, items, keys))
}

type typingForm func(r *resolver, argument func(position int) value) value

// typingForms evaluates the members of typing that are not classes, such as Optional.
var typingForms = func() map[string]typingForm {
	forms := map[string]typingForm{}
	add := func(form typingForm, names ...string) {
		for _, name := range names {
			forms[name] = form
		}
	}
	pending := func(position int) typingForm {
		return func(r *resolver, argument func(int) value) value {
			return r.one(pendingAtom(r.withoutSelf(argument(position))))
		}
	}
	add(func(r *resolver, argument func(int) value) value { return r.union(r.none, argument(-1)) }, "Optional", "Union")
	add(func(_ *resolver, argument func(int) value) value { return argument(0) }, "Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly")
	add(func(*resolver, func(int) value) value { return open }, "Any", "Self", "Callable", "Literal", "TypeAlias", "Unpack", "NoReturn", "Never")
	add(pending(0), "Awaitable", "ContextManager", "AsyncContextManager")
	add(pending(2), "Coroutine")
	return forms
}()

// withDeclaredType combines what is assigned to a variable with its annotation.
// The annotation is trusted to close the value, unless it is open itself, as Any is, or only None.
func (r *resolver) withDeclaredType(assigned, declared value) value {
	if declared == empty || r.isOpen(declared) || !r.has(declared, func(a atom) bool { return a.kind != noneKind }) {
		return r.union(assigned, r.projectPart(declared))
	}
	return r.union(declared, r.projectPart(assigned))
}

// declaredVariable returns the value of a variable after an annotated assignment.
// An instance of an exact class says more than the annotation does:
//
//	shape: Shape = Circle()  # only a Circle
//	shape: Shape = load()    # any Shape
func (r *resolver) declaredVariable(declared, assigned value) value {
	if assigned != empty && !r.has(assigned, func(a atom) bool { return a.kind != instanceKind || a.flags&exact == 0 }) {
		return assigned
	}
	if assigned == empty {
		return declared
	}
	return r.withDeclaredType(assigned, declared)
}
