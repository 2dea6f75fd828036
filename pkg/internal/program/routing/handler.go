package routing

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// view is what as_view returns, or a function that a decorator has wrapped.
type view struct {
	handler value
	// actions are the methods of a viewset that serve it, and methods the HTTP methods for those.
	actions, methods []string
	attributes       dict
	// allowed is what as_view is given in the place of the class's list of HTTP methods, or nil.
	allowed value
}

// description is what a route says of its handler.
type description struct {
	name    string
	targets []index.SymbolID
	methods []string
}

func asView(c value) value {
	return &native{func(given arguments) value {
		made := &view{handler: c, allowed: given.keywords.lookUp(frameworks.AllowedMethods)}
		switch first := given.nth(0).(type) {
		case string: // Flask's name for it
			made.attributes.set("__name__", first)
		case *dict:
			for _, key := range first.keys {
				made.methods, made.actions = append(made.methods, strings.ToUpper(textOf(key))), append(made.actions, textOf(first.values[key]))
			}
		}
		return made
	}}
}

// describe returns the name by which answers show a handler, and its symbols.
func (in *interpreter) describe(handler value) (name string, targets []index.SymbolID) {
	symbol := func(m *module, qualified string, isNested bool) (string, []index.SymbolID) {
		if id, exists := m.symbolID(qualified); exists && !isNested {
			return m.Module.Name + "::" + qualified, []index.SymbolID{id}
		}
		return m.Module.Name + "::<locals>." + qualified, nil
	}
	switch handler := handler.(type) {
	case *function:
		return symbol(handler.module, handler.name, handler.isNested || handler.around != &handler.module.scope)
	case method:
		return in.describe(handler.function)
	case *class:
		return symbol(handler.module, handler.name, handler.isLocal())
	case *instance:
		if handler.class != nil {
			return in.describe(handler.class)
		}
	case outside:
		return strings.TrimSuffix(string(handler), "()"), nil
	case *view:
		name, targets = in.describe(handler.handler)
		if c, isClass := handler.handler.(*class); isClass {
			for _, action := range handler.actions {
				_, more := in.describe(in.inherited(in.linearize(c), action))
				targets = append(targets, more...)
			}
		}
		return name, targets
	}
	return index.UnknownPart, nil
}

// endpointOf returns the name that Flask or Starlette takes from a handler, and whether it is that of its definition.
func (in *interpreter) endpointOf(handler value) (name string, isOwn bool) {
	switch handler := handler.(type) {
	case *view:
		if given := handler.attributes.lookUp("__name__"); given != nil {
			return textOf(given), false
		}
		return in.endpointOf(handler.handler)
	case method:
		return in.endpointOf(handler.function)
	case *function:
		return pyname.Last(handler.name), true
	case *class:
		return pyname.Last(handler.name), true
	case outside:
		if !strings.Contains(string(handler), "()") {
			return pyname.Last(string(handler)), false
		}
	}
	return facts.Wildcard, false
}

// methodsOf returns the HTTP methods that a handler takes, or none if it takes any or they are not known.
func (in *interpreter) methodsOf(handler value) []string {
	switch handler := handler.(type) {
	case *view:
		if handler.methods != nil {
			return in.onlyAllowed(handler.methods, handler.handler, handler.allowed)
		}
		if handler.allowed != nil {
			return in.classMethods(handler.handler, handler.allowed)
		}
		return in.methodsOf(handler.handler)
	case *function:
		return in.allowedBy(handler)
	case *class, outside:
		return in.classMethods(handler, nil)
	}
	return nil
}

// classMethods returns the HTTP methods of a class-based view. allowed is as in view.
func (in *interpreter) classMethods(c, allowed value) (methods []string) {
	has, isKnown := in.viewMembers(c)
	for _, name := range frameworks.HTTPMethods {
		if isKnown && has(name) {
			methods = append(methods, strings.ToUpper(name))
		}
	}
	return in.onlyAllowed(methods, c, allowed)
}

// onlyAllowed drops the methods that a view's class, or else allowed, does not list. Django answers OPTIONS by itself.
func (in *interpreter) onlyAllowed(methods []string, c, allowed value) []string {
	if allowed == nil {
		allowed = in.lookUp(c, frameworks.AllowedMethods)
	}
	listed, isList := allowed.(*list)
	if !isList || listed.hasHole() || methods == nil {
		return methods
	}
	names := in.methodList(listed)
	if slices.ContainsFunc(slices.Concat(names, methods), func(name string) bool { return !isKnown(name) }) {
		return methods
	}
	if kept := slices.DeleteFunc(slices.Clone(methods), func(name string) bool { return !slices.Contains(names, name) }); len(kept) > 0 {
		return kept
	}
	if slices.Contains(names, "OPTIONS") {
		return []string{"OPTIONS"}
	}
	return []string{index.NoMethod}
}

// viewMembers returns a test for the methods of a view class, and whether all that serve requests are known.
func (in *interpreter) viewMembers(v value) (has func(name string) bool, isKnown bool) {
	var inLibraries []string
	isKnown = true
	for _, base := range in.librariesOf(v) {
		members, isListed := frameworks.Find(frameworks.ViewMembers, base)
		top, _, _ := strings.Cut(base, ".")
		isKnown = isKnown && (isListed || slices.Contains(frameworks.WebPackages, top) && strings.HasSuffix(base, "Mixin"))
		inLibraries = append(inLibraries, strings.Fields(members)...)
	}
	return func(name string) bool {
		if c, isClass := v.(*class); isClass {
			if found := in.inherited(in.linearize(c), name); found != nil {
				return found != none{}
			}
		}
		return slices.Contains(inLibraries, name)
	}, isKnown
}

// libraryDecorators calls visit with the dotted name of each of a function's decorators that is a library's.
// given evaluates the decorator's arguments.
func (in *interpreter) libraryDecorators(f *function, visit func(name string, given func() arguments)) {
	if !f.isDecorated() || !f.load() {
		return
	}
	for decorator := range f.node.Children(syntax.Decorators) {
		callee, given := decorator, func() arguments { return arguments{} }
		if decorator.Kind == syntax.Call {
			callee, given = decorator.First, func() arguments { return in.argumentsOf(decorator, f.around) }
		}
		if f.module.Dotted(callee) != "" {
			visit(textOfOutside(in.evaluate(callee, f.around)), given)
		}
	}
}

// allowedBy returns the methods to which a function's decorators limit it.
func (in *interpreter) allowedBy(f *function) (methods []string) {
	in.libraryDecorators(f, func(name string, given func() arguments) {
		if meaning, _ := frameworks.Find(frameworks.RouteCalls, name); meaning == frameworks.ListsMethods {
			listed := given()
			methods = in.methodList(listed.nth(0), listed.keywords.lookUp("http_method_names"), listed.keywords.lookUp("request_method_list"))
		} else if allowed, limits := frameworks.Find(frameworks.ViewMembers, name); limits {
			methods = strings.Fields(strings.ToUpper(allowed))
		}
	})
	return methods
}

// methodList returns the HTTP methods in the first of some values that is given, or else GET.
func (in *interpreter) methodList(options ...value) (methods []string) {
	at := slices.IndexFunc(options, isGiven)
	if at < 0 {
		return []string{"GET"}
	}
	for _, item := range in.itemsOf(options[at]) {
		methods = append(methods, strings.ToUpper(textOf(item)))
	}
	return methods
}
