// Package query holds the table of commands, and the few commands that are about the tool itself: batch, dump, status and guide.
//
// The table feeds the command line, batch, the MCP tools, the schemas and the reference page. The other commands are in a
// package for each family. To add one, write a file there that returns a command.Command, and add it to Groups.
package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/base/fuzzy"
	"codemap/pkg/internal/query/calls"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/impact"
	"codemap/pkg/internal/query/modules"
	"codemap/pkg/internal/query/quality"
	"codemap/pkg/internal/query/source"
	"codemap/pkg/internal/query/web"
)

// Group is the commands that serve one need.
type Group struct {
	Need     string
	Commands []*command.Command
}

// Groups returns the table of commands, in the order that help shows them.
func Groups() []Group {
	return []Group{
		{"Change a function, or trace a call", []*command.Command{
			calls.Context(), calls.FnRdeps(), calls.Refs(), calls.Hierarchy(), calls.FnPath(), calls.FnDeps(), calls.FnBlast(), web.Routes(),
		}},
		{"Check an edit, and pick tests", []*command.Command{
			impact.DiffImpact(), impact.TestImpact(), impact.EditImpact(), impact.MockRdeps(),
			impact.FixtureRdeps(), impact.FixtureGraph(), impact.SubprocessDeps(), impact.SubprocessRdeps(),
		}},
		{"Find and read code", []*command.Command{
			source.Find(), source.Show(), source.Outline(), source.Search(), source.Symbol(), source.Symbols(), source.FindSymbol(),
		}},
		{"Follow imports", []*command.Command{
			modules.Rdeps(), modules.Deps(), modules.ImportTypes(), modules.Path(), modules.Cycles(), modules.Graph(),
		}},
		{"Get to know a project", []*command.Command{
			source.Brief(), modules.Packages(), modules.List(), modules.Central(), modules.Coupled(), calls.FnCentral(),
		}},
		{"Find what is unused, untested or undocumented", []*command.Command{
			quality.DeadSymbols(), quality.DeadModules(), quality.WhyLive(), quality.Uncovered(),
			quality.Coverage(), quality.CoverageGap(), quality.Undocumented(), quality.Xrefs(),
		}},
		{"Work with the tool itself", []*command.Command{guideCommand(), statusCommand(), batchCommand(), dumpCommand()}},
	}
}

// Commands returns all commands.
func Commands() (all []*command.Command) {
	for _, group := range Groups() {
		all = append(all, group.Commands...)
	}
	return all
}

// Named returns the command with a name or an alias, or nil.
func Named(name string) *command.Command {
	for _, cmd := range Commands() {
		if cmd.Name == name || cmd.Alias == name && name != "" {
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

// Unknown returns the error for a word that is no command, with the commands that it may mean.
func Unknown(word string) error {
	var words, meant []string
	meanings := map[string]string{}
	for _, cmd := range Commands() {
		for _, known := range append([]string{cmd.Name, cmd.Alias}, cmd.Guesses...) {
			words, meanings[known] = append(words, known), cmp.Or(cmd.Alias, cmd.Name)
		}
		meanings[cmd.Name] = cmd.Name
	}
	for _, near := range fuzzy.SuggestWord(word, words) {
		if !slices.ContainsFunc(meant, func(name string) bool { return Named(name).Name == Named(meanings[near]).Name }) {
			meant = append(meant, meanings[near])
		}
	}
	if meant == nil {
		return fmt.Errorf("unknown command %q", word)
	}
	return fmt.Errorf("unknown command %q; did you mean %s?", word, strings.Join(meant, " or "))
}
