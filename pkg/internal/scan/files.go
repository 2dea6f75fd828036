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
	if workspace.IsTemplate(name) {
		refs = append(refs, fileref.InTemplate(text)...)
	}
	if workspace.IsCython(name) {
		refs = append(refs, fileref.InCython(text)...)
	}
	if refs != nil {
		file.other = &imports.OtherFile{Path: name, Lines: source.NewLines(text), Refs: refs}
	}
	return file
}

func writeFileUses(w *index.Writer, program *imports.Program, graph *infer.Graph, snapshot *workspace.Snapshot) {
	index.Put(w, index.FileUses, len(graph.Modules), func(id int) []index.FileUse { return graph.Modules[id].FileUses })
	index.Put(w, index.FileNames, len(graph.FileNames), func(i int) index.FileName { return graph.FileNames[i] })
	includes := findIncludes(program, snapshot)
	index.Put(w, index.Includes, len(includes), func(i int) index.Include { return includes[i] })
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
			line, column := file.Lines.Position(uint32(ref.Offset))
			site := index.FileSite{File: program.FileNumber(file.Path), Line: line, Column: column + 1, Role: facts.InTemplate}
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
	return includes
}
