// Package pyname takes dotted names apart.
package pyname

import "strings"

// Last returns the part after the last dot.
func Last(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// Parent returns all but the last part, or "".
func Parent(dotted string) string { return dotted[:max(strings.LastIndexByte(dotted, '.'), 0)] }

// IsIn reports whether a name is a package, or lies in it.
func IsIn(name, pkg string) bool { return name == pkg || strings.HasPrefix(name, pkg+".") }

// EndsIn reports whether the last parts of a name are suffix: "a.b.c" ends in "b.c", and "ab.c" does not.
func EndsIn(qualified, suffix string) bool {
	rest, ok := strings.CutSuffix(qualified, suffix)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}
