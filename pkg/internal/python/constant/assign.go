package constant

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-python/gpython/py"

	"codemap/pkg/internal/python/syntax"
)

// bind assigns a variable. In a branch that may not be taken, the old value remains an alternative.
func (in *Interpreter) bind(name string, value Value) {
	if old, bound := in.scope.values[name]; bound && in.uncertain > 0 {
		value = Either(old, value)
		in.spend(len(Alternatives(value)))
	}
	in.scope.values[name] = value
}

func (in *Interpreter) bindImports(n *syntax.Node) {
	for alias := range n.Children(syntax.Names) {
		path, as := in.tree.Path(alias), in.tree.Name(alias.Child(syntax.AsName))
		switch {
		case n.Kind == syntax.ImportFrom:
			in.bind(cmp.Or(as, path), Ref{strings.Repeat(".", in.tree.Level(n)) + in.tree.Path(n), path})
		case as != "":
			in.bind(as, Ref{Module: path})
		default:
			top, _, _ := strings.Cut(path, ".")
			in.bind(top, Ref{Module: top})
		}
	}
}

func (in *Interpreter) assign(target *syntax.Node, value Value) {
	switch target.Kind {
	case syntax.Name:
		in.bind(in.tree.Name(target), value)
		in.applyAdditions(in.tree.Name(target), value)
	case syntax.Starred:
		in.assign(target.First, nil)
	case syntax.Tuple, syntax.List:
		position := 0
		for element := range target.Children(syntax.Elts) {
			if element.Kind == syntax.Starred {
				value = nil
			}
			in.assign(element, in.subscript(value, py.Int(position)))
			position++
		}
	case syntax.Subscript:
		switch container := in.evaluate(target.First).(type) {
		case py.StringDict:
			container[dictKey(in.evaluate(target.Child(syntax.Index)))] = value
		case *py.List:
			container.Append(splice{})
		}
	}
}

func (in *Interpreter) augment(n *syntax.Node) {
	old, addition := in.evaluate(n.First), in.evaluate(n.Child(syntax.Value))
	if n.Op == syntax.Add && in.mutate(old, "extend", addition) || n.Op == syntax.BitOr && in.mutate(old, "update", addition) {
		return
	}
	in.assign(n.First, in.combine(old, addition, func(a, b Value) Value { return in.operate(n.Op, a, b) }))
}

// mutate applies a method such as append to a container, and reports whether it was such a method.
// In a branch that may not be taken, additions count and removals do not, so that no item is missed.
func (in *Interpreter) mutate(receiver Value, method string, argument Value) (changed bool) {
	for _, alternative := range Alternatives(receiver) {
		switch container := alternative.(type) {
		case *py.List:
			changed = in.mutateList(container, method, argument)
		case py.StringDict:
			if changed = method == "update"; changed {
				in.merge(container, argument)
			}
		}
	}
	return changed
}

func (in *Interpreter) mutateList(list *py.List, method string, argument Value) bool {
	switch method {
	case "append", "add", "insert":
		list.Append(argument)
	case "extend", "update":
		list.Extend(in.itemsOfAny(argument))
	case "remove", "discard":
		if text, known := String(argument); known && in.uncertain == 0 && in.spend(len(list.Items)) {
			list.Items = slices.DeleteFunc(slices.Clone(list.Items), func(item Value) bool { return Pattern(item) == text })
		}
	default:
		return false
	}
	return true
}

// itemsOfAny returns the items of every sequence that v may be.
func (in *Interpreter) itemsOfAny(v Value) (all []Value) {
	for _, alternative := range Alternatives(v) {
		more := items(alternative)
		if !in.spend(len(more)) {
			return []Value{splice{}}
		}
		all = append(all, more...)
	}
	return all
}

func (in *Interpreter) merge(dict py.StringDict, other Value) {
	for _, alternative := range Alternatives(other) {
		if entries, ok := alternative.(py.StringDict); ok && in.spend(len(entries)) {
			maps.Copy(dict, entries)
		} else {
			dict[wildcard] = nil
		}
	}
}

// dictKey returns the key to store an entry under. All keys that are not known strings share the wildcard.
func dictKey(key Value) string {
	if text, known := String(key); known {
		return text
	}
	return wildcard
}
