// Package mcp offers the table of queries as read-only MCP tools.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/pflag"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/query"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/view"
)

// Options say what a server answers from.
type Options struct {
	Root string // absolute
	// Refusal, if set, is the answer to every call that names no root. A host shows that to the model, and a failed start to nobody.
	Refusal error
	Timeout float64 // of one call, in seconds
}

// New returns the server.
func New(options Options) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "codemap", Version: process.Version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: new(sdk.ToolCapabilities)},
	})
	add := func(described *sdk.Tool, commandLine func(arguments map[string]any) (*command.Command, []string)) {
		described.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
		sdk.AddTool(server, described, func(ctx context.Context, call *sdk.CallToolRequest, arguments map[string]any) (*sdk.CallToolResult, any, error) {
			named, _ := arguments[rootKey].(string)
			root, ask, err := options.rootOf(call, named)
			if ask != nil || err != nil {
				return ask, nil, err
			}
			cmd, args := commandLine(arguments)
			if cmd == nil {
				return nil, nil, query.Unknown(arguments["command"].(string))
			}
			text, err := Options{Root: root, Timeout: options.Timeout}.answer(ctx, call, cmd, args)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: bounded(text)}}}, nil, err
		})
	}
	for _, offer := range offers {
		cmd := query.Named(offer.command)
		add(&sdk.Tool{Name: keyOf(cmd.Name), Description: offer.description, InputSchema: offer.schema(cmd)},
			func(arguments map[string]any) (*command.Command, []string) {
				return cmd, offer.args(arguments)
			})
	}
	add(&sdk.Tool{
		Name: anyCommand, InputSchema: anyCommandSchema(),
		Description: "Run any other codemap command: refs (every use of a name), hierarchy (subclasses; --members for inherited members), callees, imports, outline, search, brief, dead-symbols and more.",
	}, func(arguments map[string]any) (*command.Command, []string) {
		return query.Named(arguments["command"].(string)), wordsOf(arguments["args"])
	})
	return server
}

// answer runs one command in a view of its own, which checks the index against the files.
func (o Options) answer(ctx context.Context, call *sdk.CallToolRequest, cmd *command.Command, args []string) (string, error) {
	if !isServed(cmd) {
		return "", fmt.Errorf("%s is only for the command line", cmd.Name)
	}
	if slices.Contains(flagsOf(args), "--help") {
		return usage(cmd), nil
	}
	log := telemetry.Start(append([]string{cmd.Name}, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--" })...))
	log.Caller = callerOf(call, log.Caller)
	var text bytes.Buffer
	err := process.WithTimeout(ctx, o.Timeout, func(ctx context.Context) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("internal error: %v", cause)
			}
		}()
		format, more := render.Grouped, new(pflag.FlagSet)
		command.BindFormat(more, &format, []string{render.Grouped, render.Plain, render.JSON}, "")
		request, err := cmd.Parse(args, more)
		if err != nil {
			return process.Errorf(process.Usage, "%w (--help lists the arguments)", err)
		}
		if format == render.Grouped {
			request.PrepareGrouped()
		}
		streams := process.Streams{In: strings.NewReader(""), Out: &text, Err: &text}
		v := view.New(ctx, view.Options{Root: o.Root, Confined: true, Env: log.Env(), Streams: streams})
		defer v.Close()
		result, err := request.Answer(v)
		log.Update(func(logged *telemetry.Result) { query.Summarize(logged, cmd, result, err, false) })
		if err != nil {
			return &process.Error{Code: view.AsFailure(err).Code(), Err: err}
		}
		printer := render.NewPrinter(streams, format, nil, false)
		printer.Grouping = request.Grouping()
		err = v.Print(func() error { return printer.Print(ctx, result) })
		if format == render.Plain && query.IsExhaustive(result) {
			text.WriteString("(complete)")
		}
		return err
	})
	if err != nil {
		log.Finish(o.Root, cmd.Name, process.CodeOf(err))
		return "", err
	}
	log.Finish(o.Root, cmd.Name, 0)
	return strings.TrimSuffix(text.String(), "\n"), nil
}

// flagsOf returns the arguments that may be flags.
func flagsOf(args []string) []string {
	return args[:slices.Index(append(slices.Clip(args), "--"), "--")]
}

// bounded keeps an answer within what hosts pass on to the model.
func bounded(text string) string {
	const longest = 40_000
	if len(text) <= longest {
		return text
	}
	end := max(strings.LastIndexByte(text[:longest], '\n'), 0)
	return fmt.Sprintf("%s\n[codemap] truncated: %d more lines; narrow the question, or run scan-query in a shell", text[:end], strings.Count(text[end:], "\n"))
}

// callerOf adds what a call says of its host, since Codex starts servers without its variables.
func callerOf(call *sdk.CallToolRequest, caller telemetry.Caller) telemetry.Caller {
	if client := call.ClientInfo(); client != nil && strings.HasPrefix(client.Name, "claude-code") {
		caller.Runtime = telemetry.Claude
	} else if client != nil && strings.HasPrefix(client.Name, "codex") {
		caller.Runtime = telemetry.Codex
	}
	turn, _ := call.Params.Meta["x-codex-turn-metadata"].(map[string]any)
	session, _ := turn["session_id"].(string)
	caller.Session, caller.Source = cmp.Or(session, caller.Session), cmp.Or(caller.Source, telemetry.FromMCP)
	return caller
}
