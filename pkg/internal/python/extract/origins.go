package extract

import (
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// origins says which strings a URL may be. Unlike package constant it follows attributes of self and parameters, and ignores the
// flow of control: a name may be whatever the file assigns to it.
type origins struct {
	tree *syntax.Tree
	// assigned holds the values of each local, global and attribute. One that is not known has a nil node.
	assigned map[variable][]origin
	// functions and calls are by last name.
	functions map[string][]*syntax.Node
	calls     map[string][]origin
	returns   map[*syntax.Node][]origin
	known     map[*syntax.Node][]string
}

// origin is an expression, and the function that it is in.
type origin struct{ node, function *syntax.Node }

// variable is a local of a function, a global, or an attribute of any class of the file.
type variable struct {
	function    *syntax.Node
	name        string
	isAttribute bool
}

// routeMark stands on both sides of a route's name, in the place of the URL that reverse gives for it.
const routeMark = "\x03"

// mostTexts bounds the strings that one expression may be. With more, it may be anything.
const mostTexts = 200

var anyText = []string{facts.Wildcard}

func newOrigins(f *file) *origins {
	o := &origins{f.Tree, map[variable][]origin{}, map[string][]*syntax.Node{}, map[string][]origin{}, map[*syntax.Node][]origin{}, map[*syntax.Node][]string{}}
	o.collect(f.Root, nil, false)
	return o
}

func (o *origins) collect(parent, function *syntax.Node, inClass bool) {
	for n := parent.First; n != nil; n = n.Next {
		switch {
		case n.IsFunction():
			o.functions[o.tree.Name(n)] = append(o.functions[o.tree.Name(n)], n)
			o.collect(n, n, false)
			continue
		case n.Is(syntax.Call):
			o.calls[o.tree.Name(n.First)] = append(o.calls[o.tree.Name(n.First)], origin{n, function})
		case n.Is(syntax.Return), n.Is(syntax.Yield):
			o.returns[function] = append(o.returns[function], origin{n.First, function})
		case n.Flags&syntax.Store != 0 && (n.Is(syntax.Name) || n.Is(syntax.Attribute)):
			key := variable{function, o.tree.Name(n), n.Is(syntax.Attribute) || inClass}
			if key.isAttribute {
				key.function = nil
			}
			for _, value := range o.valuesGivenBy(parent) {
				o.assigned[key] = append(o.assigned[key], origin{value, function})
			}
		}
		o.collect(n, function, inClass || n.Is(syntax.ClassDef))
	}
}

// valuesGivenBy returns what a statement assigns to its target.
func (o *origins) valuesGivenBy(statement *syntax.Node) []*syntax.Node {
	switch iterated, value := statement.Child(syntax.Iter), statement.Child(syntax.Value); {
	case statement.Is(syntax.WithItem):
		return []*syntax.Node{statement.First}
	case iterated.Is(syntax.List), iterated.Is(syntax.Tuple):
		return slices.Collect(iterated.Children(syntax.Elts))
	case statement.Is(syntax.AugAssign):
		return []*syntax.Node{statement}
	case statement.Is(syntax.Assign), statement.Is(syntax.AnnAssign), statement.Is(syntax.NamedExpr):
		return []*syntax.Node{value}
	}
	return []*syntax.Node{nil}
}

// textsOf returns the strings that an expression may be, with Wildcard for what is not known.
func (o *origins) textsOf(at origin) []string {
	if at.node == nil {
		return anyText
	}
	if texts, isKnown := o.known[at.node]; isKnown {
		return texts
	}
	o.known[at.node] = anyText // for an expression that depends on itself
	if texts := lists.SortedSet(slices.Clone(o.compute(at))); len(texts) > 0 && len(texts) <= mostTexts {
		o.known[at.node] = texts
	}
	return o.known[at.node]
}

// textsOfAll returns what some values may be. A += adds to each of the others.
func (o *origins) textsOfAll(all []origin) (texts []string) {
	var ends []string
	for _, at := range all {
		if at.node.Is(syntax.AugAssign) {
			ends = append(ends, o.textsOf(origin{at.node.Child(syntax.Value), at.function})...)
		} else if texts = append(texts, o.textsOf(at)...); len(texts) > mostTexts*mostTexts {
			return anyText
		}
	}
	if ends != nil {
		texts = append(texts, joined(joined(texts, ends), anyText)...)
	}
	return texts
}

func (o *origins) compute(at origin) []string {
	n, tree := at.node, o.tree
	part := func(child *syntax.Node) []string { return o.textsOf(origin{child, at.function}) }
	switch {
	case n.IsString():
		return []string{tree.StringValue(n)}
	case n.Is(syntax.Text):
		return []string{tree.Text(n)}
	case n.Is(syntax.FormattedValue):
		return part(n.First)
	case n.Is(syntax.JoinedStr), n.Is(syntax.BinOp) && n.Op == syntax.Add:
		texts := []string{""}
		for child := n.First; child != nil; child = child.Next {
			texts = joined(texts, part(child))
		}
		return texts
	case n.Is(syntax.BinOp) && n.Op == syntax.Mod:
		values := n.First.Next
		if values.Is(syntax.Tuple) {
			values = values.First
		}
		return filled(part(n.First), "%", "%s", func() []string { return part(values) })
	case n.Is(syntax.IfExp):
		return slices.Concat(part(n.Child(syntax.Body)), part(n.Child(syntax.OrElse)))
	case n.Is(syntax.Name):
		return o.textsOfName(at)
	case n.Is(syntax.Attribute) && (tree.IsName(n.First, "self") || tree.IsName(n.First, "cls")):
		return slices.Concat(o.textsOfAll(o.assigned[variable{name: tree.Name(n), isAttribute: true}]), o.resultsOf(tree.Name(n)))
	case n.Is(syntax.Call):
		return o.textsOfCall(n, part)
	}
	return anyText
}

func (o *origins) textsOfCall(call *syntax.Node, part func(*syntax.Node) []string) []string {
	tree, callee := o.tree, call.First
	switch name := tree.Name(callee); {
	case slices.Contains(frameworks.URLBuilders, name):
		return joined(joined([]string{routeMark}, part(tree.Argument(call, 0, "viewname"))), []string{routeMark})
	case name == "format" && callee.Is(syntax.Attribute):
		return filled(part(callee.First), "{", "{}", func() []string { return part(tree.Argument(call, 0, "")) })
	case callee.Is(syntax.Name), callee.Is(syntax.Attribute) && (tree.IsName(callee.First, "self") || tree.IsName(callee.First, "cls")):
		return o.resultsOf(name)
	}
	return anyText
}

func (o *origins) resultsOf(name string) (texts []string) {
	for _, function := range o.functions[name] {
		if o.returns[function] == nil { // a subclass in another file may define it
			return anyText
		}
		texts = append(texts, o.textsOfAll(o.returns[function])...)
	}
	return texts
}

func (o *origins) textsOfName(at origin) []string {
	name := o.tree.Name(at.node)
	values := o.assigned[variable{function: at.function, name: name}]
	if at.function != nil {
		parameters := at.function.Parameters()
		if position := slices.IndexFunc(parameters, func(p *syntax.Node) bool { return o.tree.Name(p) == name }); position >= 0 {
			values = slices.Concat(values, o.argumentsFor(at.function, parameters, position))
		}
	}
	if values == nil {
		values = o.assigned[variable{name: name}]
	}
	return o.textsOfAll(values)
}

// argumentsFor returns what the file's calls give to a parameter. Without any call, its callers are elsewhere, and it may be anything.
func (o *origins) argumentsFor(function *syntax.Node, parameters []*syntax.Node, position int) (values []origin) {
	parameter, first := parameters[position], o.tree.Name(parameters[0])
	isMethod := first == "self" || first == "cls"
	if isMethod {
		position--
	}
	for _, call := range o.calls[o.tree.Name(function)] {
		// Otherwise self.client.get(url) would count as a call of the test's own get.
		if callee := call.node.First; isMethod != callee.Is(syntax.Attribute) || isMethod && !callee.First.Is(syntax.Name) && !callee.First.Is(syntax.Call) {
			continue
		}
		value := origin{o.tree.Argument(call.node, position, o.tree.Name(parameter)), call.function}
		if next := parameter.Next; value.node == nil && next != nil && (next.Field == syntax.Defaults || next.Field == syntax.KwDefaults) {
			if value = (origin{node: next}); next.Is(syntax.Constant) && !next.IsString() {
				continue // None stands for a value that the function then assigns
			}
		}
		values = append(values, value)
	}
	if o.calls[o.tree.Name(function)] == nil {
		return []origin{{}}
	}
	return values
}

// joined returns each start with each end. Nothing is added after a query has begun, since that does not change the route.
func joined(starts, ends []string) (texts []string) {
	if len(starts)*len(ends) > mostTexts {
		ends = anyText
	}
	for _, start := range starts {
		if strings.Contains(start, "?") {
			texts = append(texts, start)
			continue
		}
		for _, end := range ends {
			texts = append(texts, start+end)
		}
	}
	return texts
}

// filled returns formats up to their first field. A format that starts with a plain field starts with the first value.
func filled(formats []string, field, plainField string, firstValue func() []string) (texts []string) {
	for _, format := range formats {
		starts := []string{""}
		if rest, startsWithValue := strings.CutPrefix(format, plainField); startsWithValue {
			starts, format = firstValue(), rest
		}
		if before, _, hasField := strings.Cut(format, field); hasField {
			format = before + facts.Wildcard
		}
		texts = append(texts, joined(starts, []string{format})...)
	}
	return texts
}
