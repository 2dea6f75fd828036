package infer

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/stdlib"
)

// duckMethods are what libraries call on files, mappings and the like, whatever their class.
var duckMethods = []string{
	"read", "readline", "readinto", "write", "writelines", "flush", "close", "aclose", "seek", "tell", "fileno", "isatty", "keys", "items", "get",
	"find_spec", "create_module", "exec_module", "invalidate_caches",
}

// findPassedToLibraries marks the classes that are passed to outside code, or
// whose instances are. That code may call their methods, and no site would show it.
func (r *resolver) findPassedToLibraries() {
	for _, u := range r.units {
		for _, s := range u.code.Stores {
			for owner := range r.each(r.onlyKind(valueOf(r, u, s.Receiver), outsideKind)) {
				r.notePassedValue(valueOf(r, u, s.Value), r.texts[owner.outsideName()]+"."+u.code.Words[s.Word])
			}
		}
		for _, e := range u.code.Exprs {
			if e.Op != facts.OpCall || u.epochs[e.A] == 0 || r.traits[u.memo[e.A].value].hasProjectAtom {
				continue
			}
			for callee := range r.each(u.memo[e.A].value) {
				if callee.kind == outsideKind && (firstPart(r.texts[callee.outsideName()]) != "builtins" || slices.Contains([]string{"builtins.print", "builtins.dict"}, r.texts[callee.outsideName()])) {
					r.notePassedArguments(u, facts.ID(e.B), r.texts[callee.outsideName()])
				}
			}
		}
	}
}

func (r *resolver) notePassedArguments(u *unit, arguments facts.ID, callee string) {
	for argument := range u.code.Items(arguments) {
		if e := u.code.Exprs[argument]; e.Op == facts.OpKeyword {
			argument = facts.ID(e.B)
		} else if callee == "builtins.print" {
			continue
		}
		r.notePassedValue(valueOf(r, u, argument), callee)
	}
}

func (r *resolver) notePassedValue(v value, taker string) {
	for a := range r.each(v) {
		switch {
		case a.kind == instanceKind:
			for _, c := range r.classes[a.class()].mro {
				c.givenTo = cmp.Or(c.givenTo, taker)
			}
		case a.kind == classKind && !stdlib.Has(taker) && firstPart(taker) != "builtins" && !frameworks.IsTestTool(firstPart(taker)):
			r.classes[a.class()].isPassedToLibrary = true
		}
	}
}
