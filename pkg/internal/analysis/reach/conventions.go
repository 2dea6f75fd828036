package reach

import (
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// ImportedNames returns, for each name that the project imports or offers, its record in index.Importers.
func (p *Project) ImportedNames() map[string]int {
	ids := map[string]int{}
	for _, key := range index.All(p.Reader, index.Keys) {
		ids[key.Key] = key.ID
	}
	return ids
}

// Discoveries returns the frameworks' conventions that hold for a project with these imported names.
func Discoveries(imported map[string]int) []frameworks.Discovery {
	tops := map[string]bool{}
	for name := range imported {
		top, _, _ := strings.Cut(name, ".")
		tops[top] = true
	}
	return frameworks.Discoveries(func(top string) bool { return tops[top] })
}

// FoundBy returns the modules that a framework loads by convention, and the symbols that it looks up or serves.
func (p *Project) FoundBy(d frameworks.Discovery) (found []Node) {
	byModule := make([][]Node, len(p.Modules))
	parallel.Each(len(byModule), func(m int) { byModule[m] = p.foundInModule(m, d.Conventions) })
	found = slices.Concat(byModule...)
	for _, c := range d.Conventions {
		if c.Apps != nil {
			found = append(found, p.callersOf(c.Apps)...)
		}
	}
	if d.Framework.Package == frameworks.SettingsPackage && d.Trigger == frameworks.OnImport {
		found = append(found, p.settings()...)
	}
	return found
}

// settings returns the definitions of settings, each with its module. Their files need not be named as the convention has it.
func (p *Project) settings() (found []Node) {
	isSetting := func(name string) bool { return pyname.Parent(name) == frameworks.SettingsObject }
	for _, number := range p.groupsNaming(isSetting, frameworks.SettingsObject) {
		for use := range p.Group(number).Uses {
			if use.Role == facts.Defines {
				found = append(found, p.NodeOf(use.Owner), p.ImportNode(use.Owner.Module))
			}
		}
	}
	return found
}

// groupsNaming returns the groups that refer to a name outside the project, if it starts with a prefix and passes a test.
func (p *Project) groupsNaming(passes func(name string) bool, prefixes ...string) (numbers []int) {
	for _, prefix := range prefixes {
		at := index.Seek(p.Reader, index.OutsideNames, func(o index.OutsideName) bool { return o.Name >= prefix })
		for count := index.Count(p.Reader, index.OutsideNames); at < count; at++ {
			outside := index.Get(p.Reader, index.OutsideNames, at)
			if !strings.HasPrefix(outside.Name, prefix) {
				break
			} else if passes(outside.Name) {
				numbers = append(numbers, outside.Groups...)
			}
		}
	}
	return lists.SortedSet(numbers)
}

func (p *Project) foundInModule(m int, conventions []*frameworks.Convention) []Node {
	var loading []*frameworks.Convention
	for _, c := range conventions {
		if c.Loads(p.Modules[m].Path) {
			loading = append(loading, c)
		}
	}
	if loading == nil {
		return nil
	}
	found := []Node{p.ImportNode(m)}
	for _, global := range p.Globals(m) {
		isClass := p.Symbol(global.Target).Kind == index.ClassTarget
		if slices.ContainsFunc(loading, func(c *frameworks.Convention) bool { return c.LooksUp(global.Name, isClass) }) {
			found = append(found, global.Target)
		}
	}
	return found
}

// callersOf returns the symbols that call one of some libraries' functions, each with its module.
func (p *Project) callersOf(functions []string) (callers []Node) {
	for _, number := range p.groupsNaming(func(name string) bool { return slices.Contains(functions, name) }, functions...) {
		for use := range p.Group(number).Uses {
			if use.Role == facts.Calls {
				callers = append(callers, p.NodeOf(use.Owner), p.ImportNode(use.Owner.Module))
			}
		}
	}
	return callers
}
