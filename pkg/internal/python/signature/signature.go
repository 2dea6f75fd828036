// Package signature words the ways in which a call's arguments may not fit a function. Each follows the function's name in a message.
package signature

import (
	"fmt"

	"codemap/pkg/internal/base/english"
)

// Missing is for a required parameter without an argument.
func Missing(parameter string) string { return "needs an argument for " + parameter }

// NoKeyword is for a keyword that no parameter has.
func NoKeyword(keyword string) string { return "takes no keyword " + keyword }

// TwoValues is for a parameter that is given by position and by keyword.
func TwoValues(parameter string) string { return "gets two values for " + parameter }

// TooMany is for more positional arguments than there are places for.
func TooMany(places, given int) string {
	return fmt.Sprintf("takes %d positional %s, not %d", places, english.Plural(places, "argument"), given)
}
