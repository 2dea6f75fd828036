package scanindex

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/library"
	"codemap/pkg/internal/program/libraries"
	"codemap/pkg/internal/workspace"
	"codemap/pkg/internal/workspace/environment"
)

func (c *command) libraryCommand() *cobra.Command {
	var member string
	command := &cobra.Command{
		Use: "library NAME...", Short: "Print where the installed libraries define each name, as a line of JSON; - reads names from stdin",
		Example: "  scan-index library django.db.models.Model --member save", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, names []string) error {
			if err := c.describeLibraries(names, member); err != nil {
				return &process.Error{Code: process.CodeOf(err), Err: err}
			}
			return nil
		},
	}
	command.Flags().StringVar(&member, "member", "", "say which bases of each class define `NAME`; * lists all their members")
	return command
}

func (c *command) describeLibraries(names []string, member string) (err error) {
	defer index.Recover(&err)
	if len(names) == 1 && names[0] == "-" {
		given, err := io.ReadAll(c.In)
		if err != nil {
			return err
		}
		names = strings.Fields(string(given))
	}
	tree, err := workspace.OpenNamed(c.root)
	if err != nil {
		return err
	}
	defer tree.Close()
	own := library.OwnIndex(tree)
	if own != nil {
		defer own.Close()
	}
	installed := libraries.Open(environment.Open(tree, library.ChooseEnvironment(tree, own)), func(top string) bool { return hasModule(own, top) })
	for _, name := range names {
		if err := process.PrintJSON(c.Out, installed.Describe(name, member)); err != nil {
			return err
		}
	}
	return nil
}

// hasModule reports whether the project has a top-level module, of which the environment may hold an older copy.
func hasModule(own *index.Reader, top string) bool {
	if own == nil {
		return false
	}
	position := index.Seek(own, index.Keys, func(key index.Key) bool { return key.Key >= top })
	if position == index.Count(own, index.Keys) {
		return false
	}
	key := index.Get(own, index.Keys, position)
	return key.Key == top && key.ID >= 0 && key.ID < own.Header.Modules
}
