package process

import (
	"os"
	"slices"
	"strings"
)

// IsOff reports whether an environment variable is set to off, false, 0 or no.
func IsOff(variable string) bool {
	return slices.Contains([]string{"off", "false", "0", "no"}, strings.ToLower(strings.TrimSpace(os.Getenv(variable))))
}

// IsAutoBuildOff reports whether SCAN_NO_AUTOBUILD forbids building or refreshing the index automatically.
func IsAutoBuildOff() bool {
	return !slices.Contains([]string{"", "0", "false"}, os.Getenv("SCAN_NO_AUTOBUILD"))
}
