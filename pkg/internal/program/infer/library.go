package infer

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// returnsLiteral holds the library functions that return a string or a number.
var returnsLiteral = map[string]facts.Builtin{
	"builtins.str": facts.Str, "builtins.repr": facts.Str, "builtins.format": facts.Str, "builtins.chr": facts.Str,
	"builtins.int": facts.Number, "builtins.float": facts.Number, "builtins.len": facts.Number, "builtins.bool": facts.Number,
	"builtins.isinstance": facts.Number, "builtins.hash": facts.Number, "builtins.id": facts.Number, "builtins.ord": facts.Number,
	"builtins.bytes": facts.Bytes, "json.dumps": facts.Str, "textwrap.dedent": facts.Str, "re.sub": facts.Str, "re.escape": facts.Str,
	"os.path.join": facts.Str, "os.path.dirname": facts.Str, "os.path.basename": facts.Str, "os.path.abspath": facts.Str,
}

// collects holds the library functions that put the items of their first argument in a new container.
var collects = map[string]facts.Builtin{
	"builtins.list": facts.List, "builtins.sorted": facts.List, "builtins.set": facts.Set, "builtins.frozenset": facts.Set,
	"builtins.tuple": facts.Tuple, "builtins.reversed": facts.Generator, "builtins.iter": facts.Generator, "itertools.cycle": facts.Generator,
}

// returnsObject holds the library functions that return an instance of a class of the library's.
var returnsObject = map[string]string{
	"builtins.open": "io.TextIOWrapper", "re.compile": "re.Pattern", "re.match": "re.Match", "re.search": "re.Match", "re.fullmatch": "re.Match",
	"datetime.datetime": "datetime.datetime", "datetime.date": "datetime.date", "datetime.timedelta": "datetime.timedelta",
}

// outsideCallResult returns what calling an outside function or class gives. It is open for all but the well-known ones.
func (r *resolver) outsideCallResult(callee atom, given arguments) value {
	name := canonicalName(r.texts[callee.outsideName()])
	if builtin, ok := returnsLiteral[name]; ok {
		return r.literals[builtin]
	}
	if strings.HasSuffix(name, ".load_module") {
		return r.union(open, r.anyModule)
	}
	if builtin, ok := collects[name]; ok && (name != "builtins.iter" || given.at(r, 1) == empty) {
		return r.container(builtin, r.withoutSelf(r.iterate(given.at(r, 0))), empty) // a copy is not expected to gain other types
	}
	if result := r.resultFromArguments(name, given); result != empty {
		return result
	}
	switch name {
	case "builtins.dict", "collections.OrderedDict", "collections.Counter", "collections.defaultdict", "collections.deque":
		made := objectAtom(r.intern(name), exact, open, open)
		if name == "collections.deque" {
			made.keys = empty
		}
		return r.one(made)
	case "builtins.range":
		return r.container(facts.Tuple, r.literals[facts.Number], empty)
	case "collections.namedtuple":
		return r.builtin("tuple")
	case "importlib.util.module_from_spec", "imp.load_source", "pkgutil.resolve_name", "pydoc.locate":
		return r.union(open, r.anyModule)
	case "importlib.import_module", "builtins.__import__":
		return r.importedByCall(given)
	}
	if base := frameworks.BaseArgument(name); base.Exists() {
		return r.union(open, r.subclassesOf(r.union(r.keywordArgument(given, base.Keyword), given.at(r, base.Position))))
	}
	switch frameworks.CallNamed(name).Effect {
	case frameworks.ImportsModule:
		return r.importedByCall(given)
	case frameworks.GroupsParameters:
		if given.unit == nil || given.at(r, 1) == empty {
			return r.orOpen(given.at(r, 0))
		}
		return r.one(tupleAtom(given.unit, given.list))
	}
	// A mock or a namespace holds whatever it is given.
	isClass := looksLikeClass(name) && stdlib.Has(name) && !frameworks.IsTestTool(firstPart(name)) &&
		!slices.Contains([]string{"types", "typing", "enum"}, firstPart(name))
	if class := returnsObject[name]; class != "" || isClass {
		return r.one(objectAtom(r.intern(cmp.Or(class, name)), exact, empty, empty))
	}
	if r.installed.Set != nil && isThirdParty(name) && r.epoch != hierarchyEpoch {
		return r.installedResult(callee, given)
	}
	return open
}

