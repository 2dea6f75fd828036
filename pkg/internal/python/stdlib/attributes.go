package stdlib

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/python/pyname"
)

// attributeTable is made by generate.py, from CPython 3.10 to 3.15.
//
//go:embed attributes.txt
var attributeTable string

var attributeLines = sync.OnceValue(func() map[string]string {
	lines := map[string]string{}
	for line := range strings.Lines(attributeTable) {
		line = strings.TrimSpace(line) + " "
		owner := line[:strings.IndexByte(line, ' ')]
		lines[owner] = line[len(owner):]
	}
	return lines
})

var builtinNames = sync.OnceValue(func() []string { return strings.Fields(attributeLines()["builtins"]) })

// IsBuiltin reports whether a name needs no import.
func IsBuiltin(name string) bool {
	_, found := slices.BinarySearch(builtinNames(), name)
	return found
}

// MayDefine reports whether a class outside the project, named with its module,
// may have an attribute. Only for the standard library can the answer be no.
func MayDefine(class, attribute string) bool {
	owner, _, _ := strings.Cut(class, ".")
	if owner == "builtins" {
		owner = class
	}
	names, known := attributeLines()[owner]
	if owner == "typing" && MayDefine("collections", attribute) { // it stands for collections.abc too
		return true
	}
	return !known || pyname.IsDunder(attribute) || strings.Contains(names, " "+attribute+" ")
}

// dispatchPatterns are shell patterns for the names by which a module's classes find their subclasses' methods.
func dispatchPatterns(module string) []string {
	switch module {
	case "ast", "lib2to3":
		return []string{"visit_*"}
	case "cmd", "pdb":
		return []string{"do_*", "help_*", "complete_*"}
	case "http":
		return []string{"do_*", "set_ok_*", "return_ok_*"}
	case "urllib":
		return []string{"*_open", "*_request", "*_response", "*_error", "*_error_*", "open_*"}
	case "reprlib", "pydoc":
		return []string{"repr_*"}
	case "configparser":
		return []string{"get*"}
	case "email":
		return []string{"_handle_*"}
	case "smtpd":
		return []string{"smtp_*"}
	case "xmlrpc":
		return []string{"_dispatch", "_listMethods", "_methodHelp"}
	case "pickle":
		return []string{"persistent_*", "reducer_override", "dispatch_table"}
	case "ctypes":
		return []string{"_*_", "from_param"}
	case "enum":
		return []string{"_*"}
	}
	return nil
}

// MayCall reports whether a class outside the project may use a member that a subclass defines.
func MayCall(class, member string) bool {
	owner, _, _ := strings.Cut(class, ".")
	return MayDefine(class, member) || slices.ContainsFunc(dispatchPatterns(owner), func(pattern string) bool {
		matches, _ := path.Match(pattern, member)
		return matches
	})
}
