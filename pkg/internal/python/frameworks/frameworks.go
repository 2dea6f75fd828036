// Package frameworks holds what codemap knows about pytest, mock, Django and other libraries and tools.
//
// Frameworks run code that nothing names. Django imports every apps.py, pytest passes a fixture to any test
// with a parameter of that name, and mock finds its target by a string. The other packages hold the algorithms,
// and ask this one for the names.
//
// Each framework is one [Framework] value, in a file named after it. To teach codemap a convention, add a row there:
//
//	{Files: []string{"**/signals.py"}, Names: []string{"on_*"}, Trigger: OnImport},
//
// To add a framework, also list it in [All]. The tables are static data, so they cost nothing at start-up.
package frameworks

import (
	"path"
	"slices"
	"strings"
)

// Framework is what is known about one library or tool. Most set only a few fields.
type Framework struct {
	// Name is shown to users, as in "Django finds it by convention".
	Name string
	// Package is the top-level package that it is imported as.
	// If it is set, Conventions hold only in a project that imports that package.
	Package string

	// Conventions say how it finds code that nothing names.
	Conventions []Convention
	// Calls are its functions and decorators that mean more than an ordinary call.
	Calls []Call
	// FieldUsers are its decorators and base classes that read a class's variables. They do not register the class.
	FieldUsers []string
	// CalledPrefixes start the names of the methods that its classes look for in their subclasses.
	CalledPrefixes []string

	// CalledMethods are the methods that it calls on objects of any class, which reach it by way of templates.
	CalledMethods []string
	// ModuleHooks and ClassHooks are shell patterns for what it calls or reads around the tests of a module or class.
	ModuleHooks, ClassHooks []string
	// ClientWords are names by which a test has it serve a URL or run a command. See [WithClient].
	ClientWords []string
	// IsTestTool is set if it only inspects or imitates the classes that it is given.
	IsTestTool bool

	// LayoutKeys are the keys of pyproject.toml in which it says where a project's packages are.
	LayoutKeys []LayoutKey
	// LoadedModules are the last names of the modules that it imports by itself, and that therefore cannot be renamed.
	LoadedModules []string
	// StartsProcesses is set if its run and spawn functions work like those of subprocess.
	StartsProcesses bool
	// PythonCommands are its programs that take a script or "-m module", as python does.
	PythonCommands []string
}

// All lists the frameworks. If several find the same code, the first is given as the reason.
var All = []*Framework{
	&python, &buildTools, &taskRunners, &webServers, &sphinx, &alembic, &django, &flask, &fastAPI, &click, &typer, &celery,
	&pydantic, &dataclasses, &attrs, &msgspec, &pytest, &unittest, &mock, &coverage, &lazyLoader, &pexpect, &laces,
	&nbclient, &nbconvert, &papermill, &testbook,
}

func anyFramework(passes func(*Framework) bool) bool { return slices.ContainsFunc(All, passes) }

// UsesFields reports whether a decorator or base class, given by its dotted name, reads a class's variables.
func UsesFields(name string) bool {
	return anyFramework(func(f *Framework) bool { return slices.Contains(f.FieldUsers, name) })
}

// CallsMethod reports whether a framework's class, given by its dotted name, finds a subclass's method by its prefix.
func CallsMethod(class, method string) bool {
	top, _, _ := strings.Cut(class, ".")
	return anyFramework(func(f *Framework) bool { return f.Package == top && hasAnyPrefix(method, f.CalledPrefixes) })
}

// CalledMethods returns, by the name of a method, the framework that calls it on objects of any class.
// imports tests for the top-level packages that the project imports.
func CalledMethods(imports func(top string) bool) map[string]string {
	callers := map[string]string{}
	for _, f := range All {
		for _, method := range f.CalledMethods {
			if imports(f.Package) {
				callers[method] = f.Name
			}
		}
	}
	return callers
}

// IsTestTool reports whether a top-level package only inspects or imitates the classes that it is given.
func IsTestTool(top string) bool {
	return anyFramework(func(f *Framework) bool { return f.IsTestTool && f.Package == top })
}

// IsModuleHook reports whether a test runner calls or reads this global of a test module by itself.
func IsModuleHook(name string) bool {
	return anyFramework(func(f *Framework) bool { return matchesAny(f.ModuleHooks, name) })
}

// IsClassHook reports whether a test runner calls or reads this member of a test class by itself.
func IsClassHook(name string) bool {
	return anyFramework(func(f *Framework) bool { return matchesAny(f.ClassHooks, name) })
}

// IsTestHook reports whether a name is a hook in a test module or in a test class.
func IsTestHook(name string) bool { return IsModuleHook(name) || IsClassHook(name) }

// IsClientWord reports whether a name in a test suggests that the test requests a URL or runs a command.
func IsClientWord(word string) bool {
	return IsClientName(word) || indexed().clientWords.get(word)
}

// IsLoadedByName reports whether Python or a tool imports any module with this last name.
func IsLoadedByName(module string) bool {
	return anyFramework(func(f *Framework) bool { return slices.Contains(f.LoadedModules, module) })
}

// ProcessPackages returns the packages outside the standard library that start processes.
func ProcessPackages() []string { return indexed().processPackages }

// RunsPython reports whether a program takes a script or "-m module", as python does.
func RunsPython(program string) bool {
	return anyFramework(func(f *Framework) bool { return slices.Contains(f.PythonCommands, program) })
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// matchesAny reports whether a name fits one of some shell patterns.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// Most names differ from a pattern before its first special character, and Match is slow to say so.
		for i := 0; i < min(len(pattern), len(name)) && pattern[i] != '*' && pattern[i] != '?' && pattern[i] != '[' && pattern[i] != '\\'; i++ {
			if pattern[i] != name[i] {
				return false
			}
		}
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
