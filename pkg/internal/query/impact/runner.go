package impact

import (
	"cmp"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/view"
)

// runner writes the command lines of a project's test runner, for a POSIX shell.
type runner struct {
	*view.View
	kind frameworks.Runner
	// configured is the test_command of the configuration.
	configured string
	// here is the folder that paths start at: the working folder if that is in the project, and else the root.
	here string
}

// In a configured command, these stand for the paths of the tests, and for their dotted names.
const (
	pathsField   = "{paths}"
	modulesField = "{modules}"
)

// newRunner picks the runner for some test files. It is pytest if the project shows any trace of that, or if unittest would not find all their tests.
func newRunner(v *view.View, modules []int) *runner {
	r := &runner{View: v, kind: frameworks.PytestRunner, here: "."}
	if dir, err := os.Getwd(); err == nil && v.Options().Root == "" {
		if relative, inside := v.Tree.Rel(filepath.Join(dir, "x")); inside {
			r.here = path.Dir(relative)
		}
	}
	config, _ := v.Tree.Config(v.Overlay())
	switch r.configured = config.TestCommand; {
	case r.configured != "":
		r.kind = frameworks.OwnRunner
	case r.usesPytest() || !analysis.Suite(v).AreTestCases(modules):
	case r.imports(frameworks.DjangoTestPackage) || slices.ContainsFunc(modules, func(m int) bool { return r.djangoScript(m) != "" }):
		r.kind = frameworks.DjangoRunner
	default:
		r.kind = frameworks.UnittestRunner
	}
	return r
}

func (r *runner) imports(name string) bool {
	key, _ := r.Key(name)
	return key.ID >= 0 && !r.IsModule(key.ID)
}

func (r *runner) usesPytest() bool {
	for m, runtime := range r.Runtimes() {
		if runtime.Collected != nil && runtime.Collected.IsConfigured || frameworks.IsConftest(r.Path(m)) {
			return true
		}
	}
	return r.imports(frameworks.PytestCommand)
}

// djangoScript returns the nearest manage.py above a module, or "".
func (r *runner) djangoScript(module int) string {
	for dir := r.Path(module); dir != "."; {
		if dir = path.Dir(dir); r.ModuleAt(path.Join(dir, frameworks.DjangoScript)) >= 0 {
			return path.Join(dir, frameworks.DjangoScript)
		}
	}
	return ""
}

// longestCommand keeps a command within the limit of every shell. That of cmd.exe is the lowest, at 8,191 characters.
const longestCommand = 8000

// command returns the line that runs some test files. With inOrder it names each file, in the order given. Otherwise it names
// whole folders, and if the line is still too long, folders that hold other tests too.
func (r *runner) command(modules []int, inOrder bool) string {
	if len(modules) == 0 {
		return ""
	}
	for depth := math.MaxInt; depth > 0; depth-- {
		line, deepest := r.join(modules, func(run []int) []string {
			if inOrder && depth == math.MaxInt || r.kind == frameworks.UnittestRunner {
				return lists.Map(run, r.Path)
			}
			return r.asFolders(run, depth)
		})
		if len(line) <= longestCommand {
			return line
		}
		depth = min(depth, deepest+1)
	}
	return r.commandForAll()
}

// pytestCommand is the command for pytest that names each file, whatever the project's runner. Only one that is too long names folders.
func (r *runner) pytestCommand(modules []int) string {
	pytest := runner{View: r.View, kind: frameworks.PytestRunner, here: r.here}
	return pytest.command(modules, true)
}

// commandForAll returns the line that runs every test.
func (r *runner) commandForAll() string {
	var all []int
	for m, runtime := range r.Runtimes() {
		if runtime.Collected != nil {
			all = append(all, m)
		}
	}
	if all == nil || r.kind == frameworks.PytestRunner && !slices.ContainsFunc(all, func(m int) bool { return r.runOf(m) != "" && r.runOf(m) != "." }) {
		return r.line("", nil)
	}
	line, _ := r.join(all, func(run []int) []string {
		if r.kind == frameworks.PytestRunner {
			return []string{cmp.Or(r.runOf(run[0]), ".")}
		}
		return nil
	})
	return line
}

