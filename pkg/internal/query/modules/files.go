package modules

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/view"
)

// configRef is a line of configuration, or of a template, that names a module.
type configRef struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Context string `json:"context"`
}

// fileRefs returns the lines outside Python that name a module, and those that may.
func fileRefs(v *view.View, module int) (sure []configRef, possible []command.PossibleImport) {
	if !v.IsModule(module) {
		return nil, nil
	}
	for _, use := range v.FileUses(view.ModuleCode(module)) {
		file := view.OtherFile(use.File)
		if use.Role == facts.Imports {
			file = v.ModuleAt(v.Path(file))
		}
		if use.Possible {
			possible = append(possible, command.NewPossibleImport(v, file, module, use.Line))
		} else {
			sure = append(sure, configRef{v.Path(file), use.Line, v.LineText(file, use.Line)})
		}
	}
	slices.SortStableFunc(sure, func(a, b configRef) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.Compact(sure), possible
}

// templateImports returns the includes by the template that has them, and by the template that they lead to.
// The tag libraries that a template loads are among the first.
func templateImports(v *view.View) (outgoing, incoming map[int][]view.FileImport) {
	outgoing, incoming = map[int][]view.FileImport{}, map[int][]view.FileImport{}
	add := func(at index.FileSite, target int, written string) {
		file := view.OtherFile(at.File)
		if at.Role == facts.NamesInString {
			file = v.ModuleAt(v.Path(file))
		} else {
			outgoing[file] = append(outgoing[file], view.FileImport{Far: target, Written: written, File: file, Line: at.Line})
		}
		incoming[target] = append(incoming[target], view.FileImport{Far: file, Written: written, File: file, Line: at.Line})
	}
	for _, include := range index.All(v.Index, index.Includes) {
		if include.Targets == nil {
			add(include.FileSite, -1, include.Name)
		}
		for _, target := range include.Targets {
			add(include.FileSite, view.OtherFile(target), include.Name)
		}
	}
	for module, uses := range index.All(v.Index, index.FileUses) {
		for _, use := range uses {
			if use.Role == facts.InTemplate && use.Position == index.ModuleCode {
				add(use.FileSite, module, use.Name)
				delete(incoming, module) // a module that names a template does not pass that on to the templates that load it
			}
		}
	}
	delete(incoming, -1)
	return outgoing, incoming
}

func fromTemplates() view.Completeness {
	return view.Completeness{Method: "by-name", Remedies: []view.Remedy{{
		Reason: "by_name", Remedy: "only names that are written out are followed; a name may also be computed, or be a class-based view's default",
	}}}
}

func (o *depsOptions) ofTemplate(v *view.View, template int) command.Result {
	outgoing, incoming := templateImports(v)
	result := &depsResult{Module: v.Path(template), view: v}
	result.DirectImports, result.Depths, result.Edges = walkImports(v, []int{template}, outgoing, incoming, &o.walkOptions)
	result.Assessment = v.Assess(fromTemplates())
	return result
}

func (o *rdepsOptions) ofTemplate(v *view.View, template int) command.Result {
	_, incoming := templateImports(v)
	result, c := &rdepsResult{Module: v.Path(template), DynamicImportedBy: []dynamicImporter{}, ConfigRefs: []configRef{}, view: v}, fromTemplates()
	result.ImportedBy, result.Depths, result.Edges = walkImports(v, []int{template}, incoming, incoming, &o.walkOptions)
	result.ImporterCount, result.ImportedBy = len(result.ImportedBy), view.Truncate(result.ImportedBy, o.limit, &c)
	result.Assessment = v.Assess(c)
	return result
}
