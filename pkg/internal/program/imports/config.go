package imports

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/facts"
)

// ConfigRef is a line of configuration that names a module.
type ConfigRef struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Context string `json:"context"`
}

// ConfigName is a name inside a module that configuration refers to, such as the "main" of "shop.cli:main".
type ConfigName struct {
	Path, File string
	Line       int
}

// reader returns a stand-in module for a configuration file, so that its names can be looked up like imports.
func (l *layout) reader(file string) *Module {
	return &Module{folder: cmp.Or(l.top.find(path.Dir(file)), l.top), File: File{file, new(facts.File)}}
}

func (p *Program) bindEntryPoints(projects []*packaging.Project) {
	for _, project := range projects {
		for _, point := range project.EntryPoints {
			name, _, _ := strings.Cut(point.Target, ":")
			if m, _ := p.longestModule(p.layout.reader(point.File), name); m != nil {
				m.EntryPoints = append(m.EntryPoints, point)
			}
		}
	}
}

// longestModule returns the module that a dotted name starts with, and how many parts that took.
func (p *Program) longestModule(reader *Module, dotted string) (*Module, int) {
	const mostParts = 16
	parts := strings.SplitN(dotted, ".", mostParts)
	if parts[0] == "" || p.layout.offers[parts[0]] == nil {
		return nil, 0
	}
	for size := len(parts); size > 0; size-- {
		if found := p.layout.locate(reader, strings.Join(parts[:size], ".")); found.module != nil {
			return found.module, size
		}
	}
	return nil, 0
}

// findConfigRefs looks for dotted names of modules. A single word counts only in "module:attribute".
func (p *Program) findConfigRefs(configs map[string][]byte) {
	const longestContext = 200
	for _, file := range slices.Sorted(maps.Keys(configs)) {
		reader := p.layout.reader(file)
		for i, line := range textfile.Lines(configs[file]) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
				continue
			}
			ref := ConfigRef{file, i + 1, strings.ToValidUTF8(line[:min(len(line), longestContext)], "")}
			for word := range strings.FieldsFuncSeq(line, separatesNames) {
				name, attribute, _ := strings.Cut(word, ":")
				m, size := p.longestModule(reader, name)
				if m != nil && (size > 1 || isIdentifier(firstPart(attribute)) || m.defines(strings.TrimPrefix(name, m.Name+"."))) {
					m.addConfigRef(ref)
					m.ConfigNames = append(m.ConfigNames, ConfigName{joinDotted(strings.Join(strings.Split(name, ".")[size:], "."), attribute), file, i + 1})
				}
			}
		}
	}
	for _, m := range p.Modules {
		for _, point := range m.EntryPoints {
			m.addConfigRef(ConfigRef{point.File, point.Line, point.Name + " = " + point.Target})
			_, attribute, _ := strings.Cut(point.Target, ":")
			m.ConfigNames = append(m.ConfigNames, ConfigName{attribute, point.File, point.Line})
		}
	}
}

func separatesNames(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.:/-", r)
}

func (m *Module) addConfigRef(ref ConfigRef) {
	if !slices.ContainsFunc(m.ConfigRefs, func(known ConfigRef) bool { return known.File == ref.File && known.Line == ref.Line }) {
		m.ConfigRefs = append(m.ConfigRefs, ref)
	}
}
