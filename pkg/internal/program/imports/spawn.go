package imports

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// Spawn is a line that runs a module of the program in another process.
type Spawn struct {
	facts.Spawn
	To *Module // nil if Python runs something that could not be worked out
	// Function is what a console script calls.
	Function string
	Unsure   bool // several files fit the path
}

// Spawns returns what a module's command lines run of the program.
func (p *Program) Spawns(m *Module) (spawns []Spawn) {
	for _, spawn := range m.Facts.Spawns {
		var targets []*Module
		switch spawn.Kind {
		case facts.RunsModule, facts.RunsCode:
			place := p.Locate(m, spawn.Target).Place
			if main := place.Child("__main__"); spawn.Kind == facts.RunsModule && main.module != nil {
				place = main
			}
			if place.module != nil {
				targets = append(targets, place.module)
			}
		case facts.RunsScript, facts.LoadsFile:
			targets = p.scriptsAt(m, spawn.Target)
		case facts.RunsCommand:
			spawns = append(spawns, p.consoleScripts(spawn)...)
		}
		// A script that is not in the project may have been written on the spot, and import anything.
		if targets == nil && (spawn.Kind == facts.RunsUnknown || spawn.Kind == facts.RunsScript) {
			spawns = append(spawns, Spawn{Spawn: facts.Spawn{Kind: facts.RunsUnknown, Line: spawn.Line}, Unsure: true})
		}
		for _, target := range targets {
			spawns = append(spawns, Spawn{Spawn: spawn, To: target, Unsure: len(targets) > 1})
		}
	}
	return slices.Compact(spawns)
}

// scriptsAt returns the file at a path from the root or from a module's folder, or else all whose paths end so.
func (p *Program) scriptsAt(from *Module, ending string) (exact []*Module) {
	var loose []*Module
	beside, suffix := path.Join(path.Dir(from.Path), ending), "/"+strings.TrimLeft(path.Clean(ending), "./")
	for _, m := range p.Modules {
		if m.Path == beside || m.Path == path.Clean(ending) {
			exact = append(exact, m)
		} else if strings.HasSuffix("/"+m.Path, suffix) {
			loose = append(loose, m)
		}
	}
	if exact == nil {
		return loose
	}
	return exact
}

func (p *Program) consoleScripts(spawn facts.Spawn) (spawns []Spawn) {
	for _, m := range p.Modules {
		for _, point := range m.EntryPoints {
			if _, function, _ := strings.Cut(point.Target, ":"); point.Name == spawn.Target && strings.HasSuffix(point.Group, "_scripts") {
				spawns = append(spawns, Spawn{Spawn: spawn, To: m, Function: function})
			}
		}
	}
	return spawns
}

// Parent returns the nearest package whose __init__ runs before a module does, or nil.
func (m *Module) Parent() *Module {
	for f := m.folder; f != nil && f.importName != "" || f == m.folder; f = f.parent {
		if init := f.init(); init != nil && init != m {
			return init
		}
	}
	return nil
}

// NamedByStrings returns the modules that a module's dotted strings start with.
func (p *Program) NamedByStrings(m *Module) (ids []int) {
	for _, text := range m.Facts.DottedStrings {
		if named, parts := p.longestModule(m, text); named != nil && parts > 1 {
			ids = append(ids, named.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// LocateFrom binds an absolute module name as configuration or documentation in a file would mean it.
func (p *Program) LocateFrom(file, name string) Source {
	return p.layout.locate(p.layout.reader(file), name)
}
