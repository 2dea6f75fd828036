package imports

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/stdlib"
)

// evidence tells how the project's own imports spell a folder. It settles whether "a/b/" is imported as "a.b" or as "b".
type evidence struct {
	spellers *spellers // nil if it is named like a module of the standard library
	weighed  *weight
	// isAnchor is set if a relative import starts from it. climbs counts those that come from a subfolder: "from .. import c".
	climbs   int
	isAnchor bool
}

// spellers lists the imports and dotted strings that start with one name. All folders of that name share it.
type spellers struct {
	modules []*Module        // those with such an import
	counts  map[spelling]int // of their imports; nil until a folder is weighed
	strings []string         // the rest of each such dotted string
}

type spelling struct{ rest, name string }

// weight counts the imports that start with a folder's name and fit its contents.
type weight struct {
	deep   int // those that go on to name a module inside it: "import b.c"
	proven int // those that also ask only for what that module has: "from b.c import d"
}

func (l *layout) gatherEvidence() {
	byName := map[string]*spellers{}
	l.top.walk(func(f *folder) {
		if byName[f.name] == nil && !stdlib.Has(f.name) {
			byName[f.name] = new(spellers)
		}
		f.spellers = byName[f.name]
	})
	for _, m := range l.modules {
		previous := "."
		for i := range m.Facts.Imports {
			imported := &m.Facts.Imports[i]
			if imported.Module[0] == '.' {
				noteRelative(m, imported)
			} else if first := firstPart(imported.Module); first != previous {
				if previous = first; byName[first] != nil {
					byName[first].add(m)
				}
			}
		}
		for _, dotted := range m.Facts.DottedStrings {
			if first, rest, _ := strings.Cut(dotted, "."); byName[first] != nil {
				byName[first].strings = append(byName[first].strings, rest)
			}
		}
	}
}

func (s *spellers) add(m *Module) {
	if len(s.modules) == 0 || s.modules[len(s.modules)-1] != m {
		s.modules = append(s.modules, m)
	}
}

// isSpelled reports whether an import starts with the folder's name: "import b".
func (f *folder) isSpelled() bool { return f.spellers != nil && f.spellers.modules != nil }

// weigh counts the imports that fit the folder. It runs on demand, since most imports name a package that needs no such evidence.
func (f *folder) weigh() weight {
	if f.spellers == nil {
		return weight{}
	}
	if f.weighed != nil {
		return *f.weighed
	}
	w := new(weight)
	for _, rest := range f.spellers.strings { // settings name modules in strings
		if f.init == nil && f.place().descend(rest).module != nil {
			w.deep++
		}
	}
	for spelled, count := range f.spellers.count(f.name) {
		inner := f.place().descend(spelled.rest)
		namesSubmodule, isInside := inner.Child(spelled.name).module != nil, spelled.rest != "" && inner.module != nil
		if namesSubmodule || isInside {
			w.deep += count
		}
		if namesSubmodule || isInside && (spelled.name == "" || inner.module.mentions(spelled.name)) {
			w.proven += count
		}
	}
	f.weighed = w
	return *w
}

func (s *spellers) count(name string) map[spelling]int {
	if s.counts == nil {
		s.counts = map[spelling]int{}
		for _, m := range s.modules {
			for i := range m.Facts.Imports {
				if first, rest, _ := strings.Cut(m.Facts.Imports[i].Module, "."); first == name {
					s.counts[spelling{rest, m.Facts.Imports[i].Name}]++
				}
			}
		}
	}
	return s.counts
}

func (m *Module) mentions(name string) bool {
	return name == "*" || slices.Contains(m.Facts.Code.Words, name)
}

// noteRelative notes that the folder which a relative import starts from is a package.
func noteRelative(m *Module, imported *facts.Import) {
	rest := strings.TrimLeft(imported.Module, ".")
	f := m.folder
	for level := len(imported.Module) - len(rest); level > 1 && f != nil; level-- {
		f = f.parent
	}
	if f == nil || f.parent == nil || f == m.folder && f.isAnchor || !f.place().descend(rest).Exists() {
		return
	}
	if f.isAnchor = true; f != m.folder {
		f.climbs++
	}
}
