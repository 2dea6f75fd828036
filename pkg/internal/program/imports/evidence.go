package imports

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/stdlib"
)

// evidence counts how the project's own imports spell a folder. It settles whether "a/b/" is imported as "a.b" or as "b".
type evidence struct {
	spelled int // imports that start with its name: "import b"
	deep    int // those that go on to name a module inside it: "import b.c"
	proven  int // those that also ask only for what that module has: "from b.c import d"
	// isAnchor is set if a relative import starts from it. climbs counts those that come from a subfolder: "from .. import c".
	climbs   int
	isAnchor bool
}

func (l *layout) gatherEvidence() {
	byName := map[string][]*folder{}
	l.top.walk(func(f *folder) {
		if !stdlib.Has(f.name) {
			byName[f.name] = append(byName[f.name], f)
		}
	})
	type spelling struct{ module, name string }
	counts := map[spelling]int{}
	for _, m := range l.modules {
		for i := range m.Facts.Imports {
			imported := &m.Facts.Imports[i]
			if byName[firstPart(imported.Module)] != nil {
				counts[spelling{imported.Module, imported.Name}]++
			} else if imported.Module[0] == '.' {
				noteRelative(m, imported)
			}
		}
		for _, dotted := range m.Facts.DottedStrings {
			first, rest, _ := strings.Cut(dotted, ".")
			for _, f := range byName[first] {
				// Settings name modules in strings.
				if inner := f.place().descend(rest); inner.module != nil && !f.isPackage() {
					f.deep++
				}
			}
		}
	}
	for spelled, count := range counts {
		first, rest, _ := strings.Cut(spelled.module, ".")
		for _, f := range byName[first] {
			f.spelled += count
			inner := f.place().descend(rest)
			namesSubmodule := inner.Child(spelled.name).module != nil
			if namesSubmodule || rest != "" && inner.module != nil {
				f.deep += count
			}
			if namesSubmodule || rest != "" && inner.module != nil && (spelled.name == "" || inner.module.mentions(spelled.name)) {
				f.proven += count
			}
		}
	}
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
	if f == nil || f.parent == nil || !f.place().descend(rest).Exists() {
		return
	}
	if f.isAnchor = true; f != m.folder {
		f.climbs++
	}
}
