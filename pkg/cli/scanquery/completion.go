package scanquery

import (
	"strings"

	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/view"

	"github.com/spf13/cobra"
)

func (p *program) completeOperand(cmd *command.Command) cobra.CompletionFunc {
	return func(sub *cobra.Command, given []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		operands := strings.Fields(cmd.Operands)
		if len(given) >= len(operands) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		switch operand := strings.Trim(operands[len(given)], "[]"); {
		case cmd.Streams:
			return strings.Split(operand, "|"), cobra.ShellCompDirectiveNoFileComp
		case operand == "MODULE", operand == "PACKAGE", operand == "SYMBOL":
			v := view.New(sub.Context(), p.options)
			defer v.Close()
			// With no match the shell falls back to paths, which are targets too.
			targets, _ := v.Complete(prefix, operand == "SYMBOL")
			return targets, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}
