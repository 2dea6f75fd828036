package stdlib

import (
	_ "embed"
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

// dispatchPrefixes are the starts of the names by which a module's classes find their subclasses' methods.
var dispatchPrefixes = map[string][]string{
	"ast": {"visit_"}, "cmd": {"do_", "help_", "complete_"}, "pdb": {"do_"}, "http": {"do_"},
	"urllib": {"http_", "https_", "default_", "unknown_"}, "reprlib": {"repr_"}, "enum": {"_"},
}

// MayCall reports whether a class outside the project may use a member that a subclass defines.
func MayCall(class, member string) bool {
	owner, _, _ := strings.Cut(class, ".")
	return MayDefine(class, member) || slices.ContainsFunc(dispatchPrefixes[owner], func(prefix string) bool { return strings.HasPrefix(member, prefix) })
}
