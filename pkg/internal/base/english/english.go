// Package english words counts and lists for messages.
package english

import (
	"fmt"
	"strings"
)

// Plural returns a noun in the form that goes with a count.
func Plural(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

// JoinSome lists the first few names and counts the rest.
func JoinSome(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// List gives "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
