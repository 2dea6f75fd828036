package routing

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// function is a def or a lambda of the project.
type function struct {
	module *module
	name   string // qualified, unless it is in another function
	line   int
	node   *syntax.Node // see load
	around *scope
	class  *class
	// isNested is set if it is no symbol.
	isNested bool
	running  int
	kindOf   methodKind
}

// method is a function with its first argument.
type method struct {
	*function
	self value
}

type methodKind uint8

const (
	plainMethod methodKind = iota + 1
	staticMethod
	classMethod
	property
	cachedProperty
	classProperty
)

// load reports whether the function's statements are available.
func (f *function) load() bool {
	if f.node == nil && f.module.parse() {
		f.node = f.module.definitions[f.line]
	}
	return f.node != nil
}

func (f *function) isDecorated() bool {
	position, isSymbol := f.module.symbols[f.name]
	return !isSymbol || f.node != nil || f.module.Facts.Symbols[position].DecoratorLine > 0
}

func (f *function) kind() methodKind {
	if f.kindOf != 0 {
		return f.kindOf
	}
	if f.kindOf = plainMethod; !f.isDecorated() {
		return f.kindOf
	}
	if !f.load() {
		f.kindOf = property // whatever it is, reading it then gives an unknown value
		return f.kindOf
	}
	for decorator := range f.node.Children(syntax.Decorators) {
		switch name := f.module.name(decorator); {
		case name == "staticmethod":
			f.kindOf = staticMethod
		case name == "classmethod":
			f.kindOf = classMethod
		case strings.HasSuffix(name, "classproperty"):
			f.kindOf = classProperty
		case name == "cached_property":
			f.kindOf = cachedProperty
		case strings.HasSuffix(name, "property"):
			f.kindOf = property
		}
	}
	return f.kindOf
}

// arguments are those of one call.
type arguments struct {
	positional []value
	keywords   dict
	at         place
}

// get returns an argument, or nil if it is surely not given.
func (a *arguments) get(wanted frameworks.Argument) value {
	if !wanted.Exists() {
		return nil
	}
	if found := a.keywords.values[wanted.Keyword]; found != nil {
		return found
	}
	for i, item := range a.positional {
		if isHole(item) && wanted.Position >= 0 {
			return unknown{}
		} else if i == wanted.Position {
			return item
		}
	}
	if a.keywords.isOpen {
		return unknown{}
	}
	return nil
}

func (a *arguments) named(position int, keyword string) value {
	return a.get(frameworks.Argument{Position: position, Keyword: keyword})
}

// nth returns an argument that has no keyword, or nil.
func (a *arguments) nth(position int) value {
	if position >= len(a.positional) {
		return nil
	}
	return a.named(position, " ")
}

func (in *interpreter) callExpression(n *syntax.Node, s *scope) value {
	m := s.module
	if m.IsName(n.First, "super") && s.function != nil && s.function.class != nil {
		return parent{s.function.class, s.self}
	}
	callee := in.evaluate(n.First, s)
	return in.call(callee, in.argumentsOf(n, s))
}

func (in *interpreter) argumentsOf(n *syntax.Node, s *scope) arguments {
	m := s.module
	given := arguments{at: place{m, m.lineOf(n)}, keywords: dict{doubt: in.doubt}}
	for c := n.First.Next; c != nil; c = c.Next {
		switch {
		case c.Kind == syntax.Starred:
			given.positional = append(given.positional, in.itemsOf(in.evaluate(c.First, s))...)
		case c.Kind != syntax.Keyword:
			given.positional = append(given.positional, in.evaluate(c, s))
		case m.name(c) != "":
			given.keywords.set(m.name(c), in.evaluate(c.First, s))
		default:
			in.update(&given.keywords, in.evaluate(c.First, s))
		}
	}
	return given
}

func (in *interpreter) call(callee value, given arguments) (result value) {
	switch callee := callee.(type) {
	case *native:
		return orUnknown(callee.run(given))
	case *class:
		return in.construct(callee, given)
	case outside:
		if result = in.callLibrary(callee, given); result != nil {
			return result
		}
		in.noteHandedOver(string(callee), given)
		result = callee + "()"
	case *function:
		result = in.callFunction(callee, given)
	case method:
		withSelf := given
		withSelf.positional = append([]value{callee.self}, given.positional...)
		result = in.callFunction(callee.function, withSelf)
	default:
		result = unknown{}
	}
	return in.wrapping(result, given)
}

