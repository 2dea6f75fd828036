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
	// Refusal, if set, is the answer to every call. A host shows that to the model, and a failed start to nobody.
	Refusal error
	Timeout float64 // of one call, in seconds
}

// New returns the server.
func New(options Options) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "codemap", Version: process.Version}, &sdk.ServerOptions{
		Instructions: instructions(), Capabilities: &sdk.ServerCapabilities{Tools: new(sdk.ToolCapabilities)},
	})
	add := func(described *sdk.Tool, commandLine func(arguments map[string]any) (*command.Command, []string)) {
		described.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
		sdk.AddTool(server, described, func(ctx context.Context, call *sdk.CallToolRequest, arguments map[string]any) (*sdk.CallToolResult, any, error) {
			cmd, args := commandLine(arguments)
			text, err := options.answer(ctx, call, cmd, args)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: bounded(text)}}}, nil, err
		})
	}
	for _, offer := range offers {
		cmd := query.Named(offer.command)
		description := cmd.Summary + ". " + offer.when
		add(&sdk.Tool{Name: keyOf(cmd.Name), Description: description, InputSchema: offer.schema(cmd)},
			func(arguments map[string]any) (*command.Command, []string) {
				return cmd, offer.args(cmd, arguments)
			})
	}
	add(&sdk.Tool{
		Name: anyCommand, InputSchema: anyCommandSchema(),
		Description: "Run any other codemap command: refs (every use of a name), outline, search, brief, deps, fn-deps, fn-blast, hierarchy, routes (URL to view), dead-symbols and more.",
	}, func(arguments map[string]any) (*command.Command, []string) {
		return query.Named(arguments["command"].(string)), wordsOf(arguments["args"])
	})
	return server
}

// answer runs one command in a view of its own, which checks the index against the files.
func (o Options) answer(ctx context.Context, call *sdk.CallToolRequest, cmd *command.Command, args []string) (string, error) {
	if o.Refusal != nil {
		return "", o.Refusal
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
		request, err := cmd.Parse(withoutFormat(args))
		if err != nil {
			return process.Errorf(process.Usage, "%w\n%s", err, usage(cmd))
		}
		streams := process.Streams{In: strings.NewReader(""), Out: &text, Err: &text}
		v := view.New(ctx, view.Options{Root: o.Root, Confined: true, Env: log.Env(), Streams: streams})
		defer v.Close()
		result, err := request.Answer(v)
		log.Update(func(logged *telemetry.Result) { query.Summarize(logged, cmd, result, err, false) })
		if err != nil {
			return &process.Error{Code: view.AsFailure(err).Code(), Err: err}
		}
		err = v.Print(func() error { return render.NewPrinter(streams, render.Plain, nil, false).Print(ctx, result) })
		if text.Len() == 0 {
			text.WriteString("(none)\n")
		}
		if query.IsExhaustive(result) {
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

// withoutFormat drops the flag that a model copies from the command line's examples.
func withoutFormat(args []string) []string {
	for at, flag := range flagsOf(args) {
		if flag == "--format=text" {
			return slices.Concat(args[:at], args[at+1:])
		} else if flag == "--format" && at+1 < len(args) && args[at+1] == render.Plain {
			return slices.Concat(args[:at], args[at+2:])
		}
	}
	return args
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
