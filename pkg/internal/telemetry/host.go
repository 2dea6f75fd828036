package telemetry

import (
	"cmp"
	"os"
	"path/filepath"
)

// HostHome returns the folder in which an agent host keeps the user's settings and transcripts.
func HostHome(runtime string) string {
	home, _ := os.UserHomeDir()
	variable := map[string]string{Claude: "CLAUDE_CONFIG_DIR", Codex: "CODEX_HOME"}[runtime]
	return cmp.Or(os.Getenv(variable), filepath.Join(cmp.Or(home, os.DevNull), "."+runtime))
}
