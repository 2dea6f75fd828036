package change

import (
	"cmp"
	"maps"
	"slices"
)

// Difference is what a change does to one file.
type Difference struct {
	// Symbols are those of the new side that are new, differ, or use a name whose import does.
	Symbols []string
	// Rebound are the names that another import now binds, and Unbound those that none does any more.
	Rebound, Unbound []string
	// Code is set if what runs on import differs, and Script if the main guard does.
	Code, Script bool
	// LooseImport is set if an import differs whose name the module does not use: it is there for others, or for its effect.
	LooseImport bool
	// MayFail is set if something differs that is evaluated on import.
	MayFail bool
	// Any is set if more than comments and layout differ.
	Any bool
}

// forget lets go of the syntax, which is most of an outline's memory.
func (o *Outline) forget() {
	o.tree, o.buffer, o.bindings, o.code, o.script = nil, nil, nil, part{}, part{}
	for _, p := range o.symbols {
		p.nodes = nil
	}
}

// Compare returns how a file's new text differs from its old. After it, the outlines serve only the two functions below.
func Compare(before, after *Outline) Difference {
	defer before.forget()
	defer after.forget()
	readable := before.readable && after.readable
	d := Difference{Code: !readable || before.code.digest != after.code.digest, Script: before.script.digest != after.script.digest}
	names, used := map[string]bool{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(before.bindings)) {
		if now := after.bindings[name]; now == nil {
			names[name], d.Unbound = true, append(d.Unbound, name)
		} else if now.digest != before.bindings[name].digest {
			names[name], d.Rebound = true, append(d.Rebound, name)
		}
	}
	for name := range after.bindings {
		if before.bindings[name] == nil {
			names[name] = true
		}
	}
	displaced := displacedSymbols(before, after)
	for _, name := range slices.Sorted(maps.Keys(after.symbols)) {
		now, earlier := after.symbols[name], cmp.Or(before.symbols[name], new(part))
		if len(names) > 0 && after.mentions(now, names, used) || earlier.digest != now.digest || displaced[name] {
			d.Symbols = append(d.Symbols, name)
		}
		d.MayFail = d.MayFail || displaced[name] || now.onImport != earlier.onImport && now.onImport != 0
	}
	d.Code, d.Script = after.mentions(&after.code, names, used) || d.Code, after.mentions(&after.script, names, used) || d.Script
	for name, earlier := range before.symbols {
		if d.Any = d.Any || after.symbols[name] == nil; len(d.Unbound) > 0 {
			before.mentions(earlier, names, used)
		}
	}
	d.Any = d.Any || d.Code || d.Script || d.Symbols != nil || len(names) > 0
	delete(names, "__doc__")
	delete(used, "__doc__")
	d.LooseImport, d.MayFail = len(used) < len(names), d.MayFail || len(names) > len(d.Unbound)
	return d
}

// displacedSymbols returns those that have changed places, and whose definition may depend on its place.
func displacedSymbols(before, after *Outline) map[string]bool {
	common := func(o, other *Outline) []string {
		return slices.DeleteFunc(slices.Clone(o.order), func(name string) bool { return other.symbols[name] == nil })
	}
	displaced, earlier := map[string]bool{}, common(before, after)
	for i, name := range common(after, before) {
		displaced[name] = i < len(earlier) && earlier[i] != name && after.symbols[name].onImport != 0
	}
	return displaced
}

// IsSame reports whether two files, or two versions of one, define a symbol alike.
func IsSame(a, b *Outline, name string) bool {
	return a.symbols[name] != nil && b.symbols[name] != nil && a.symbols[name].digest == b.symbols[name].digest
}

// CompareHeaders reports whether two versions of a definition have the same signature, and the same decorators.
func CompareHeaders(before, after *Outline, name string) (sameSignature, sameDecorators bool) {
	a, b := before.symbols[name], after.symbols[name]
	if a == nil || b == nil {
		return false, false
	}
	return a.signature == b.signature, a.decorators == b.decorators
}
