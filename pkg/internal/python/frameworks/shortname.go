package frameworks

import (
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// ShortName returns the first and the last part of a dotted name. Libraries offer one object under several paths, such as
// django.test.override_settings and django.test.utils.override_settings, so the tables of what they call list short names.
func ShortName(dotted string) string {
	top, rest, isDotted := strings.Cut(dotted, ".")
	if !isDotted {
		return dotted
	}
	return top + "." + pyname.Last(rest)
}
