package scanquery

import (
	"strings"

	"github.com/spf13/cobra"

	"codemap/pkg/internal/query"
)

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
