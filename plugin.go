// Package codemap holds the files of the plugin for agent hosts, since go:embed cannot reach above a package.
// The programs are in cmd.
package codemap

import "embed"

// Plugin has the skills, the hooks' registrations and the manifests, at their paths in the repository.
//
//go:embed skills hooks .claude-plugin .codex-plugin .agents/plugins
var Plugin embed.FS
