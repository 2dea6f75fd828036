package routing

import (
	"slices"
	"strings"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// class is a class of the project. Its body never runs: each member is evaluated when it is first read.
type class struct {
	module *module
	name   string // qualified, unless the class is in a function
	line   int
	node   *syntax.Node // set from the start only for a class in a function
	around *scope

	members map[string]value
	// These are set by linearize. libraries has the bases from outside the project, at any depth, with "" for one that is unknown.
	mro       []*class
	libraries []string
}

// instance is an object of a project's class, of a library's router, or of both.
type instance struct {
	class      *class
	attributes dict
	router     *router
}

// parent is what super() returns.
type parent struct {
	after *class
	self  value
}

func (c *class) isLocal() bool { return c.around != &c.module.scope }

func (c *class) definition() *facts.ClassDef {
	position, classes := c.module.symbols[c.name], c.module.Facts.Code.Classes
	if at := slices.IndexFunc(classes, func(d facts.ClassDef) bool { return int(d.Symbol) == position }); at >= 0 {
		return &classes[at]
	}
	return new(facts.ClassDef)
}

// linearize returns a class and its bases. Keeping the last of each repeated base gives Python's order for ordinary hierarchies.
func (in *interpreter) linearize(c *class) []*class {
	if c.mro != nil {
		return c.mro
	}
	c.mro = []*class{c}
	var bases []value
	if c.isLocal() {
		for base := range c.node.Children(syntax.Bases) {
			bases = append(bases, in.evaluate(base, c.around))
		}
	} else {
		for base := range c.module.Facts.Code.Items(c.definition().Bases) {
			bases = append(bases, in.fromFacts(c.module, base))
		}
	}
	var order []*class
	for _, base := range bases {
		switch base := base.(type) {
		case *class:
			above := in.linearize(base)
			order = append(slices.DeleteFunc(order, func(o *class) bool { return slices.Contains(above, o) }), above...)
			c.libraries = append(c.libraries, base.libraries...)
		case outside:
			if top, _, _ := strings.Cut(string(base), "."); base != "builtins.object" && top != "typing" && top != "abc" {
				c.libraries = append(c.libraries, string(base))
			}
		default:
			c.libraries = append(c.libraries, "")
		}
	}
	slices.Sort(c.libraries)
	c.mro, c.libraries = append(c.mro, slices.DeleteFunc(order, func(o *class) bool { return o == c })...), slices.Compact(c.libraries)
	return c.mro
}

func (in *interpreter) librariesOf(v value) []string {
	switch v := v.(type) {
	case *class:
		in.linearize(v)
		return v.libraries
	case outside:
		return []string{string(v)}
	}
	return []string{""}
}

// derivesFrom reports whether a class is, or derives from, a library's class.
func (in *interpreter) derivesFrom(v value, library string) bool {
	return slices.ContainsFunc(in.librariesOf(v), func(base string) bool {
		_, fits := frameworks.Find([]frameworks.Row[bool]{{Name: library}}, base)
		return fits
	})
}

// own returns what a class's own body binds to a name, or nil.
func (in *interpreter) own(c *class, name string) value {
	found, isCached := c.members[name]
	if isCached {
		return found
	}
	if c.members == nil {
		c.members = map[string]value{}
	}
	c.members[name] = nil // in "model = model", the right side is the global
	switch qualified := c.name + "." + name; {
	case !c.isLocal() && !c.module.hasVariable(qualified):
		found = in.definition(c.module, qualified)
	case c.module.parse():
		found = in.inBody(c, name)
	default:
		span := c.definition().Members
		found = in.memberFromFacts(c.module, c.module.Facts.Code.Members[span.Start:span.End], name)
	}
	if f, isFunction := found.(*function); isFunction && f.class == nil && (f.around == c.around && strings.HasPrefix(f.name, c.name+".")) {
		f.class = c
	}
	c.members[name] = found
	return found
}

func (in *interpreter) inBody(c *class, name string) (found value) {
	m, at := c.module, in.at
	if c.node == nil {
		c.node = m.definitions[c.line]
	}
	for n := range c.node.Children(syntax.Body) {
		switch {
		case n.IsFunction() && m.name(n) == name:
			found = &function{module: m, name: c.name + "." + name, line: m.lineOf(n), node: n, around: c.around}
		case (n.Kind == syntax.Assign || n.Kind == syntax.AnnAssign) && m.IsName(n.First, name) && n.Child(syntax.Value) != nil:
			in.at = place{m, m.lineOf(n)}
			found = in.evaluate(n.Child(syntax.Value), &scope{module: m, outer: c.around, class: c})
		case n.Kind == syntax.AugAssign && m.IsName(n.First, name), (n.Kind == syntax.If || n.Kind == syntax.Try) && strings.Contains(m.Text(n), name):
			found = unknown{}
		}
	}
	in.at = at
	return found
}

// inherited returns the first member of a name in some classes, or nil.
func (in *interpreter) inherited(classes []*class, name string) value {
	for _, c := range classes {
		if found := in.own(c, name); found != nil {
			return found
		}
	}
	return nil
}

// attribute reads an attribute. One that is not found is unknown.
func (in *interpreter) attribute(holder value, name string) value {
	return orUnknown(in.lookUp(holder, name))
}

// lookUp returns an attribute, or nil if the project's code gives the holder none of that name.
func (in *interpreter) lookUp(holder value, name string) value {
	switch holder := holder.(type) {
	case imports.Place:
		return in.moduleAttribute(holder, name)
	case outside:
		return in.outsideAttribute(holder, name)
	case *class:
		return in.classAttribute(holder, name)
	case *instance:
		return in.instanceAttribute(holder, name)
	case parent:
		return in.parentAttribute(holder, name)
	case *function:
		if name == "__name__" {
			return pyname.Last(holder.name)
		}
		return in.marks[holder].lookUp(name)
	case *entry:
		return holder.attribute(name)
	case *view:
		return holder.attributes.lookUp(name)
	case string:
		return in.stringMethod(holder, name)
	case *list:
		return in.listMethod(holder, name)
	case *dict:
		return in.dictMethod(holder, name)
	}
	return unknown{}
}

func (d *dict) lookUp(name string) value {
	if d == nil {
		return nil
	}
	return d.values[name]
}

func (in *interpreter) classAttribute(c *class, name string) value {
	switch name {
	case "__name__":
		return pyname.Last(c.name)
	case frameworks.AsView:
		return asView(c)
	}
	if found := in.inherited(in.linearize(c), name); found != nil {
		return in.bind(found, c, c)
	}
	if name == "_meta" && in.isModel(c) {
		return in.modelOptions(c)
	}
	return nil
}

func (in *interpreter) instanceAttribute(object *instance, name string) value {
	switch found := object.attributes.values[name]; {
	case found != nil:
		return found
	case name == "__dict__":
		return &object.attributes
	case object.attributes.isOpen && object.class != nil && !isFunction(in.inherited(in.linearize(object.class), name)):
		return unknown{}
	case object.class == nil:
	case name == "__class__":
		return object.class
	default:
		if found := in.inherited(in.linearize(object.class), name); found != nil {
			return in.bind(found, object, object.class)
		}
	}
	return in.routerAttribute(object, name)
}

func (in *interpreter) parentAttribute(p parent, name string) value {
	c, _ := p.self.(*class)
	object, isObject := p.self.(*instance)
	if isObject {
		c = object.class
	}
	if c == nil {
		return unknown{}
	}
	order := in.linearize(c)
	if found := in.inherited(order[slices.Index(order, p.after)+1:], name); found != nil {
		return in.bind(found, p.self, c)
	} else if isObject {
		return in.routerAttribute(object, name)
	}
	return nil
}

func isFunction(v value) bool {
	_, is := v.(*function)
	return is
}

// bind returns a class's member as it is read from self, which is an instance or the class.
func (in *interpreter) bind(member, self value, c *class) value {
	f, is := member.(*function)
	if !is {
		return member
	}
	object, isObject := self.(*instance)
	switch kind := f.kind(); {
	case kind == classMethod:
		return method{f, c}
	case kind == classProperty:
		return in.callFunction(f, arguments{positional: []value{c}, at: in.at})
	case kind == staticMethod || !isObject:
		return f
	case kind == plainMethod:
		return method{f, self}
	default:
		result := in.callFunction(f, arguments{positional: []value{self}, at: in.at})
		if kind == cachedProperty {
			object.attributes.set(pyname.Last(f.name), result)
		}
		return result
	}
}

func (in *interpreter) setAttribute(holder value, name string, v value) {
	switch holder := holder.(type) {
	case *instance:
		if in.doubt > holder.attributes.doubt && holder.class != nil && holder.attributes.values[name] == nil {
			if before := in.inherited(in.linearize(holder.class), name); !isFunction(before) {
				v = in.either(before, v)
			}
		}
		in.store(&holder.attributes, name, v)
	case *class:
		if before := in.own(holder, name); in.doubt > 0 {
			v = in.either(before, v)
		}
		holder.members[name] = v
	case *function:
		if in.marks[holder] == nil {
			in.marks[holder] = new(dict)
		}
		in.marks[holder].set(name, v)
	case *view:
		holder.attributes.set(name, v)
	case imports.Place:
		if holder.Module() != nil {
			m := in.moduleOf(holder.Module())
			if before := in.global(m, name); in.doubt > 0 {
				v = in.either(before, v)
			}
			m.scope.variables[name] = v
		}
	}
}

// store sets an item, or adds to what it may be if the assignment may not happen.
func (in *interpreter) store(d *dict, key, v value) {
	if _, isOutside := key.(outside); !isKnown(key) && !isOutside {
		d.isOpen = true
		return
	}
	if in.doubt > d.doubt {
		v = in.either(d.values[key], v)
	}
	d.set(key, v)
}

func (in *interpreter) construct(c *class, given arguments) value {
	object := &instance{class: c, attributes: dict{doubt: in.doubt}}
	for _, base := range in.librariesOf(c) {
		if row, isRouter := frameworks.Find(frameworks.Routers, base); isRouter && object.router == nil {
			in.newRouter(object, row, given.at)
		}
	}
	if initializer := in.lookUp(object, "__init__"); initializer != nil {
		in.call(initializer, given)
		return object
	}
	// A generated constructor, such as a dataclass's, sets the fields that it is given.
	object.attributes.isOpen = len(given.positional) > 0 || given.keywords.isOpen
	for _, key := range given.keywords.keys {
		object.attributes.set(key, given.keywords.values[key])
	}
	return object
}

// isSubclass returns a bool, or an unknown value.
func (in *interpreter) isSubclass(v, base value) value {
	c, isClass := v.(*class)
	switch base := base.(type) {
	case *class:
		return decided(isClass && slices.Contains(in.linearize(c), base), isClass && (slices.Contains(c.mro, base) || !slices.Contains(c.libraries, "")))
	case outside:
		if meaning, _ := frameworks.Find(frameworks.RouteCalls, string(base)); meaning == frameworks.IsModel && in.isModel(v) || in.derivesFrom(v, string(base)) {
			return true
		}
		return decided(false, isClass && (c.libraries == nil || strings.HasPrefix(string(base), "builtins.") && !slices.Contains(c.libraries, "")))
	}
	return unknown{}
}

func (in *interpreter) isInstance(v, kind value) value {
	var name outside
	switch v := v.(type) {
	case nil, unknown, outside:
		return unknown{}
	case *instance:
		if v.router != nil {
			if row, _ := frameworks.Find(frameworks.Routers, textOfOutside(kind)); row == v.router.Router {
				return true
			}
		}
		if v.class == nil {
			return unknown{}
		}
		return in.isSubclass(v.class, kind)
	case *entry, *view:
		return decided(false, strings.HasPrefix(textOfOutside(kind), "builtins."))
	case string:
		name = "builtins.str"
	case *class:
		name = "builtins.type"
	case *dict:
		name = "builtins.dict"
	case int:
		name = "builtins.int"
	case bool:
		name = "builtins.bool"
	case *list:
		if name = "builtins.list"; v.isTuple {
			name = "builtins.tuple"
		}
	}
	return decided(kind == name, isKnown(kind) || strings.HasPrefix(textOfOutside(kind), "builtins."))
}

func textOfOutside(v value) string {
	name, _ := v.(outside)
	return string(name)
}
