package routing

import (
	"maps"
	"slices"

	"codemap/pkg/internal/python/syntax"
)

// scope holds the variables of a module, a call or a comprehension.
type scope struct {
	module    *module
	outer     *scope
	variables map[string]value
	// class is set where a class's body is evaluated.
	class *class

	// These are set in a call.
	function     *function
	self, result value
	yielded      *list
	globals      []string
}

// flow says how a statement ends.
type flow uint8

const (
	goesOn flow = iota
	continues
	breaks
	returns
	raises
)

func (in *interpreter) variable(s *scope, name string) value {
	m := s.module
	for ; s != &m.scope; s = s.outer {
		if v := s.variables[name]; v != nil {
			return in.read(v)
		} else if s.class != nil && in.own(s.class, name) != nil {
			return in.own(s.class, name)
		}
	}
	if v := in.global(m, name); v != nil {
		return v
	}
	switch {
	case name == "__name__":
		return m.Module.Name
	case name == "__package__" && m.IsPackage():
		return m.Module.Name
	case name == "__package__" && m.Parent() != nil:
		return m.Parent().Name
	}
	return outside("builtins." + name)
}

func (in *interpreter) block(n *syntax.Node, field syntax.Field, s *scope) flow {
	for c := n.First; c != nil; c = c.Next {
		if c.Field == field {
			if in.at = (place{s.module, s.module.lineOf(c)}); !in.spend(1) {
				s.result = unknown{}
				return raises
			}
			if end := in.statement(c, s); end != goesOn {
				return end
			}
		}
	}
	return goesOn
}

func (in *interpreter) statement(n *syntax.Node, s *scope) flow {
	switch n.Kind {
	case syntax.Expr:
		if n.First.Kind != syntax.Constant {
			in.evaluate(n.First, s)
		}
	case syntax.Assign, syntax.AnnAssign:
		if right := n.Child(syntax.Value); right != nil {
			v := in.evaluate(right, s)
			for target := n.First; target != right && target.Field != syntax.Annotation; target = target.Next {
				in.assign(target, v, s)
			}
		}
	case syntax.AugAssign:
		left, right := in.evaluate(n.First, s), in.evaluate(n.First.Next, s)
		if items, isList := left.(*list); isList && n.Op == syntax.Add && !items.isTuple {
			items.items = append(items.items, in.added(in.itemsOf(right))...)
			in.assign(n.First, left, s)
		} else {
			in.assign(n.First, in.binary(n.Op, left, right), s)
		}
	case syntax.Import, syntax.ImportFrom:
		in.importStatement(n, s)
	case syntax.FunctionDef, syntax.AsyncFunctionDef, syntax.ClassDef:
		in.define(n, s)
	case syntax.Global:
		for name := n.First; name != nil; name = name.Next {
			s.globals = append(s.globals, s.module.name(name))
		}
	case syntax.If:
		return in.ifStatement(n, s)
	case syntax.For, syntax.AsyncFor:
		return in.forStatement(n, s)
	case syntax.While:
		in.perhaps(s, func() flow { return in.block(n, syntax.Body, s) })
	case syntax.Match:
		for option := range n.Children(syntax.Cases) {
			in.perhaps(s, func() flow { return in.block(option, syntax.Body, s) })
		}
	case syntax.With, syntax.AsyncWith:
		for item := range n.Children(syntax.Items) {
			if target := item.Child(syntax.OptionalVars); target != nil {
				in.assign(target, unknown{}, s)
			}
		}
		return in.block(n, syntax.Body, s)
	case syntax.Try, syntax.TryStar:
		return in.tryStatement(n, s)
	case syntax.Return:
		var v value = none{}
		if n.First != nil {
			v = in.evaluate(n.First, s)
		}
		s.result = in.either(s.result, v)
		return returns
	case syntax.Raise:
		return raises
	case syntax.Continue:
		return continues
	case syntax.Break:
		return breaks
	}
	return goesOn
}

func (in *interpreter) define(n *syntax.Node, s *scope) {
	m, name, isNested := s.module, s.module.name(n), s != &s.module.scope
	var defined value
	switch {
	case n.Kind != syntax.ClassDef:
		defined = &function{module: m, name: name, line: m.lineOf(n), node: n, around: s, isNested: isNested}
	case isNested:
		defined = &class{module: m, name: name, line: m.lineOf(n), node: n, around: s}
	default:
		defined = orUnknown(in.definition(m, name))
	}
	s.variables[name] = defined
	in.decorate(n, defined, s)
}

