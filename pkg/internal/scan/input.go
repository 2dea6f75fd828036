package scan

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/workspace"
)

// readProjects reads the packaging metadata. A file that it installs as a script is Python unless its shebang says otherwise.
func (s *scanner) readProjects() {
	metadata, setups := map[string][]byte{}, map[string]*facts.Setup{}
	for i, file := range s.files {
		switch name := s.snapshot.Files[i].Path; {
		case file.facts == nil:
			if file.err == nil { // metadata may take its entry points from any file
				metadata[name] = file.content
			}
		case path.Base(name) != frameworks.SetupScript:
		case file.facts.Setup != nil:
			setups[name] = file.facts.Setup
		case file.facts.Problem != nil && slices.Contains(file.facts.Code.Words, frameworks.SetupFunction):
			s.addProblems(workspace.Problem{Path: name, Reason: "it did not parse, so the layout that it declares is unknown", Harmless: packaging.IsSample(name, nil)})
		}
	}
	var problems []workspace.Problem
	s.projects, problems = packaging.Read(metadata, setups)
	s.addProblems(problems...)
	w := new(worker)
	for i, file := range s.files {
		name := s.snapshot.Files[i].Path
		if isBareScript(name, file) && slices.ContainsFunc(s.projects, func(project *packaging.Project) bool { return project.IsScript(name) }) {
			s.files[i] = s.loadPython(w, name, file.content)
		}
	}
}

// isBareScript reports whether a file is text with neither a shebang nor an extension that says what it is.
func isBareScript(name string, file loaded) bool {
	return file.content != nil && path.Ext(name) == "" && !bytes.HasPrefix(textfile.Decode(file.content), []byte("#!")) && bytes.IndexByte(file.content, 0) < 0
}

// importsInput sorts the loaded files by what they are, and notes those that could not be read.
func (s *scanner) importsInput() imports.Input {
	in := imports.Input{
		RootName: workspace.Name(s.Tree.Path), Links: s.snapshot.Links, SourceRoots: s.config.SourceRoots, Projects: s.projects, Docs: map[string][]facts.DocRef{},
		Environment: s.environment,
		FileNumber: func(path string) int {
			number, _ := s.snapshot.Position(path)
			return number
		},
	}
	for i, file := range s.files {
		switch entry := &s.snapshot.Files[i]; {
		case file.facts != nil:
			in.Files = append(in.Files, imports.File{Path: entry.Path, Facts: file.facts, Hash: file.hash})
			if file.facts.Templates != nil {
				in.OtherFiles = append(in.OtherFiles, inlineTemplates(entry.Path, file.facts))
			}
		case file.err != nil:
			s.noteUnreadable(entry, file.err)
		case workspace.IsDoc(entry.Path):
			in.Docs[entry.Path] = file.docRefs
		}
		if file.other != nil {
			in.OtherFiles = append(in.OtherFiles, *file.other)
		}
	}
	for _, root := range in.SourceRoots {
		if !slices.ContainsFunc(in.Files, func(f imports.File) bool { return root == "." || strings.HasPrefix(f.Path, root+"/") }) {
			s.addProblems(workspace.Problem{Path: "pyproject.toml", Reason: fmt.Sprintf("src_roots names %q, which holds no indexed file", root), Harmless: true})
		}
	}
	return in
}

// noteUnreadable records a file that is not Python and could not be read. One that is only too large is skipped as data.
func (s *scanner) noteUnreadable(entry *workspace.Entry, err error) {
	problem := workspace.Problem{Path: entry.Path, Reason: err.Error()}
	switch name := entry.Path; {
	case workspace.IsMetadata(name) || name == ".codemapignore":
		problem.Harmless = packaging.IsSample(name, nil)
	case workspace.IsDoc(name):
		problem.Harmless = true
	case entry.Stamp.Size > workspace.MaxSizeOf(name):
		return
	default: // settings are often private to another user, and seldom name code
		problem.Harmless = !workspace.IsTemplate(name) && !workspace.IsCython(name) || path.Ext(name) == ".txt"
	}
	s.addProblems(problem)
}

func (s *scanner) addProblems(problems ...workspace.Problem) {
	for _, problem := range problems {
		if !slices.Contains(s.problems, problem) {
			s.problems = append(s.problems, problem)
		}
	}
}