// join gives each run its command. deepest is the most folders that one of their paths has.
func (r *runner) join(modules []int, pathsOf func(run []int) []string) (_ string, deepest int) {
	runs := map[string][]int{}
	for _, module := range modules {
		runs[r.runOf(module)] = append(runs[r.runOf(module)], module)
	}
	var lines []string
	for _, run := range slices.Sorted(maps.Keys(runs)) {
		paths := pathsOf(runs[run])
		for _, each := range paths {
			deepest = max(deepest, strings.Count(each, "/"))
		}
		lines = append(lines, r.line(run, paths))
	}
	return strings.Join(lines, " && "), deepest
}

// runOf tells apart the files that need a run of their own: those under another configuration of pytest, or another manage.py,
// or that unittest must import from another folder.
func (r *runner) runOf(module int) string {
	switch r.kind {
	case frameworks.PytestRunner:
		return r.Runtimes()[module].Collected.Root
	case frameworks.DjangoRunner:
		return r.djangoScript(module)
	case frameworks.UnittestRunner:
		return r.folderAbovePackages(module)
	}
	return ""
}

func (r *runner) line(run string, paths []string) string {
	files := strings.Join(slices.Compact(lists.Map(paths, r.pathWord)), " ")
	labels := func() string {
		return strings.Join(lists.Map(paths, func(each string) string { return textfile.ShellWord(r.dottedName(each, path.Dir(run))) }), " ")
	}
	var line string
	switch {
	case r.kind == frameworks.PytestRunner:
		line = frameworks.PytestCommand + " " + files
	case r.kind == frameworks.DjangoRunner && run == "":
		line = frameworks.DjangoTestCommand + " " + labels()
	case r.kind == frameworks.DjangoRunner:
		line = r.inFolder(path.Dir(run), "python "+frameworks.DjangoScript+" test "+labels())
	case r.kind == frameworks.UnittestRunner:
		line = r.unittestLine(cmp.Or(run, "."), paths)
	case strings.Contains(r.configured, pathsField) || strings.Contains(r.configured, modulesField):
		line = r.inFolder(".", strings.NewReplacer(pathsField, textfile.ShellLine(paths), modulesField, labels()).Replace(r.configured))
	default:
		line = r.inFolder(".", r.configured+" "+textfile.ShellLine(paths))
	}
	return strings.TrimSpace(line)
}

// inFolder runs a command in a folder of the project, and leaves the shell where it was.
func (r *runner) inFolder(dir, command string) string {
	if dir == r.here {
		return command
	}
	return "(cd " + r.pathWord(dir) + " && " + strings.TrimSpace(command) + ")"
}

// pathWord writes a path from the root as an argument of a command that runs here.
func (r *runner) pathWord(file string) string {
	// pytest reads these as part of a node id, so only a folder above can be named.
	for strings.Contains(file, "[") || strings.Contains(file, "::") || textfile.Printable(file) != file {
		file = path.Dir(file)
	}
	if relative, err := filepath.Rel(r.here, file); err == nil {
		file = filepath.ToSlash(relative)
	}
	if file[0] == '-' || file[0] == '@' {
		file = "./" + file
	}
	return textfile.ShellWord(file)
}

// dottedName returns the name under which a file or a package is imported by a program in a folder.
func (r *runner) dottedName(file, folder string) string {
	for _, module := range []int{r.ModuleAt(file), r.ModuleAt(path.Join(file, "__init__.py"))} {
		if module >= 0 && r.Runtimes()[module].Parent > 0 && !strings.Contains(r.Summary(module).Name, "/") {
			return r.Summary(module).Name
		}
	}
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(file, folder+"/"), ".py"), "/", ".")
}
