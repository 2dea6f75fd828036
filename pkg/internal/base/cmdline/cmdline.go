// Package cmdline runs the command lines that are built with cobra.
// It is separate from package process because cobra links the C library, which would slow the start of codemap-hook.
package cmdline

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"codemap/pkg/internal/base/process"
)

// Execute runs a command line and returns the exit code. An error without an exit code comes from cobra, and counts as
// a usage error.
// ran is the command that ran or was refused, or nil if only help, the version or completions were printed.
func Execute(root *cobra.Command, args []string, streams process.Streams) (code int, ran *cobra.Command) {
	root.Version = process.Version
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetArgs(append([]string{}, args...))
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error { return SuggestFlag(err, command.Flags()) })
	root.SilenceErrors, root.SilenceUsage = true, true
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		completeWords(root)
	}
	command, err := root.ExecuteC()
	isAside := slices.Contains([]string{"help", "completion", cobra.ShellCompRequestCmd}, command.Name())
	if !isAside && !command.Flags().Changed("help") && !command.Flags().Changed("version") {
		ran = command
	}
	return report(err, command, streams), ran
}

func report(err error, command *cobra.Command, streams process.Streams) int {
	root := command.Root()
	if err == nil {
		return 0
	}
	coded, hasCode := errors.AsType[*process.Error](err)
	if !hasCode {
		streams.Notef("%s: %s (see %s --help)", root.Name(), strings.Replace(strings.Join(strings.Fields(err.Error()), " "), " Did you mean this?", "; similar:", 1), command.CommandPath())
		return process.Usage
	}
	if coded.Err != nil {
		streams.Notef("%s: %v", root.Name(), err)
	}
	return coded.Code
}
