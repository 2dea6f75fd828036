package frameworks

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Convention is one way in which a framework finds code that nothing names.
// Decorators that register, and the members of a library's subclasses, need no row: they always count as used.
type Convention struct {
	// Files are glob patterns for the files that the framework imports.
	Files []string
	// PathContains, if set, narrows Files to the paths that contain it.
	PathContains string
	// Names are shell patterns for the globals that it then looks up in those files.
	Names []string
	// Every makes it look up all the globals of one kind as well.
	Every Kind
	// Apps are dotted names. A module that calls one, as in "app = Flask(__name__)", can be served by the framework's command.
	Apps []string
	// Trigger says which tests make the framework run that code.
	Trigger Trigger
}

// Kind is a kind of global.
type Kind uint8

// The kinds of globals.
const (
	Class   Kind = iota + 1
	Setting      // a name in capitals
)

// Trigger says which tests make a framework run the code that it finds.
type Trigger uint8

// The triggers.
const (
	// OutsideTests is for code that only the framework's own command runs.
	OutsideTests Trigger = iota
	// OnImport is for code that may run in any test that loads the framework.
	OnImport
	// WithClient is for views and commands. A test that uses a test client is assumed to reach all of them.
	WithClient
)

// Loads reports whether the framework imports a file, given by its path from the project's root.
func (c *Convention) Loads(file string) bool {
	return strings.Contains(file, c.PathContains) &&
		slices.ContainsFunc(c.Files, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) })
}

// LooksUp reports whether the framework uses a global of a file that it loads.
func (c *Convention) LooksUp(name string, isClass bool) bool {
	return c.Every == Class && isClass || c.Every == Setting && name == strings.ToUpper(name) || matchesAny(c.Names, name)
}

// Discovery is the conventions of one framework that share a trigger.
type Discovery struct {
	Framework   *Framework
	Trigger     Trigger
	Conventions []*Convention
}

// Discoveries returns the conventions that hold in a project, given a test for the top-level packages that it imports.
func Discoveries(imports func(top string) bool) (all []Discovery) {
	for _, f := range All {
		if f.Package != "" && !imports(f.Package) {
			continue
		}
		for _, trigger := range [...]Trigger{OutsideTests, OnImport, WithClient} {
			d := Discovery{Framework: f, Trigger: trigger}
			for i := range f.Conventions {
				if f.Conventions[i].Trigger == trigger {
					d.Conventions = append(d.Conventions, &f.Conventions[i])
				}
			}
			if d.Conventions != nil {
				all = append(all, d)
			}
		}
	}
	return all
}
