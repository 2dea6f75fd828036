package cmdline

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"codemap/pkg/internal/base/process"
)

// CompletionCommand returns the subcommand that prints a shell's completion script.
// Unlike cobra's own, it refuses a shell that it does not know.
func CompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion bash|zsh|fish|powershell",
		Short:     "Print the completion script for a shell",
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			root, out := command.Root(), command.OutOrStdout()
			switch args[0] {
			case "bash":
				return process.WithCode(root.GenBashCompletionV2(out, true))
			case "zsh":
				return process.WithCode(root.GenZshCompletion(out))
			case "fish":
				return process.WithCode(root.GenFishCompletion(out, true))
			}
			return process.WithCode(root.GenPowerShellCompletionWithDesc(out))
		},
	}
}

// completeWords registers shell completion for each flag with a fixed set of values, in a command and its subcommands.
func completeWords(command *cobra.Command) {
	for _, flags := range []*pflag.FlagSet{command.Flags(), command.PersistentFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if value, ok := flag.Value.(interface{ Completions() []string }); ok {
				_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(value.Completions(), cobra.ShellCompDirectiveNoFileComp))
			}
		})
	}
	for _, sub := range command.Commands() {
		completeWords(sub)
	}
}
