package imports

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// hasGlobal reports whether m defines or imports a name, other than by a star.
func (m *Module) hasGlobal(name string) bool {
	return m.globals.get(func() map[string]bool {
		code := &m.Facts.Code
		globals := make(map[string]bool, len(code.Globals))
		for _, global := range code.Globals {
			globals[code.Words[global.Word]] = true
		}
		return globals
	})[name]
}

// LazyTargets returns what m's __getattr__ serves under a name.
func (m *Module) LazyTargets(name string) []facts.Ref {
	if m.Facts.LazyNames == nil {
		return nil
	}
	return m.lazyTargets.get(func() map[string][]facts.Ref {
		targets := make(map[string][]facts.Ref, len(m.Facts.LazyNames))
		for _, served := range m.Facts.LazyNames {
			targets[served.Name] = append(targets[served.Name], served.Target)
		}
		return targets
	})[name]
}

// listExports finds the names that are known to be in a module's __all__, and whether there may be more.
func (m *Module) listExports() {
	if m.Facts.Exports == nil {
		return
	}
	names, visited := []string{}, map[*Module]bool{}
	var include func(*Module)
	include = func(owner *Module) {
		if owner == nil || owner.Facts.Exports == nil {
			m.ExportsOpen = true
		} else if !visited[owner] {
			visited[owner] = true
			names, m.ExportsOpen = append(names, owner.Facts.Exports.Names...), m.ExportsOpen || owner.Facts.Exports.Open
			for _, ref := range owner.Facts.Exports.Included {
				include(owner.moduleAt(ref))
			}
		}
	}
	include(m)
	m.Exports = withoutRepeats(names)
}

func (m *Module) moduleAt(ref facts.Ref) *Module {
	return m.program.Locate(m, ref.Module).descend(ref.Path).module
}

func withoutRepeats(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		count := len(seen)
		seen[name] = true
		return len(seen) == count
	})
}
