package frameworks

import (
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// MemberDictionaries are the pieces of code that give an object's members as a dictionary, by name.
var MemberDictionaries = []string{"__dict__", "vars(", "asdict(", "model_dump(", "model_to_dict(", "__members__"}

// IgnoresMembers reports whether a function, given by its dotted name or its last one, is known to call no public method of its
// arguments by itself. That holds for test tools, assertions, what only makes a class with fields, and what renders a template.
func IgnoresMembers(function string) bool {
	top, _, _ := strings.Cut(function, ".")
	name := pyname.Last(function)
	known := CallNamed(name)
	return strings.HasPrefix(name, "assert") || IsTestTool(top) || known.Effect != Ordinary || known.Uses != 0 || UsesFields(function) ||
		IsTestCase(pyname.Parent(function)) || rendersFile(function)
}

// ReturnsProjects reports whether a library's function, given by its dotted name, returns what the project supplies:
// something that it imports by name, or the context of a template, whose uses are read.
func ReturnsProjects(function string) bool {
	switch pyname.Last(function) {
	case "import_string", "symbol_by_name", "import_from_string", "get_context_data", "get_context":
		return true
	}
	return false
}

// rendersFile reports whether a function renders a template in a file, whose uses are read. One in a string may use anything.
func rendersFile(function string) bool {
	switch pyname.Last(function) {
	case "render_to_string", "render_to_response", "render_template", "stream_template", "TemplateResponse", "SimpleTemplateResponse":
		return true
	}
	switch pyname.Last(pyname.Parent(function)) {
	case "get_template", "select_template", "get_or_select_template":
		return true
	}
	return function == "django.shortcuts.render"
}