// resultFromArguments handles the outside functions whose result is built from
// their arguments, such as copy.copy and zip. It returns empty for any other.
func (r *resolver) resultFromArguments(name string, given arguments) value {
	argument := func(position int) value { return r.orOpen(given.at(r, position)) }
	flagged := func(flags atomFlags) value {
		return r.mapAtoms(argument(0), func(a atom) value {
			if a.kind == functionKind {
				a.flags |= flags
			}
			return r.one(a)
		})
	}
	switch name {
	case "builtins.type":
		if given.at(r, 1) == empty {
			return r.typeOf(argument(0))
		}
	case "builtins.object.__new__", "builtins.tuple.__new__":
		return r.mapAtoms(argument(0), func(a atom) value {
			if a.kind != classKind {
				return open
			}
			return r.one(instanceAtom(a.class(), a.flags))
		})
	case "builtins.next":
		return r.union(r.advanced(argument(0), r.next, r.iterate), given.at(r, 1))
	case "builtins.anext":
		item := r.advanced(argument(0), r.anext, func(v value) value { return r.one(pendingAtom(r.iterate(v))) })
		return r.one(pendingAtom(r.union(r.awaited(item), given.at(r, 1))))
	case "inspect.getmro":
		return r.mapAtoms(argument(0), r.relatives)
	case "builtins.type.__subclasses__", "builtins.type.mro":
		return r.union(open, r.mapAtoms(r.onlyKind(argument(0), classKind), func(a atom) value { return r.family(a, pyname.Last(name)) }))
	case "importlib.reload":
		return argument(0)
	case "dataclasses.field":
		return r.union(r.union(open, r.keywordArgument(given, "default")), r.callResult(r.keywordArgument(given, "default_factory"), arguments{}))
	case "builtins.min", "builtins.max", "random.choice":
		if given.at(r, 1) == empty {
			return r.union(r.iterate(argument(0)), r.keywordArgument(given, "default"))
		}
	case "builtins.filter":
		return r.mutableContainer(facts.Generator, r.iterate(argument(1)), empty)
	case "builtins.enumerate":
		return r.container(facts.Generator, r.pair(r.literals[facts.Number], r.iterate(argument(0))), empty)
	case "builtins.zip", "itertools.product":
		if given.at(r, 2) == empty {
			return r.container(facts.Generator, r.pair(r.iterate(argument(0)), r.iterate(argument(1))), empty)
		}
	case "copy.copy", "copy.deepcopy", "dataclasses.replace", "weakref.proxy", "builtins.classmethod":
		return argument(0)
	case "builtins.staticmethod":
		return flagged(static)
	case "functools.partial", "functools.partialmethod":
		return flagged(static | partial)
	case "builtins.property", "functools.cached_property":
		return r.one(propertyAtom(argument(0)))
	case "contextlib.closing", "contextlib.nullcontext":
		return r.one(pendingAtom(r.withoutSelf(argument(0))))
	case "typing.cast":
		return r.withDeclaredType(argument(1), r.instanceOf(argument(0), nil))
	case "typing.NewType":
		return argument(1)
	case "typing.TypeVar":
		return r.union(open, r.keywordArgument(given, "bound"))
	}
	return empty
}

// advanced returns what one step of an iterator gives. otherwise handles an iterator that is not of the project's classes.
func (r *resolver) advanced(iterator value, step word, otherwise func(value) value) value {
	return r.mapAtoms(iterator, func(a atom) value {
		if a.kind == instanceKind {
			return r.withoutSelf(r.specialResult(r.special(r.one(a), step).value))
		}
		return otherwise(r.one(a))
	})
}

func (r *resolver) keywordArgument(given arguments, keyword string) (found value) {
	if given.unit == nil {
		return empty
	}
	for argument := range given.unit.code.Items(given.list) {
		if e := given.unit.code.Exprs[argument]; e.Op == facts.OpKeyword && e.A == 0 {
			found = open
		} else if e.Op == facts.OpKeyword && given.unit.code.Words[e.A] == keyword {
			return valueOf(r, given.unit, e.B)
		}
	}
	return found
}

// importedByCall returns the module of import_module("name").
func (r *resolver) importedByCall(given arguments) value {
	u := given.unit
	if u == nil {
		return r.anyModule
	}
	var parts []string
	switch e := u.code.Exprs[u.code.Argument(given.list, 0, 0)]; e.Op {
	case facts.OpString:
		parts = []string{u.code.Words[e.A]}
	case facts.OpDottedString:
		for id := e.A; id != uint32(facts.Nothing); id = u.code.Exprs[id].A {
			parts = slices.Insert(parts, 0, u.code.Words[u.code.Exprs[id].B])
		}
	default:
		return r.anyModule
	}
	module := r.sourceMeaning(r.locate(u, strings.Join(parts, "."))).value
	if u.readFacts(); len(parts) > 1 && given.at(r, 1) == empty && u.mentions("__import__") {
		return r.union(module, r.anyModule) // __import__("a.b") returns a
	}
	return module
}

// subclassesOf returns classes that derive from those of a value.
func (r *resolver) subclassesOf(v value) value {
	return r.mapAtoms(r.onlyKind(v, classKind), func(a atom) value { return r.one(classAtom(a.class(), a.flags&exact|replaceable)) })
}
