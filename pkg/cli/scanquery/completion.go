package scanquery

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"codemap/pkg/internal/query"
)

// completeWords offers the words of each flag that takes one of a few.
func completeWords(command *cobra.Command, flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if value, ok := flag.Value.(interface{ Completions() []string }); ok {
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(value.Completions(), cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

func (p *program) completeOperand(command *query.Command) cobra.CompletionFunc {
	return func(sub *cobra.Command, given []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		operands := strings.Fields(command.Operands)
		if len(given) >= len(operands) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		switch operand := strings.Trim(operands[len(given)], "[]"); {
		case command.Streams:
			return strings.Split(operand, "|"), cobra.ShellCompDirectiveNoFileComp
		case operand == "MODULE", operand == "PACKAGE", operand == "SYMBOL":
			session := query.NewSession(sub.Context(), p.options)
			defer session.Close()
			// With no match the shell falls back to paths, which are targets too.
			targets, _ := session.Complete(prefix, operand == "SYMBOL")
			return targets, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}
