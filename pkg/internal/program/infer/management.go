package infer

import (
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// findManagementCalls leads from call_command("name") to the command in the module of that name.
func (e *emitter) findManagementCalls() {
	if !e.importsAny(frameworks.SettingsPackage) {
		return
	}
	var all []value
	byName := map[string][]value{}
	for _, u := range e.units {
		if name := frameworks.ManagementCommand(u.Path); name != "" {
			found, _ := e.boundInModule(u, e.intern(frameworks.CommandClass))
			all, byName[name] = append(all, found.value), append(byName[name], found.value)
		}
	}
	if all == nil {
		return
	}
	var anyCommand refs
	for call := range e.allCalls() {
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
			how := frameworkHow(len(byName[text.Value]) == 1)
			found = e.bothRefs(found, e.commandsRun(byName[text.Value], how))
			for _, command := range byName[text.Value] {
				e.addDispatch(text.site(facts.NamesInString), 0, e.classRefs(command, how))
			}
		}
		if !isAll {
			if anyCommand == 0 {
				anyCommand = e.commandsRun(all, facts.Possibly)
			}
			found = e.bothRefs(found, anyCommand)
		}
		e.addFrameworkCall(call.site, found)
	}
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
