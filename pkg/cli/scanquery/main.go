// Package scanquery is the command line of scan-query.
package scanquery

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"codemap/pkg/internal/base/cmdline"
	"codemap/pkg/internal/base/gcpace"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/query"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/view"
)

// program holds the flags that every command has.
type program struct {
	process.Streams
	options   view.Options
	format    string
	jq        string
	variables variablesValue
	timeout   float64
	log       *telemetry.Run
}

// Main runs scan-query and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	gcpace.Tune(800) // most queries then end before the first collection
	p := &program{Streams: process.Streams{In: stdin, Out: stdout, Err: stderr}, format: render.JSON, variables: variablesValue{}}
	p.options.Streams, p.log = p.Streams, telemetry.Start(args)
	code, ran := cmdline.Execute(p.rootCommand(), joinArgPairs(args), p.Streams)
	if ran != nil {
		p.log.Finish(p.options.Root, ran.Name(), code)
	}
	return code
}

func (p *program) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "scan-query",
		Short: "Answer questions about a Python project from its index",
		Long:  query.Introduction(),
		Example: `  scan-query callers Cart.total --family --format grouped
  scan-query importers shop.money --jq '.imported_by[]' | scan-query imports -`,
		// A wrong command is the first thing to say, since it makes its flags unknown too.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Args:               cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, words []string) error {
			if len(words) == 0 {
				return errors.New("a command is needed")
			}
			return query.Unknown(words[0])
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&p.options.Root, "root", "", "the project's `DIR` (default: the git checkout or project around the working folder)")
	flags.StringVar(&p.options.IndexPath, "index", "", "answer from this index `FILE`, which is healed only if it is the project's own")
	flags.BoolVar(&p.options.NoHeal, "no-heal", false, "never build or refresh the index; say stale instead")
	command.BindFormat(flags, &p.format, render.Formats, "`FORMAT`: grouped, text, json, jsonl or tsv; dot or mermaid for graphs and paths; command for tests")
	flags.StringVar(&p.jq, "jq", "", "filter the JSON result, or each record, with a jq `PROGRAM`")
	flags.Var(p.variables, "arg", "set $NAME to the string VALUE in --jq; takes `NAME VALUE`")
	flags.BoolVar(&p.options.Compact, "compact", false, "shorten the index block")
	flags.BoolVar(&p.options.Verbose, "verbose-coverage", false, "give the full index block, with no list cut short")
	flags.Float64Var(&p.timeout, "timeout", 0, "give up after this many `SECONDS` (0: never)")
	var need string
	for _, group := range query.Groups() {
		need = group.Need
		root.AddGroup(&cobra.Group{ID: need, Title: need + ":"})
		for _, cmd := range group.Commands {
			root.AddCommand(p.subcommand(cmd, need))
		}
	}
	completion := cmdline.CompletionCommand()
	completion.GroupID = need
	root.AddCommand(completion)
	root.SetHelpCommandGroupID(need)
	return root
}

func (p *program) subcommand(cmd *command.Command, need string) *cobra.Command {
	sub := &cobra.Command{
		GroupID:           need,
		Use:               strings.TrimSpace(cmd.Name + " " + cmd.Operands),
		Short:             cmd.Summary,
		Long:              strings.TrimSpace(cmd.Summary + ".\n\n" + cmd.Details),
		Example:           strings.TrimRight("  scan-query "+cmd.Name+" "+cmd.Example, " "),
		Args:              func(_ *cobra.Command, operands []string) error { return cmd.CheckOperands(operands) },
		ValidArgsFunction: p.completeOperand(cmd),
	}
	if cmd.Alias != "" {
		sub.Aliases, sub.Short = []string{cmd.Alias}, "(or "+cmd.Alias+") "+cmd.Summary
	}
	request := cmd.Bind(sub.Flags())
	if sub.Flags().Lookup("and") != nil {
		_ = sub.RegisterFlagCompletionFunc("and", func(c *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return sub.ValidArgsFunction(c, nil, prefix)
		})
	}
	sub.RunE = func(_ *cobra.Command, operands []string) error {
		request.Operands = operands
		if cmd.Name == "guide" && !sub.Flags().Changed("format") && p.jq == "" {
			p.format = render.Plain
		}
		return p.run(request, sub.Flags().Changed("jq"))
	}
	return sub
}

// joinArgPairs turns jq's "--arg NAME VALUE" into a flag with one value.
func joinArgPairs(args []string) (joined []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "--":
			return append(joined, args[i:]...)
		case args[i] == "--arg" && i+2 < len(args):
			joined = append(joined, "--arg="+args[i+1]+pairSeparator+args[i+2])
			i += 2
		default:
			joined = append(joined, args[i])
		}
	}
	return joined
}

// pairSeparator cannot occur in an argument.
const pairSeparator = "\x00"

type variablesValue map[string]string

func (v variablesValue) String() string { return "" }
func (v variablesValue) Type() string   { return "string" }

func (v variablesValue) Set(pair string) error {
	name, value, ok := strings.Cut(pair, pairSeparator)
	if !ok {
		return errors.New("expected a name and a value")
	}
	v[name] = value
	return nil
}
