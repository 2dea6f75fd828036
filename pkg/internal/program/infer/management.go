package infer

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// findManagementCalls leads from call_command("name") to the command in the module of that name.
func (e *emitter) findManagementCalls(u *unit) {
	if !e.importsAny(frameworks.SettingsPackage) {
		return
	}

	var anyCommand refs
	for call := range u.allCalls() {
		if !e.isCallOf(call.source, frameworks.CommandCaller) {
			continue
		}
		given := call.argument(frameworks.CommandArgument)
		if instances := e.onlyKind(e.valueAt(given), instanceKind); instances != empty {
			e.addFrameworkCall(call.site, e.commandMethods(instances, facts.ByFramework))
			continue
		}
		texts, isAll := textsOf(e.sourcesOf(given))
		var found refs
		for _, text := range texts {
			// Of several apps with the command, the one that is installed first wins.
			named := e.commandClasses(e.unitsNamed(text.Value))
			how := frameworkHow(len(named) == 1)
			found = e.bothRefs(found, e.commandsRun(named, how))
			for _, command := range named {
				e.addDispatch(text.site(facts.NamesInString), 0, e.classRefs(command, how))
			}
		}
		if !isAll {
			if anyCommand == 0 {
				anyCommand = e.commandsRun(e.commandClasses(e.allUnits()), facts.Possibly)
			}
			found = e.bothRefs(found, anyCommand)
		}
		e.addFrameworkCall(call.site, found)
	}
}

// commandClasses returns the class of each management command among some modules.
func (r *resolver) commandClasses(units []*unit) (all []value) {
	for _, u := range units {
		if frameworks.ManagementCommand(u.Path) != "" {
			found, _ := r.boundInModule(u, r.intern(frameworks.CommandClass))
			all = append(all, found.value)
		}
	}
	return all
}

func (r *resolver) classRefs(classes value, how facts.How) refs {
	var list refList
	for a := range r.each(r.onlyKind(classes, classKind)) {
		list.add(r, r.ownRef(r.classes[a.class()].unit, r.classes[a.class()].Symbol), how)
	}
	return list.set(r)
}

// commandsRun returns what Django runs for some classes of commands: each class, and the methods that it calls.
func (e *emitter) commandsRun(commands []value, how facts.How) refs {
	var list refList
	for _, command := range commands {
		classes := e.onlyKind(command, classKind)
		instances := e.mapAtoms(classes, func(a atom) value { return e.one(instanceAtom(a.class(), exact)) })
		list = append(list, e.refs.members(uint32(e.bothRefs(e.runBy(classes, how), e.commandMethods(instances, how))))...)
	}
	return list.set(e.resolver)
}

func (r *resolver) commandMethods(instances value, how facts.How) refs {
	var list refList
	for _, name := range frameworks.CommandMethods {
		list.add(r, r.symbolsOnly(r.attribute(instances, r.intern(name)).refs), how)
	}
	return list.set(r)
}
