// Package query holds the table of commands, and the few commands that are about the tool itself: batch, dump, status and guide.
//
// The table feeds the command line, batch, the MCP tools, the schemas and the reference page. The other commands are in a
// package for each family. To add one, write a file there that returns a command.Command, and add it to Commands.
package query

import (
	"codemap/pkg/internal/query/calls"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/impact"
	"codemap/pkg/internal/query/modules"
	"codemap/pkg/internal/query/quality"
	"codemap/pkg/internal/query/source"
	"codemap/pkg/internal/query/web"
)

// Commands returns the table of commands, in the order that help shows them.
func Commands() []*command.Command {
	return []*command.Command{
		modules.Deps(),
		modules.Rdeps(),
		modules.ImportTypes(),
		modules.Path(),
		modules.Cycles(),
		modules.Graph(),

		modules.Central(),
		modules.Coupled(),
		modules.List(),
		modules.Packages(),

		source.Outline(),
		source.Show(),
		source.Find(),
		source.Search(),
		source.Brief(),

		source.Symbol(),
		source.Symbols(),
		source.FindSymbol(),

		calls.FnRdeps(),
		calls.FnDeps(),
		calls.FnBlast(),
		calls.FnPath(),
		calls.FnCentral(),
		calls.Refs(),
		calls.Hierarchy(),
		calls.Context(),

		web.Routes(),

		impact.TestImpact(),
		impact.DiffImpact(),
		impact.EditImpact(),
		impact.MockRdeps(),
		impact.FixtureRdeps(),
		impact.FixtureGraph(),
		impact.SubprocessDeps(),
		impact.SubprocessRdeps(),

		quality.DeadSymbols(),
		quality.DeadModules(),
		quality.WhyLive(),
		quality.Uncovered(),
		quality.Coverage(),
		quality.CoverageGap(),
		quality.Undocumented(),
		quality.Xrefs(),

		dumpCommand(),
		batchCommand(),
		statusCommand(),
		guideCommand(),
	}
}

// Named returns the command with a name, or nil.
func Named(name string) *command.Command {
	for _, cmd := range Commands() {
		if cmd.Name == name {
			return cmd
		}
	}
	return nil
}

// Names returns the names of all commands.
func Names() (names []string) {
	for _, cmd := range Commands() {
		names = append(names, cmd.Name)
	}
	return names
}
