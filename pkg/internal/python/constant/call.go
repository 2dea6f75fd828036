package constant

import (
	"slices"
	"strings"

	"github.com/go-python/gpython/py"

	"codemap/pkg/internal/python/syntax"
)

func (in *Interpreter) call(n *syntax.Node) Value {
	if slices.Contains(in.hookedCallsIn(n.Start, n.Start+1), n) {
		return in.onCall(n, in.evaluate)
	}
	var arguments []Value
	for argument := range n.Children(syntax.Args) {
		arguments = append(arguments, in.evaluate(argument))
	}
	keywords := py.StringDict{}
	for keyword := range n.Children(syntax.Keywords) {
		if name, value := in.tree.Name(keyword), in.evaluate(keyword.First); name != "" {
			keywords[name] = value
		} else {
			in.merge(keywords, value)
		}
	}
	name := in.tree.Name(n.First)
	switch n.First.Kind {
	case syntax.Name:
		if _, shadowed := in.scope.find(name); !shadowed {
			return in.builtin(name, arguments, keywords)
		}
	case syntax.Attribute:
		return in.method(n.First.First, name, arguments, keywords)
	default:
		in.evaluate(n.First)
	}
	return nil
}

func (in *Interpreter) builtin(name string, arguments []Value, keywords py.StringDict) Value {
	switch {
	case name == "dict":
		for _, argument := range arguments {
			in.merge(keywords, argument)
		}
		return keywords
	case name == "getattr" && len(arguments) >= 2:
		return in.combine(arguments[0], arguments[1], attributeOf)
	case name == "str" && len(arguments) == 1:
		return in.combine(py.String(""), arguments[0], in.concatenate)
	case slices.Contains([]string{"list", "tuple", "set", "frozenset", "sorted", "reversed"}, name) && len(arguments) <= 1:
		// No caller depends on the order of items.
		list := newList(nil)
		for _, argument := range arguments {
			list.Extend(in.itemsOfAny(argument))
		}
		return list
	}
	return nil
}

func (in *Interpreter) method(owner *syntax.Node, name string, arguments []Value, keywords py.StringDict) Value {
	receiver, last := in.evaluate(owner), Value(keywords)
	if len(arguments) > 0 {
		last = arguments[len(arguments)-1]
	}
	if _, isRef := receiver.(Ref); isRef && owner.Kind == syntax.Name && (name == "extend" || name == "append") {
		receiver = newList(items(receiver)) // an imported __all__ that grows
		in.scope.values[in.tree.Name(owner)] = receiver
	}
	if in.mutate(receiver, name, last) {
		return nil
	}
	return in.combine(receiver, nil, func(receiver, _ Value) Value {
		switch receiver := receiver.(type) {
		case py.String:
			if len(keywords) == 0 {
				return in.stringMethod(receiver, name, arguments)
			}
		case py.StringDict:
			return in.dictMethod(receiver, name, arguments)
		case *py.List, Ref:
			if name == "copy" {
				return newList(in.itemsOfAny(receiver))
			}
		}
		return nil
	})
}

func (in *Interpreter) dictMethod(dict py.StringDict, name string, arguments []Value) Value {
	switch {
	case name == "keys":
		return newList(in.itemsOfAny(dict))
	case name == "values":
		return newList(in.dictValues(dict))
	case name == "items":
		pairs := in.itemsOfAny(dict)
		for i, key := range pairs {
			if !isSplice(key) {
				pairs[i] = newList([]Value{key, dict[Pattern(key)]})
			}
		}
		return newList(pairs)
	case (name == "get" || name == "pop") && len(arguments) > 0:
		if found, known := truth(in.compare(syntax.In, arguments[0], dict)); known && !found {
			return append(arguments[:len(arguments):len(arguments)], py.None)[1]
		}
		return in.subscript(dict, arguments[0])
	}
	return nil
}

func (in *Interpreter) stringMethod(receiver py.String, name string, arguments []Value) Value {
	text, known := String(receiver)
	switch {
	case !in.spend(len(text)):
		return nil
	case name == "format":
		if len(arguments) == 1 {
			text = strings.Replace(text, "{0}", "{}", 1)
		}
		return in.interpolate(strings.Split(text, "{}"), "{}", arguments)
	case name == "join" && len(arguments) == 1:
		parts := in.itemsOfAny(arguments[0])
		pieces := slices.Repeat([]string{text}, len(parts)+1)
		pieces[0], pieces[len(parts)] = "", ""
		return in.interpolate(pieces, "", parts)
	case !known || slices.ContainsFunc(arguments, func(argument Value) bool { return !isKnownScalar(argument) }):
		return nil
	}
	switch name {
	case "splitlines":
		return in.stringMethod(py.String(strings.TrimSuffix(text, "\n")), "split", []Value{py.String("\n")})
	case "lower":
		return py.String(strings.ToLower(text))
	case "rsplit", "rpartition", "partition":
		return splitOnce(text, name, arguments)
	case "replace":
		if len(arguments) != 2 || !in.spend(len(text)*len(Pattern(arguments[1]))) {
			return nil
		}
		fallthrough
	case "split", "strip", "lstrip", "rstrip", "startswith", "endswith":
		return callGPython(receiver, name, arguments)
	}
	return nil
}

// splitOnce implements partition, rpartition and rsplit(separator, 1), which gpython lacks.
func splitOnce(text, method string, arguments []Value) Value {
	if len(arguments) == 0 || method == "rsplit" && (len(arguments) != 2 || arguments[1] != py.Int(1)) {
		return nil
	}
	separator := Pattern(arguments[0])
	at := strings.LastIndex(text, separator)
	if method == "partition" {
		at = strings.Index(text, separator)
	}
	if at < 0 {
		return nil
	}
	before, after := py.String(text[:at]), py.String(text[at+len(separator):])
	if method == "rsplit" {
		return newList([]Value{before, after})
	}
	return newList([]Value{before, arguments[0], after})
}

func callGPython(receiver Value, method string, arguments []Value) (result Value) {
	// gpython panics on some arguments of the wrong type.
	defer func() {
		if recover() != nil {
			result = nil
		}
	}()
	bound, err := py.GetAttrString(receiver, method)
	if err != nil {
		return nil
	}
	return orUnknown(py.Call(bound, arguments, nil))
}