// wrapping gives a meaning to a result that has none, if the call was given a view or some patterns:
//
//	login_required(cart)   # a view whose handler is cart
//	decorate(urlpatterns)  # those patterns, and perhaps others
func (in *interpreter) wrapping(result value, given arguments) value {
	if f, is := result.(*function); isKnown(result) && (!is || !f.isNested) {
		return result
	}
	for _, argument := range given.positional {
		switch argument := argument.(type) {
		case *view:
			return argument
		case method:
			return &view{handler: argument}
		case *function:
			if !argument.isNested {
				return &view{handler: argument}
			}
		case *list:
			if slices.ContainsFunc(argument.items, isEntry) {
				return listOf(append(in.itemsOf(argument), hole{given.at})...)
			}
		}
	}
	return result
}

// maxRecursion bounds how often one function may be running.
const maxRecursion = 6

func (in *interpreter) callFunction(f *function, given arguments) value {
	if !f.load() {
		return in.callRegistry(f, given)
	}
	// With an unknown argument, no condition would end a recursion.
	if f.running >= maxRecursion || f.running > 0 && slices.ContainsFunc(given.positional, isUnknown) || !in.enter() {
		return unknown{}
	}
	at, doubt := in.at, in.doubt
	f.running++
	defer func() {
		in.leave()
		f.running--
		in.at, in.doubt = at, doubt
	}()
	in.called[place{f.module, f.line}] = true
	s := &scope{module: f.module, outer: f.around, function: f, variables: map[string]value{}, self: given.nth(0)}
	in.bindParameters(f, s, given)
	if f.node.Kind == syntax.Lambda {
		return in.evaluate(f.node.Child(syntax.Body), s)
	}
	if in.block(f.node, syntax.Body, s) == goesOn {
		s.result = in.either(s.result, none{})
	}
	if s.yielded != nil {
		return s.yielded
	}
	return orUnknown(s.result)
}

func (in *interpreter) bindParameters(f *function, s *scope, given arguments) {
	position, parameters := 0, f.node.Parameters()
	for _, parameter := range parameters {
		name := f.module.name(parameter)
		var v value
		switch parameter.Field {
		case syntax.VarArg:
			rest := given.positional[min(position, len(given.positional)):]
			if len(rest) == 0 && slices.ContainsFunc(given.positional, isHole) {
				rest = []value{hole{given.at}}
			}
			v = &list{items: slices.Clone(rest), isTuple: true}
		case syntax.KwArg:
			rest := &dict{isOpen: given.keywords.isOpen, doubt: in.doubt}
			for _, key := range given.keywords.keys {
				if s.variables[textOf(key)] == nil {
					rest.set(key, given.keywords.values[key])
				}
			}
			v = rest
		case syntax.KwOnlyArgs:
			v = given.named(-1, name)
		default:
			v, position = given.named(position, name), position+1
		}
		if next := parameter.Next; v == nil && next != nil && (next.Field == syntax.Defaults || next.Field == syntax.KwDefaults) {
			v = in.evaluate(next, f.around)
		}
		s.variables[name] = orUnknown(v)
	}
}

// registryKey is a key under which a module keeps functions.
type registryKey struct {
	module *module
	key    string
}

// callRegistry stands in for a function whose text is not kept, if its module is used as a registry:
//
//	@hooks.register("urls")
//	def shop_urls(): ...
//	for hook in hooks.get("urls"): ...  # shop_urls, and a hole for what other code registers
func (in *interpreter) callRegistry(f *function, given arguments) value {
	name, isText := given.nth(0).(string)
	key := registryKey{f.module, name}
	add := func(given arguments) value {
		in.registered[key] = append(in.registered[key], orUnknown(given.nth(0)))
		return given.nth(0)
	}
	switch registers := strings.Contains(pyname.Last(f.name), frameworks.RegistersWord); {
	case !isText || strings.Contains(name, facts.Wildcard):
	case registers && len(given.positional) == 1:
		return &native{add}
	case registers:
		add(arguments{positional: given.positional[1:]})
	case len(given.positional) == 1 && in.registered[key] != nil:
		return listOf(append(slices.Clone(in.registered[key]), hole{given.at})...)
	}
	return unknown{}
}

// decorate applies the decorators of a def or class that declare a route or register it. Others are taken to change nothing.
func (in *interpreter) decorate(n *syntax.Node, defined value, s *scope) {
	for _, decorator := range slices.Backward(slices.Collect(n.Children(syntax.Decorators))) {
		callee := decorator
		if decorator.Kind == syntax.Call {
			callee = decorator.First
		}
		name := s.module.name(callee)
		at, entries := place{s.module, s.module.lineOf(decorator)}, in.entries
		if _, isDeclaration := slices.BinarySearch(s.module.Facts.Web.Declarations, at.line); isDeclaration || strings.Contains(name, frameworks.RegistersWord) || strings.Contains(name, "route") {
			in.at = at
			in.call(in.evaluate(decorator, s), arguments{positional: []value{defined}, at: at})
			// A project's own decorator declares its route on another line, which answers for it.
			in.listed[at] = in.listed[at] || in.entries > entries
		}
	}
}
