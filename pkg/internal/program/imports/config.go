package imports

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
)

// reader returns a stand-in module for a configuration file, so that its names can be looked up like imports.
func (l *layout) reader(file string) *Module {
	return &Module{folder: cmp.Or(l.top.find(path.Dir(file)), l.top), File: File{Path: file, Facts: new(facts.File)}}
}

func (p *Program) bindEntryPoints(projects []*packaging.Project) {
	for _, project := range projects {
		for _, point := range project.EntryPoints {
			name, _, _ := strings.Cut(point.Target, ":")
			if m, _ := p.longestModule(p.layout.reader(point.File), name); m != nil {
				m.EntryPoints, p.entryModules = append(m.EntryPoints, point), append(p.entryModules, m)
			}
		}
	}
	slices.SortFunc(p.entryModules, byID)
	p.entryModules = slices.Compact(p.entryModules)
}

func (p *Program) bindHooks(projects []*packaging.Project) {
	for _, project := range projects {
		for _, hook := range project.Hooks {
			for _, file := range hook.Paths {
				if place := p.layout.placeAt(file); place.module != nil && place.folder == nil {
					place.module.Hooks = append(place.module.Hooks, hook)
					break
				}
			}
		}
	}
}

// longestModule returns the module that a dotted name starts with, and how many parts that took.
func (p *Program) longestModule(reader *Module, dotted string) (*Module, int) {
	const mostParts = 16
	if first := firstPart(dotted); first == "" || !p.layout.isOffered(first) {
		return nil, 0
	}
	parts := strings.SplitN(dotted, ".", mostParts)
	for size := len(parts); size > 0; size-- {
		if found := p.layout.locate(reader, dotted); found.module != nil {
			return found.module, size
		}
		dotted = dotted[:max(len(dotted)-len(parts[size-1])-1, 0)]
	}
	return nil, 0
}
