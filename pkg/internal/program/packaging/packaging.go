// Package packaging reads a project's metadata: pyproject.toml, setup.cfg, setup.py, requirements files and pytest's settings.
//
// Each folder with such files becomes one [Project]. It says where the packages are, which distributions they
// require, which entry points they declare and which files pytest collects. The imports package needs that to
// name modules. No script is run: the arguments of setup() are those that extraction found to be constant.
package packaging

import (
	"maps"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/workspace"
)

// Project is the metadata found in one folder. All paths are relative to the repository's root.
type Project struct {
	Dir string
	// Distribution is set if the folder is packaged, rather than just holding a tool's settings.
	Distribution bool
	Name         string   // normalized
	Requires     []string // normalized names
	Roots        []string // folders whose children are top-level modules
	Mounts       []Mount
	Packages     []string // dotted names of packages, or their first parts
	PythonPath   []string // what pytest and an in-tree build backend add to sys.path
	EntryPoints  []EntryPoint
	Scripts      []string // the files that are installed as programs; see IsScript for folders and patterns
	Hooks        []Hook
	Reads        []string // the other files that the metadata takes entry points or requirements from
	// BuiltFiles and BuiltModules are the paths and dotted names of the modules that a build makes.
	BuiltFiles, BuiltModules []string
	Pytest                   *Pytest // nil without its configuration
}

// Mount is a folder or file that is installed under another name than its own.
type Mount struct {
	Name, Path string // Name is dotted
	// IsCopy is set if it is added to the distribution, and may serve under its own name as well.
	IsCopy bool
}

// EntryPoint is an entry point and the file that declares it.
type EntryPoint struct {
	facts.EntryPoint
	File string
}

// Read gathers the projects, sorted by folder, from configuration files and setup.py scripts by path.
// configs may hold more than metadata, since a file of any name can be one of a project's Reads.
func Read(configs map[string][]byte, setups map[string]*facts.Setup) (projects []*Project, problems []workspace.Problem) {
	byDir := map[string]*Project{}
	open := func(file string) reader {
		dir := path.Dir(file)
		if byDir[dir] == nil {
			byDir[dir] = &Project{Dir: dir}
		}
		return reader{Project: byDir[dir], file: file, configs: configs, problems: &problems}
	}
	for _, file := range slices.Sorted(maps.Keys(configs)) {
		if !workspace.IsMetadata(file) {
			continue
		}
		var err error
		switch text := textfile.Normalize(configs[file]); path.Ext(file) {
		case ".toml":
			err = open(file).toml(text)
		case ".cfg", ".ini":
			err = open(file).ini(text)
		default:
			open(requirementsOwner(file)).require(strings.Split(text, "\n")...)
		}
		if err != nil {
			problems = append(problems, workspace.Problem{Path: file, Reason: err.Error(), Harmless: IsSample(file, configs[file])})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(setups)) {
		open(file).setup(setups[file])
	}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		projects = append(projects, byDir[dir])
	}
	return projects, problems
}

// requirementsOwner returns a path in the project that a requirements file belongs to. Such files often have a folder of their own.
func requirementsOwner(file string) string {
	if dir := path.Dir(file); path.Base(dir) == "requirements" {
		return dir
	}
	return file
}

// IsScript reports whether a project installs a file as a program.
func (p *Project) IsScript(file string) bool { return isWithin(p.Scripts, file) }

// IsSample reports whether a metadata file is a template, or lies among tests, docs or examples. Such files are often broken on purpose.
func IsSample(file string, content []byte) bool {
	return path.Dir(file) != "." && (strings.Contains(file+string(content), "{{") || slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool {
		return slices.Contains([]string{"test", "tests", "testdata", "fixtures", "doc", "docs", "example", "examples", "templates"}, part)
	}))
}

// reader adds one file's metadata to a project.
type reader struct {
	*Project
	file     string
	lines    []string
	configs  map[string][]byte
	problems *[]workspace.Problem
}

func (r reader) setup(setup *facts.Setup) {
	r.Distribution = true
	r.setName(setup.Name)
	r.require(setup.Requires...)
	r.Packages = append(r.Packages, setup.Packages...)
	r.BuiltModules = append(r.BuiltModules, setup.Extensions...)
	r.addScripts(setup.Scripts...)
	for _, dir := range setup.PackageDirs {
		r.addPackageDir(dir.Package, dir.Dir)
	}
	for _, point := range setup.EntryPoints {
		r.addEntryPoint(point)
	}
}

func (r reader) resolve(dir string) string { return path.Join(r.Dir, workspace.CleanDir(dir)) }

func (r reader) addRoots(dirs ...string) {
	for _, dir := range dirs {
		r.Roots = append(r.Roots, r.resolve(dir))
	}
}

func (r reader) addPythonPath(dirs ...string) {
	for _, dir := range dirs {
		r.PythonPath = append(r.PythonPath, r.resolve(dir))
	}
}

func (r reader) addPackageDir(name, dir string) {
	if name == "" {
		r.addRoots(dir)
	} else {
		r.Mounts = append(r.Mounts, Mount{Name: name, Path: r.resolve(dir)})
	}
}

// mount notes that a folder or file is installed at a place, which is a path from the top of the wheel.
func (r reader) mount(source, place string, isCopy bool) {
	name := dottedName(place)
	switch {
	case name == "":
		r.addRoots(source)
	case path.Ext(source) != ".py" || path.Ext(place) == ".py":
		r.Mounts = append(r.Mounts, Mount{name, r.resolve(source), isCopy})
	}
}

// dottedName returns the name under which a path from a root is imported.
func dottedName(place string) string {
	return strings.ReplaceAll(strings.Trim(strings.TrimSuffix(path.Join("/", workspace.CleanDir(place)), ".py"), "/"), "/", ".")
}

func (r reader) setName(name string) {
	if r.Name == "" {
		r.Name = Normalize(name)
	}
}

func (r reader) require(requirements ...string) {
	for _, requirement := range requirements {
		requirement = strings.TrimSpace(requirement)
		if name := Normalize(requirement[:strings.IndexAny(requirement+" ", " <>=!~;[(@")]); name != "" && name[0] != '#' && name[0] != '_' {
			r.Requires = append(r.Requires, name)
		}
	}
}

// addEntryPoint adds an entry point. The TOML and INI parsers give no lines, so it searches the file for the entry's text.
func (r reader) addEntryPoint(point facts.EntryPoint) {
	if point.Line == 0 {
		point.Line = 1 + max(0, slices.IndexFunc(r.lines, func(line string) bool {
			before, _, found := strings.Cut(line, "=")
			return found && strings.Trim(before, " \t\"'") == point.Name && strings.Contains(line, point.Target)
		}))
		if !strings.Contains(r.lines[point.Line-1], point.Target) {
			point.Line = 1 + max(0, slices.IndexFunc(r.lines, func(line string) bool { return strings.Contains(line, point.Target) }))
		}
	}
	target, _, _ := strings.Cut(point.Target, "[") // the extras that it needs
	point.Target = strings.Join(strings.Fields(target), "")
	r.EntryPoints = append(r.EntryPoints, EntryPoint{point, r.file})
}

// Normalize spells the name of a distribution as a module's name would be.
func Normalize(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '.' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(name)))
}
