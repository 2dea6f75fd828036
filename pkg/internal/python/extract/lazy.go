package extract

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/python/constant"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// lazyNames steps through a module's __getattr__ once for each name that it tests for (PEP 562).
func (c *computedFinder) lazyNames(interpreter *constant.Interpreter, module *constant.Scope) {
	parameters := c.moduleGetattr.Parameters()
	if len(parameters) == 0 {
		return
	}
	c.via = "lazy_getattr"
	names := c.namesTestedFor(c.Name(parameters[0]), func(n *syntax.Node) constant.Value { return interpreter.Evaluate(n, module) })
	for _, name := range names {
		for _, value := range interpreter.Call(c.moduleGetattr, module, constant.Text(name)) {
			if ref, ok := value.(constant.Ref); ok && !strings.Contains(ref.Module, facts.Wildcard) {
				c.out.LazyNames = append(c.out.LazyNames, facts.LazyName{Name: name, Target: facts.Ref(ref)})
			}
		}
	}
	if c.servesOtherNames(names) {
		interpreter.Call(c.moduleGetattr, module)
	}
}

// servesOtherNames reports whether __getattr__ may serve names besides those it tests for: it tests for none, or one of its imports was never reached.
func (c *computedFinder) servesOtherNames(tested []string) bool {
	return len(tested) == 0 || slices.ContainsFunc(c.calls, func(call *syntax.Node) bool {
		return !c.reached[call] && c.moduleGetattr.Start <= call.Start && call.End <= c.moduleGetattr.End
	})
}

// namesTestedFor collects the strings that __getattr__ compares its parameter with or looks it up in.
func (c *computedFinder) namesTestedFor(parameter string, evaluate evaluator) (names []string) {
	add := func(value constant.Value) {
		if text, known := constant.String(value); known {
			names = append(names, text)
		}
		names = append(names, constant.ContentsOf(value).Strings...)
	}
	c.moduleGetattr.Walk(func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Compare && c.IsName(n.First, parameter):
			add(evaluate(n.First.Next))
		case n.Kind == syntax.Subscript && c.IsName(n.Child(syntax.Index), parameter):
			add(evaluate(n.First))
		case n.Kind == syntax.Call && n.First.Kind == syntax.Attribute && c.IsName(n.Child(syntax.Args), parameter):
			add(evaluate(n.First.First))
		case n.Kind == syntax.For && n.Child(syntax.Iter).Kind == syntax.Call && c.Name(n.Child(syntax.Iter).First) == "items":
			// "for module, names in TABLE.items(): if name in names"
			for _, value := range constant.Entries(evaluate(n.Child(syntax.Iter).First.First)) {
				names = append(names, constant.ContentsOf(value).Strings...)
			}
		}
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// attach handles lazy_loader.attach(__name__, submodules, submod_attrs).
func (c *computedFinder) attach(call *syntax.Node, evaluate evaluator) constant.Value {
	outer := c.via
	c.via = "lazy_getattr"
	for _, name := range constant.ContentsOf(evaluate(c.Argument(call, frameworks.LazySubmodules.Position, frameworks.LazySubmodules.Keyword))).Strings {
		c.addDynamicImport(call, "."+name)
	}
	attributes := constant.Entries(evaluate(c.Argument(call, frameworks.LazyAttributes.Position, frameworks.LazyAttributes.Keyword)))
	for _, module := range slices.Sorted(maps.Keys(attributes)) {
		c.addDynamicImport(call, "."+module)
		for _, name := range constant.ContentsOf(attributes[module]).Strings {
			c.out.LazyNames = append(c.out.LazyNames, facts.LazyName{Name: name, Target: facts.Ref{Module: "." + module, Path: name}})
		}
	}
	c.via = outer
	return nil
}
