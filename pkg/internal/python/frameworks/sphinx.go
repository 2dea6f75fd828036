package frameworks

import (
	"slices"
	"strings"
)

var sphinx = Framework{
	Name: "Sphinx",
	Conventions: []Convention{
		{Files: []string{"**/{doc,docs}/**/*.py"}, Names: []string{"setup", "linkcode_resolve"}},
	},
}

// Roles of a reference that are not written as roles.
const (
	CurrentModuleRole = "currentmodule" // the directive that sets the module for the references after it
	MembersRole       = "members"       // a name in autodoc's :members: option
)

// IsModuleRole reports whether a role or directive refers to a module.
func IsModuleRole(role string) bool { return role == "mod" || strings.HasSuffix(role, "module") }

// MayBeAttributeRole reports whether a role may refer to an attribute of an instance.
func MayBeAttributeRole(role string) bool { return role == "attr" || role == "obj" }

// IsDefinitionRole reports whether a role or directive is one for a single function, class or other definition in a module.
func IsDefinitionRole(role string) bool {
	return slices.Contains([]string{"func", "class", "meth", "exc"}, role) || strings.HasPrefix(role, "auto") && !IsModuleRole(role) && role != "autosummary"
}
