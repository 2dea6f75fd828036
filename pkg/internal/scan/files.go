package scan

import (
	"path"
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/docref"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// readOther returns what a file that is not Python says about code. One file can be of several kinds, as a YAML template is.
func readOther(name string, content []byte) loaded {
	file := loaded{hash: workspace.HashOf(content), content: content, other: namesIn(name, content)}
	if workspace.IsDoc(name) {
		file.docRefs = docref.InFile(name, textfile.Normalize(content))
	}
	file.key, file.encoded = otherKey(name, file.hash), encodeOther(file)
	return file
}

// namesIn returns the names in configuration, a template or Cython, or nil if there are none.
func namesIn(name string, content []byte) *imports.OtherFile {
	text := string(textfile.Decode(content))
	if strings.IndexByte(text, 0) >= 0 {
		return nil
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
	if refs == nil {
		return nil
	}
	return &imports.OtherFile{Path: name, Refs: placed(refs, text, 1, 1)}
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
