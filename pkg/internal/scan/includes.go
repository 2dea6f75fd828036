package scan

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/workspace"
)

// findIncludes binds each template's includes to the files that have that path within a templates folder.
// Failing that, it takes any template whose path ends so, since the folder may have another name.
func findIncludes(program *imports.Program, snapshot *workspace.Snapshot) (includes []index.Include) {
	byName, byEnding := map[string][]int{}, map[string][]int{}
	for number, entry := range snapshot.Files {
		for folder, ending, more := "", entry.Path, workspace.IsTemplate(entry.Path); more; folder, ending, more = strings.Cut(ending, "/") {
			if byEnding[ending] = append(byEnding[ending], number); slices.Contains(frameworks.TemplateFolders, folder) {
				byName[ending] = append(byName[ending], number)
			}
		}
	}
	for _, file := range program.OtherFiles {
		for _, ref := range file.Refs {
			if ref.Kind != fileref.Include {
				continue
			}
			site := index.FileSite{File: program.FileNumber(file.Path), Line: ref.Line, Column: ref.Column, Role: facts.InTemplate}
			targets := byName[ref.Text]
			if strings.HasPrefix(ref.Text, ".") {
				targets = byEnding[path.Join(path.Dir(file.Path), ref.Text)]
			} else if targets == nil {
				targets = byEnding[ref.Text]
			}
			// A template that extends its own name means the one that it overrides.
			targets = slices.DeleteFunc(slices.Clone(targets), func(target int) bool { return target == site.File && len(targets) > 1 })
			includes = append(includes, index.Include{FileSite: site, Name: ref.Text, Targets: targets})
		}
	}
	if len(byEnding) > 0 {
		for _, m := range program.Modules {
			includes = appendNamedTemplates(includes, program.FileNumber(m.Path), &m.Facts.Code, byName, byEnding)
		}
	}
	return includes
}

// appendNamedTemplates adds the strings of a module that are the name of a template.
func appendNamedTemplates(includes []index.Include, file int, code *facts.Code, byName, byEnding map[string][]int) []index.Include {
	for _, text := range code.Texts {
		targets := byEnding[text.Value]
		switch {
		case targets == nil:
			continue
		case byName[text.Value] != nil:
			targets = byName[text.Value]
		case !slices.ContainsFunc(frameworks.TemplateWords, func(word string) bool { return slices.Contains(code.Words, word) }):
			continue
		}
		site := index.FileSite{File: file, Line: text.Line, Column: text.Column, Role: facts.NamesInString}
		includes = append(includes, index.Include{FileSite: site, Name: text.Value, Targets: targets})
	}
	return includes
}
