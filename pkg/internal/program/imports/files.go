package imports

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/frameworks"
)

// OtherFile is a configuration file, template or Cython file, or a module with templates in its strings, with the names in those.
type OtherFile struct {
	Path string
	Refs []PlacedRef
}

// PlacedRef is a name with its line and column.
type PlacedRef struct {
	fileref.Ref
	Line, Column int
}

// ModuleIn returns the module that a dotted name in a file starts with, and how many of its parts that took.
func (p *Program) ModuleIn(file, dotted string) (*Module, int) {
	if !p.layout.isOffered(firstPart(dotted)) {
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

func (p *Program) notImportable() []*Module {
	return p.scripts.get(func() []*Module { return slices.DeleteFunc(slices.Clone(p.Modules), (*Module).IsImportable) })
}

// commandFiles returns what a command runs if it is one of the project's own files: a script without .py, a notebook,
// or a shell script or Makefile, which may run any module that it names.
func (p *Program) commandFiles(command facts.Spawn) (spawns []Spawn) {
	isCommand := func(file string) bool {
		return path.Base(file) == command.Target || command.Target == "make" && strings.EqualFold(path.Base(file), "Makefile")
	}
	add := func(m *Module, isUnsure bool) {
		spawns = append(spawns, Spawn{Spawn: facts.Spawn{Kind: facts.RunsScript, Target: m.Path, Line: command.Line}, To: m, Unsure: isUnsure})
	}
	for _, m := range p.notImportable() {
		if isCommand(m.Path) {
			add(m, false)
		}
	}
	for i := range spawns {
		spawns[i].Unsure = len(spawns) > 1
	}
	for _, file := range p.OtherFiles {
		if !isCommand(file.Path) {
			continue
		}
		for _, ref := range file.Refs {
			dotted, _, _ := strings.Cut(ref.Text, ":")
			if ref.Kind == fileref.Script {
				for _, m := range p.ScriptsIn(file.Path, ref.Text) {
					add(m, true)
				}
			} else if m, _ := p.ModuleIn(file.Path, dotted); m != nil {
				add(cmp.Or(m.Place().Child("__main__").module, m), true)
			}
		}
	}
	return spawns
}
