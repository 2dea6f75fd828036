package integrate

import (
	"codemap/pkg/internal/telemetry"
)

// host describes where one agent host keeps a project's configuration.
type host struct {
	name string
	// instructions are the host's instruction files. It reads only the first that exists.
	instructions            []string
	newInstructions         string
	hooks, skills, servers  string
	registration            string // the plugin's file that registers its hooks with this host
	installVerb, removeVerb string
}

var hosts = []*host{
	{
		name: telemetry.Claude, instructions: []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"}, newInstructions: "CLAUDE.md",
		hooks: ".claude/settings.json", skills: ".claude/skills", servers: ".mcp.json",
		registration: "hooks/hooks.json", installVerb: "install", removeVerb: "uninstall",
	},
	{
		name: telemetry.Codex, instructions: []string{"AGENTS.override.md", "AGENTS.md"}, newInstructions: "AGENTS.md",
		hooks: ".codex/hooks.json", skills: ".agents/skills", servers: ".codex/config.toml",
		registration: "hooks/codex-hooks.json", installVerb: "add", removeVerb: "remove",
	},
}

// Both is the runtime that stands for every host.
const Both = "both"

func hostsOf(runtime string) (selected []*host) {
	for _, h := range hosts {
		if runtime == Both || runtime == h.name {
			selected = append(selected, h)
		}
	}
	return selected
}
