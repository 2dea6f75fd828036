package constant

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-python/gpython/py"

	"codemap/pkg/internal/python/facts"
)

// Value is a py.String, py.Int, py.Bool, py.None, a *py.List (for every kind of
// sequence), a py.StringDict, a Ref, a choice between values, or nil for unknown.
type Value = py.Object

const (
	wildcard     = facts.Wildcard
	placeholders = facts.Wildcard + facts.ModuleName + facts.PackageName
)

// Ref is something in another module. Module may be relative (".a") or hold placeholders.
type Ref struct {
	Module string
	Path   string // dotted attributes; empty for the module itself
}

// Type implements py.Object.
func (Ref) Type() *py.Type { return py.ObjectType }

func (r Ref) attribute(name string) Ref {
	return Ref{r.Module, strings.TrimPrefix(r.Path+"."+name, ".")}
}

// definition is a function or class of this file, by its name. Only its __name__ can be read.
type definition string

func (definition) Type() *py.Type { return py.ObjectType }

// splice stands in a list for all the items of a sequence that is not known here, as in ["a", *other.names].
type splice struct{ of Value }

func (splice) Type() *py.Type { return py.ObjectType }

// choice is one of several values, none of them a choice.
type choice []Value

func (choice) Type() *py.Type { return py.ObjectType }

const maxAlternatives = 4096

// Either returns a value that is one of values.
func Either(values ...Value) Value {
	var all choice
	for _, value := range values {
		all = append(all, Alternatives(value)...)
	}
	switch {
	case len(all) == 1:
		return all[0]
	case len(all) == 0, len(all) > maxAlternatives:
		return nil
	}
	return all
}

// Alternatives returns the values that v may have.
func Alternatives(v Value) []Value {
	if several, ok := v.(choice); ok {
		return several
	}
	return []Value{v}
}

// Pattern returns v as a string in which placeholders stand for the unknown parts. If v is not a string, that is one wildcard.
func Pattern(v Value) string {
	if text, ok := v.(py.String); ok {
		return string(text)
	}
	// "module.__name__" is the module's dotted name. A capital letter suggests a class, whose __name__ is not dotted.
	if ref, ok := v.(Ref); ok {
		if path, isName := strings.CutSuffix("."+ref.Path, ".__name__"); isName && path == strings.ToLower(path) && !strings.HasPrefix(ref.Module, ".") {
			return ref.Module + path
		}
	}
	return wildcard
}

// String returns v if it is one fully known string.
func String(v Value) (string, bool) {
	text := Pattern(v)
	return text, !strings.ContainsAny(text, placeholders)
}

// Text returns a string as a Value.
func Text(s string) Value { return py.String(s) }

// Contents is what a sequence of strings holds, in any of its alternatives.
type Contents struct {
	Strings []string
	Spliced []Ref // sequences of other modules whose items are included
	Open    bool  // there may be more
}

// ContentsOf lists the strings of a sequence or the keys of a dictionary.
func ContentsOf(v Value) (contents Contents) {
	for _, alternative := range Alternatives(v) {
		for _, item := range items(alternative) {
			if included, ok := item.(splice); ok {
				ref, isRef := included.of.(Ref)
				if isRef {
					contents.Spliced = append(contents.Spliced, ref)
				}
				contents.Open = contents.Open || !isRef
				continue
			}
			for _, value := range Alternatives(item) {
				text, known := String(value)
				if known {
					contents.Strings = append(contents.Strings, text)
				}
				contents.Open = contents.Open || !known
			}
		}
	}
	return contents
}

// Entries returns the entries of a dictionary, from all of its alternatives.
func Entries(v Value) map[string]Value {
	entries := map[string]Value{}
	for _, alternative := range Alternatives(v) {
		if dict, ok := alternative.(py.StringDict); ok {
			maps.Copy(entries, dict)
		}
	}
	delete(entries, wildcard)
	return entries
}

// items returns what iterating over v gives. A dictionary's keys come sorted.
func items(v Value) []Value {
	switch v := v.(type) {
	case *py.List:
		return v.Items
	case py.StringDict:
		keys := make([]Value, 0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if key == wildcard {
				keys = append(keys, splice{})
			} else {
				keys = append(keys, py.String(key))
			}
		}
		return keys
	}
	return []Value{splice{v}}
}

func isSplice(v Value) bool {
	_, ok := v.(splice)
	return ok
}

// isKnown reports whether gpython may be handed v: a plain value, or a flat list of those.
func isKnown(v Value) bool {
	if list, ok := v.(*py.List); ok {
		return !slices.ContainsFunc(list.Items, func(item Value) bool { return !isKnownScalar(item) })
	}
	return isKnownScalar(v)
}

func isKnownScalar(v Value) bool {
	switch v.(type) {
	case py.Int, py.Bool, py.NoneType:
		return true
	}
	_, known := String(v)
	return known
}

func newList(values []Value) *py.List { return &py.List{Items: values} }

// truth returns whether v is true, if that is known.
func truth(v Value) (value, known bool) {
	switch v := v.(type) {
	case *py.List:
		// An empty container is usually filled by code that is not followed.
		return true, slices.ContainsFunc(v.Items, func(item Value) bool { return !isSplice(item) })
	case Ref:
		return true, v.Path == ""
	}
	if !isKnownScalar(v) {
		return false, false
	}
	result, err := py.MakeBool(v)
	return result == py.True, err == nil
}
