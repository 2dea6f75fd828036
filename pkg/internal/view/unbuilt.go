package view

import (
	"fmt"
	"slices"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// checkUnbuilt marks an answer as incomplete if one of the generated or compiled modules that are not indexed could change it.
func (v *View) checkUnbuilt(c *Completeness, effect string, matters func(index.Unbuilt) bool) {
	var names []string
	for _, module := range index.All(v.Index, index.UnbuiltModules) {
		if matters(module) {
			names = append(names, module.Name)
		}
	}
	if names != nil {
		c.Remedies = append(c.Remedies, Remedy{Reason: "not_built", Remedy: fmt.Sprintf(
			"a build makes %s, which may %s; generate the .py or .pyi, and name it in [tool.codemap] include if git ignores it", english.JoinSome(names, 3), effect)})
	}
}

// CheckUnbuiltImporters is for an answer about who imports some modules. Generated code imports no other code of the project than its own kind.
func (v *View) CheckUnbuiltImporters(ids []int, c *Completeness) {
	var targets []string
	for _, id := range ids {
		if name := v.Importers(id).Name; frameworks.HoldsMessages(name) {
			targets = append(targets, name)
		}
	}
	if targets != nil {
		v.checkUnbuilt(c, "import it too", func(module index.Unbuilt) bool {
			return frameworks.IsGenerated(pyname.Last(module.Name)) && !slices.Equal(targets, []string{module.Name})
		})
	}
}

// CheckUnbuiltImports is for an answer that follows the imports of the modules that pass goesOn a step further.
func (v *View) CheckUnbuiltImports(goesOn func(id int) bool, c *Completeness) {
	v.checkUnbuilt(c, "import more", func(module index.Unbuilt) bool { return slices.ContainsFunc(module.Importers, goesOn) })
}

// checkUnbuiltBases is for an answer about members whose class has a base that is not in the project.
func (v *View) checkUnbuiltBases(escapes []escapeSite, c *Completeness) {
	var outside []string
	withUnknownBase := map[int]bool{}
	for _, escape := range escapes {
		if id := escape.target; escape.module == id.Module && id.Position != index.ModuleCode {
			usage := v.Usage(id)
			outside, withUnknownBase[id.Module] = append(outside, usage.Outside...), withUnknownBase[id.Module] || usage.UnknownBase
		}
	}
	if len(withUnknownBase) > 0 {
		v.checkUnbuilt(c, "define its base class", func(module index.Unbuilt) bool {
			return slices.ContainsFunc(outside, func(base string) bool { return pyname.Parent(base) == module.Name }) ||
				slices.ContainsFunc(module.Importers, func(id int) bool { return withUnknownBase[id] })
		})
	}
}
