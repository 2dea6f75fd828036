package infer

import (
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// noteAliases lists what a module puts into sys.modules, under the module that it replaces or else under its name.
func (r *resolver) noteAliases(u *unit) {
	for _, alias := range u.code.Aliases {
		name, given := u.code.Words[alias.Module], store{unit: u, value: alias.Value}
		if name == "" {
			u.standIns = append(u.standIns, given)
		} else if m := r.locate(u, name).Module(); m != nil {
			r.units[m.ID].standIns = append(r.units[m.ID].standIns, given)
		} else {
			r.aliases[name] = append(r.aliases[name], given)
		}
	}
}

// standIns returns the project's modules and objects that some aliases hold. A mock leads to nothing in the project, and is left out.
func (r *resolver) standIns(aliases []store) (all value) {
	for _, alias := range aliases {
		all = r.union(all, r.projectPart(r.cutValue(alias.unit, alias.value)))
	}
	return all
}

// aliasesOf returns what is in sys.modules under a name that no file has.
func (r *resolver) aliasesOf(module string) value {
	r.read(aliasKey.ofText(module))
	return r.standIns(r.aliases[module])
}

// withStandIns adds to a module's attribute that of whatever takes the module's place.
func (r *resolver) withStandIns(found meaning, m *imports.Module, name word) meaning {
	if m == nil {
		return found
	}
	if r.read(aliasKey.of(^r.units[m.ID].identity)); r.units[m.ID].standIns == nil {
		return found
	}
	if others := r.standIns(r.units[m.ID].standIns); others != empty {
		if found == (meaning{value: open}) { // the module itself lacks it
			found = meaning{}
		}
		return r.both(found, r.attribute(others, name))
	}
	if r.units[m.ID].readFacts(); m.Facts.ReplacesItself {
		return r.both(found, meaning{open, r.unknownRef(anyLoaded, name)})
	}
	return found
}

// aliased returns what an import binds if its module, which has no file, is in sys.modules.
func (r *resolver) aliased(module string, statement *facts.Import) (found meaning) {
	others := r.aliasesOf(module)
	if statement.Name == "" {
		return meaning{value: others}
	}
	if others != empty {
		found = r.attribute(others, r.intern(statement.Name))
	}
	return r.both(found, meaning{value: r.aliasesOf(module + "." + statement.Name)})
}
