package scan

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/infer"
	"codemap/pkg/internal/python/docref"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// readOther returns what a file that is not Python says about code. One file can be of several kinds, as a YAML template is.
func readOther(name string, content []byte) loaded {
	file := loaded{hash: workspace.HashOf(content), content: content}
	if workspace.IsDoc(name) {
		file.docRefs = docref.InFile(name, textfile.Normalize(content))
	}
	text := string(textfile.Decode(content))
	if strings.IndexByte(text, 0) >= 0 {
		return file
	}
	// The readers end a line at \n alone. This keeps every offset.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", " \n"), "\r", "\n")
	var refs []fileref.Ref
	if workspace.IsConfig(name) && path.Base(name) != ".codemapignore" || strings.HasPrefix(text, "#!") {
		refs = fileref.InConfig(text)
	}
	// JavaScript's tools have dotted names of their own, such as dom.iterable, but their scripts may run Python.
	if base := path.Base(name); base == "package.json" || strings.HasPrefix(base, "tsconfig") {
		for i, ref := range refs {
			refs[i].MayBeData = ref.MayBeData || ref.Kind == fileref.Dotted && !strings.Contains(ref.Text, ":")
		}
	}
	if workspace.IsTemplate(name) {
		refs = append(refs, fileref.InTemplate(text)...)
	}
	if workspace.IsCython(name) {
		refs = append(refs, fileref.InCython(text)...)
	}
	if refs != nil {
		file.other = &imports.OtherFile{Path: name, Refs: placed(refs, text, 1, 1)}
	}
	return file
}

// placed gives lines and columns to the names in a text that starts at some line and column of its file.
func placed(refs []fileref.Ref, text string, firstLine, firstColumn int) []imports.PlacedRef {
	lines, all := source.NewLines(text), make([]imports.PlacedRef, len(refs))
	for i, ref := range refs {
		line, column := lines.Position(uint32(ref.Offset))
		if column++; line == 1 {
			column += firstColumn - 1
		}
		all[i] = imports.PlacedRef{Ref: ref, Line: firstLine + line - 1, Column: column}
	}
	return all
}

// inlineTemplates returns the names in the templates that a module keeps in strings.
func inlineTemplates(name string, file *facts.File) imports.OtherFile {
	other := imports.OtherFile{Path: name}
	for _, template := range file.Templates {
		other.Refs = append(other.Refs, placed(fileref.InTemplate(template.Text), template.Text, template.Line, template.Column)...)
	}
	return other
}

func writeFileUses(w *index.Writer, program *imports.Program, graph *infer.Graph, snapshot *workspace.Snapshot) {
	index.Put(w, index.FileUses, len(graph.Modules), func(id int) []index.FileUse { return graph.Modules[id].FileUses })
	index.Put(w, index.FileNames, len(graph.FileNames), func(i int) index.FileName { return graph.FileNames[i] })
	includes := findIncludes(program, snapshot)
	index.Put(w, index.Includes, len(includes), func(i int) index.Include { return includes[i] })
	index.Put(w, index.Routes, len(graph.Routes), func(i int) index.Route { return graph.Routes[i] })
	index.Put(w, index.RouteGaps, len(graph.RouteGaps), func(i int) index.RouteGap { return graph.RouteGaps[i] })
}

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
