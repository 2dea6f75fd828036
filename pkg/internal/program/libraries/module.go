package libraries

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/extract"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/workspace/environment"
)

// Module is a library's module. It has a source file, a stub, both, or neither.
type Module struct {
	environment.Module
	set          *Set
	source, stub *File
}

// File is the source or the stub of a library's module.
type File struct {
	Module *Module
	Path   string
	IsStub bool
	Facts  *facts.File
	Code   *facts.Code

	globals map[string]facts.ID
	classes []*Class
	habits  *fileHabits
	stars   memos // nil without a star import
}

// SourceFile returns the module's .py file, or nil.
func (m *Module) SourceFile() *File {
	if m.source == nil && m.Source != "" {
		m.source = m.load(m.Source, m.Distribution, false)
	}
	return m.source
}

// StubFile returns the module's .pyi file, or nil.
func (m *Module) StubFile() *File {
	if m.stub == nil && m.Stub != "" {
		m.stub = m.load(m.Stub, m.StubDistribution, true)
	}
	return m.stub
}

func (m *Module) load(path string, owner *environment.Distribution, isStub bool) *File {
	entry := m.Name + ".py.facts"
	if isStub {
		entry = m.Name + ".pyi.facts"
	}
	encoded, err := m.set.cache.get(owner, entry, func() ([]byte, error) {
		content, err := m.set.environment.Read(path)
		if err != nil {
			return nil, err
		}
		whole := m.set.extractor.Extract(content)
		kept := facts.File{Problem: whole.Problem, Lines: whole.Lines, Symbols: whole.Symbols, Imports: whole.Imports, Exports: whole.Exports, Code: whole.Code}
		kept.Code.Uses, kept.Code.Runs, kept.Code.Texts = nil, nil, nil
		return kept.Encode(nil), nil
	})
	f := &File{Module: m, Path: path, IsStub: isStub}
	if err == nil {
		f.Facts, err = facts.Decode(encoded)
	}
	if err != nil {
		f.Facts = extract.Unreadable(err.Error())
	}
	if slices.ContainsFunc(f.Facts.Imports, func(i facts.Import) bool { return i.Name == "*" }) {
		f.stars = memos{}
	}
	f.Code = &f.Facts.Code
	f.globals, f.classes = make(map[string]facts.ID, len(f.Code.Globals)), make([]*Class, len(f.Code.Classes))
	for _, global := range f.Code.Globals {
		f.globals[f.Code.Words[global.Word]] = global.Value
	}
	return f
}

// absolute returns the full name of a module that the file imports, or "" if the import leaves the top-level package.
func (f *File) absolute(module string) string {
	rest := strings.TrimLeft(module, ".")
	if rest == module {
		return module
	}
	base, levels := f.Module.Name, len(module)-len(rest)
	if f.Module.IsPackage {
		levels--
	}
	for range levels {
		base = pyname.Parent(base)
	}
	if base == "" || rest == "" {
		return base
	}
	return base + "." + rest
}

// qname returns the name by which answers show one of the file's definitions.
func (f *File) qname(qualifiedName string) string { return f.Module.Name + "::" + qualifiedName }
