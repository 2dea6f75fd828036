package callchain

import (
	"slices"

	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// The index counts the code of a nested function, and of a property's setter, towards the outer name. This file tells them apart.

// runsWithFunction reports whether a site may run when its outermost function does. isSure is false if it is in a nested
// function that is handed on or returned. One that is only stored does not run.
func (c call) runsWithFunction() (runs, isSure bool) {
	outermost := slices.IndexFunc(c.path, (*syntax.Node).IsFunction)
	isSure = true
	for at := outermost + 1; outermost >= 0 && at < len(c.path)-1; at++ {
		n := c.path[at]
		if !n.IsFunction() && !n.Is(syntax.Lambda) || c.path[at+1].Field != syntax.Body {
			continue
		}
		switch c.fateOf(c.path[outermost], c.path[:at+1]) {
		case stored:
			return false, false
		case handedOn:
			isSure = false
		}
	}
	return true, isSure
}

// fate is what a function does with one that is nested in it.
type fate uint8

const (
	stored fate = iota
	handedOn
	called
)

// fateOf judges the def or lambda at the end of a path by its uses.
func (c call) fateOf(outer *syntax.Node, path []*syntax.Node) (best fate) {
	nested, parent := path[len(path)-1], path[len(path)-2]
	name := c.code.Name(nested)
	switch {
	case parent.Is(syntax.ClassDef), nested.Child(syntax.Decorators) != nil:
		best = handedOn
	case nested.Is(syntax.Lambda) && parent.Is(syntax.Assign) && parent.First.Is(syntax.Name):
		name = c.code.Name(parent.First)
	case nested.Is(syntax.Lambda):
		return c.fateOfValue(path)
	}
	outer.Walk(func(n *syntax.Node) bool {
		if c.code.IsName(n, name) && n.Flags&syntax.Store == 0 {
			best = max(best, c.fateOfValue(c.code.PathAt(c.code.PlaceOf(n))))
		}
		return best != called
	})
	return best
}

func (c call) fateOfValue(path []*syntax.Node) fate {
	outer := call{code: c.code, path: path}.enclosingCall()
	switch parent := path[len(path)-2]; {
	case path[len(path)-1].Field == syntax.Func, outer != nil && frameworks.CallsItsArgument(c.code.Name(outer.First)):
		return called
	case parent.Is(syntax.Assign), parent.Is(syntax.AnnAssign), parent.Is(syntax.Dict), parent.Is(syntax.List):
		return stored
	}
	return handedOn
}

// isInSetter reports whether the site is in the setter or the deleter of a property.
func (c call) isInSetter() bool {
	at := slices.IndexFunc(c.path, (*syntax.Node).IsFunction)
	if at < 0 {
		return false
	}
	decorator := c.path[at].Child(syntax.Decorators)
	return decorator.Is(syntax.Attribute) && (c.code.Name(decorator) == "setter" || c.code.Name(decorator) == "deleter")
}