func (in *interpreter) assign(target *syntax.Node, v value, s *scope) {
	switch target.Kind {
	case syntax.Name:
		name := s.module.name(target)
		switch {
		case !slices.Contains(s.globals, name):
			s.variables[name] = v
		case in.doubt > 0:
			s.module.scope.variables[name] = in.either(in.global(s.module, name), v)
		default:
			in.runModule(s.module)
			s.module.scope.variables[name] = v
		}
	case syntax.Attribute:
		in.setAttribute(in.evaluate(target.First, s), s.module.name(target), v)
	case syntax.Subscript:
		switch holder := in.evaluate(target.First, s).(type) {
		case *dict:
			in.store(holder, in.evaluate(target.Child(syntax.Index), s), v)
		case *list:
			if target.Child(syntax.Index).Kind == syntax.Slice {
				holder.items = append(in.itemsOf(v), holder.items...)
			}
			holder.items = append(holder.items, hole{in.at})
		}
	case syntax.Tuple, syntax.List:
		items := in.itemsOf(v)
		for part := target.First; part != nil; part = part.Next {
			if len(items) == 0 || isHole(items[0]) || part.Kind == syntax.Starred {
				items = []value{unknown{}}
			}
			in.assign(part, items[0], s)
			items = items[1:]
		}
	case syntax.Starred:
		in.assign(target.First, unknown{}, s)
	}
}

func (in *interpreter) ifStatement(n *syntax.Node, s *scope) flow {
	isTrue, isDecided := truth(in.evaluate(n.Child(syntax.Test), s))
	if test := n.Child(syntax.Test); test.Kind == syntax.Compare && s.module.IsName(test.First, "__name__") {
		isDecided = false // the module may be run as a script
	}
	if !isDecided {
		return in.branch(s, func() flow { return in.block(n, syntax.Body, s) }, func() flow { return in.block(n, syntax.OrElse, s) })
	}
	taken, other := syntax.Body, syntax.OrElse
	if !isTrue {
		taken, other = other, taken
	}
	if s.module.Facts.Web.Declarations != nil {
		for skipped := range n.Children(other) {
			in.ruledOut[skipped] = s.module
		}
	}
	return in.block(n, taken, s)
}

// branch runs two ways of which one is taken, and joins their variables.
func (in *interpreter) branch(s *scope, first, second func() flow) flow {
	at, doubt, before := in.at, in.doubt, maps.Clone(s.variables)
	in.spend(len(before) / 4)
	in.doubt = doubt + 1
	firstEnd := first()
	afterFirst, staysInDoubt := s.variables, in.doubt > doubt+1
	s.variables, in.doubt = before, doubt+1
	secondEnd := second()
	staysInDoubt = staysInDoubt || in.doubt > doubt+1
	// What follows "if unknown: return" may not run.
	if in.at, in.doubt = at, doubt; staysInDoubt || firstEnd != secondEnd && firstEnd != raises && secondEnd != raises {
		in.doubt++
	}
	switch {
	case firstEnd >= returns:
	case secondEnd >= returns:
		s.variables = afterFirst
	default:
		var changed []string
		for name, v := range afterFirst {
			if v != s.variables[name] {
				changed = append(changed, name)
			}
		}
		slices.Sort(changed)
		for _, name := range changed {
			s.variables[name] = in.either(in.read(afterFirst[name]), in.read(s.variables[name]))
		}
	}
	return min(firstEnd, secondEnd)
}

func (in *interpreter) perhaps(s *scope, run func() flow) {
	in.branch(s, run, func() flow { return goesOn })
}

func (in *interpreter) forStatement(n *syntax.Node, s *scope) flow {
	at := in.at
	for _, item := range in.itemsOf(in.evaluate(n.Child(syntax.Iter), s)) {
		doubt, end, hadResult := in.doubt, goesOn, s.result
		if in.at = at; isHole(item) {
			in.perhaps(s, func() flow {
				in.assign(n.First, unknown{}, s)
				return in.block(n, syntax.Body, s)
			})
		} else {
			in.assign(n.First, item, s)
			end = in.block(n, syntax.Body, s)
		}
		if s.result == hadResult {
			in.doubt = doubt
		}
		if end == breaks {
			return goesOn
		} else if end > breaks {
			return end
		}
	}
	return in.block(n, syntax.OrElse, s)
}

// tryStatement takes the body to succeed, unless it is seen to raise. A declaration in a handler that does not run becomes a gap.
func (in *interpreter) tryStatement(n *syntax.Node, s *scope) flow {
	doubt := in.doubt
	// An import is tried when the package may be absent.
	isOptional := n.Child(syntax.Handlers) != nil && (n.First.Kind == syntax.Import || n.First.Kind == syntax.ImportFrom)
	if isOptional {
		in.doubt++
	}
	end := in.block(n, syntax.Body, s)
	if handler := n.Child(syntax.Handlers); end == raises && handler != nil {
		end = in.block(handler, syntax.Body, s)
	} else if end == goesOn {
		end = in.block(n, syntax.OrElse, s)
	}
	if isOptional {
		in.doubt = doubt
	}
	return max(end, in.block(n, syntax.FinalBody, s))
}
