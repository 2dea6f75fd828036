package imports

import (
	"path"
	"strings"

	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/source"
)

// OtherFile is a configuration file, template or Cython file, with the names in it.
type OtherFile struct {
	Path  string
	Lines *source.Lines
	Refs  []fileref.Ref
}

// ModuleIn returns the module that a dotted name in a file starts with, and how many of its parts that took.
func (p *Program) ModuleIn(file, dotted string) (*Module, int) {
	if p.layout.offers[firstPart(dotted)] == nil {
		return nil, 0
	}
	return p.longestModule(p.layout.reader(file), dotted)
}

// ScriptsIn returns the modules that a path in a command may mean.
func (p *Program) ScriptsIn(file, script string) []*Module {
	return p.scriptsAt(p.layout.reader(file), script)
}

// IsTagLibrary reports whether Django's {% load %} can find the module.
func (m *Module) IsTagLibrary() bool {
	return strings.Contains("/"+path.Dir(m.Path)+"/", "/"+frameworks.TagLibraryFolder+"/") && !m.IsStub()
}
