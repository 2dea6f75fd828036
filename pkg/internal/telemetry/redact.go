package telemetry

import (
	"path/filepath"
	"strings"

	"codemap/pkg/internal/workspace"
)

// ExternalPath is logged in place of a path outside the project.
const ExternalPath = "<external-path>"

// Relative prepares a command's argument for the log. A path outside the project becomes ExternalPath, and an absolute
// path inside it becomes relative to root. The command ran in dir, and arg may be of the form --flag=value.
func Relative(root, dir, arg string) string {
	if flag, value, hasValue := strings.Cut(arg, "="); hasValue && strings.HasPrefix(flag, "--") {
		return flag + "=" + Relative(root, dir, value)
	}
	switch {
	case strings.HasPrefix(arg, "~/"):
		return ExternalPath
	case filepath.IsAbs(arg):
		if relative, inside := workspace.Within(root, arg); inside {
			return relative
		}
		return ExternalPath
	case strings.HasPrefix(filepath.ToSlash(arg), "../"):
		if _, inside := workspace.Within(root, filepath.Join(dir, arg)); !inside {
			return ExternalPath
		}
	}
	return arg
}

// Shorten truncates text to the given number of characters.
func Shorten(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at]
		}
	}
	return text
}
