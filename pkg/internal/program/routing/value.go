package routing

import (
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// value is a string, an int, a bool, or one of this package's types. All are comparable. nil stands for "not bound".
type value any

type (
	// unknown is any value. Its place is set only in a list.
	unknown struct{ place }
	none    struct{}
	// outside is something of a library or a builtin, by its dotted name. "()" marks the result of a call.
	outside string
	// hole stands in a list for any number of unknown items.
	hole struct{ place }
	// native is a callable that this package implements.
	native struct{ run func(arguments) value }
)

// place is a line of a module.
type place struct {
	module *module
	line   int
}

// list is a list, a tuple or a set.
type list struct {
	items   []value
	isTuple bool
}

// add appends an item. One that is not known keeps its place, so that a gap can name the line.
func (l *list) add(item value, at place) {
	if isUnknown(item) || strings.Contains(textOfOutside(item), "()") {
		item = unknown{at}
	}
	l.items = append(l.items, item)
}

func listOf(items ...value) *list { return &list{items: items} }

func isUnknown(v value) bool {
	_, is := v.(unknown)
	return is
}

func isHole(v value) bool {
	_, is := v.(hole)
	return is
}

func (l *list) hasHole() bool { return slices.ContainsFunc(l.items, isHole) }

// dict is a dictionary, or the attributes of an instance.
type dict struct {
	keys   []value
	values map[value]value
	isOpen bool // it may have other keys
	// doubt is that of the code that made it. An assignment under more doubt may not happen.
	doubt int
}

func (d *dict) set(key, v value) {
	if d.values == nil {
		d.values = map[value]value{}
	}
	if d.values[key] == nil {
		d.keys = append(d.keys, key)
	}
	d.values[key] = v
}

// isKnown reports whether a value can be compared with others.
func isKnown(v value) bool {
	switch v := v.(type) {
	case nil, unknown, outside, hole:
		return false
	case string:
		return !strings.Contains(v, facts.Wildcard)
	}
	return true
}

// isGiven reports whether an optional argument has a value other than None.
func isGiven(v value) bool { return v != nil && v != none{} }

// textOf returns what str() gives, with wildcards.
func textOf(v value) string {
	switch v := v.(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	}
	return facts.Wildcard
}

// textOr returns the text of an optional argument.
func textOr(v value, otherwise string) string {
	if !isGiven(v) {
		return otherwise
	}
	return textOf(v)
}

// truth returns a value as a condition.
func truth(v value) (isTrue, isDecided bool) {
	switch v := v.(type) {
	case nil, unknown, outside:
		return false, false
	case none:
		return false, true
	case bool:
		return v, true
	case int:
		return v != 0, true
	case string:
		return v != "", v == "" || strings.Trim(v, facts.Wildcard) != ""
	case *list:
		return len(v.items) > 0, len(v.items) == 0 || slices.ContainsFunc(v.items, func(item value) bool { return !isHole(item) })
	case *dict:
		return len(v.keys) > 0, len(v.keys) > 0 || !v.isOpen
	}
	return true, true
}

// decided returns a bool, or an unknown value.
func decided(isTrue, isDecided bool) value {
	if !isDecided {
		return unknown{}
	}
	return isTrue
}

// itemsOf returns what iterating over a value gives.
func (in *interpreter) itemsOf(v value) []value {
	switch v := v.(type) {
	case *list:
		in.spend(len(v.items) / 2)
		return slices.Clone(v.items)
	case *dict:
		if v.isOpen {
			return append(slices.Clone(v.keys), hole{in.at})
		}
		return slices.Clone(v.keys)
	}
	return []value{hole{in.at}}
}

// either returns a value that covers both ways through a branch.
func (in *interpreter) either(a, b value) value {
	if a == nil || a == b {
		return b
	} else if b == nil {
		return a
	}
	_, isList := a.(*list)
	_, otherIsList := b.(*list)
	if isList || otherIsList {
		return in.eitherList(a, b)
	}
	if first, second := routerOf(a), routerOf(b); first != nil && second != nil && first.Router == second.Router && first.prefix == second.prefix && first.name == second.name {
		second.absorb(first)
		return b
	}
	// Code that goes on to use an object has ruled None out.
	if _, isObject := a.(*instance); isObject && b == (none{}) {
		return a
	} else if _, isObject := b.(*instance); isObject && a == (none{}) {
		return b
	}
	return unknown{}
}

// eitherList joins two lists of entries, since listing a route that may exist is the aim. The items of other lists lose their positions.
func (in *interpreter) eitherList(a, b value) value {
	joined, count := new(list), map[value]int{}
	for _, side := range [...]value{a, b} {
		if side == (none{}) {
			continue
		}
		for _, item := range in.itemsOf(side) {
			if count[item]++; count[item] == 1 {
				joined.items = append(joined.items, item)
			}
		}
	}
	if slices.ContainsFunc(joined.items, func(item value) bool { return !isEntry(item) && count[item] == 1 }) && !joined.hasHole() {
		joined.items = append(joined.items, hole{in.at})
	}
	return joined
}
