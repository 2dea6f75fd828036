package infer

import (
	"strings"

	"codemap/pkg/internal/index"
)

// listNamed records the symbols that a module's __all__ names, and that its subprocesses run.
func (r *resolver) listNamed(u *unit) {
	info := &r.graph.Modules[u.ID]
	names := u.Exports
	if u.ExportsOpen {
		names = append(r.globalNames(u.Module), names...)
	}
	for i, name := range names {
		if found, ok := r.boundInModule(u, r.intern(name)); ok && (i >= len(names)-len(u.Exports) || name[0] != '_') {
			for _, d := range r.definitionsOf(found.refs) {
				info.Exported = append(info.Exported, index.SymbolID{Module: d.Module, Position: int(d.Symbol)})
			}
		} else if m := r.child(u.Place(), name).Module(); m != nil {
			info.Exported = append(info.Exported, r.units[m.ID].codeID())
		}
	}
	for _, spawn := range r.program.Spawns(u.Module) {
		found := index.Spawn{Owner: u.Facts.SymbolAt(spawn.Line), Line: spawn.Line, Kind: spawn.Kind, Target: index.SymbolID{Module: -1}, Unsure: spawn.Unsure}
		if spawn.To != nil {
			found.Target = append(r.namedIn(r.units[spawn.To.ID], spawn.Function), r.units[spawn.To.ID].codeID())[0]
		}
		info.Spawns = append(info.Spawns, found)
	}
}

// namedIn returns the symbols that a dotted path leads to from a module.
func (r *resolver) namedIn(u *unit, path string) []index.SymbolID {
	if t := r.follow(meaning{value: r.moduleValue(u.Place())}, strings.Split(path, ".")); !t.isBroken {
		return r.idsOf(t.end().refs)
	}
	return nil
}
