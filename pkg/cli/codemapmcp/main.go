// Package codemapmcp is the command line of codemap-mcp.
package codemapmcp

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"codemap/pkg/internal/agent/mcp"
	"codemap/pkg/internal/base/cmdline"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/workspace"
)

// Main runs codemap-mcp and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	streams := process.Streams{In: stdin, Out: stdout, Err: stderr}
	var options mcp.Options
	root := &cobra.Command{
		Use:   "codemap-mcp",
		Short: "Serve codemap's queries as read-only MCP tools, on stdin and stdout",
		Example: `  claude mcp add codemap -- codemap-mcp
  codex mcp add codemap -- codemap-mcp --root /path/to/project`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return process.WithCode(serve(options, streams)) },
	}
	root.Flags().StringVar(&options.Root, "root", "", "the project's `DIR` (default: the git checkout or project around the working folder)")
	root.Flags().Float64Var(&options.Timeout, "timeout", 55, "give up on a call after this many `SECONDS` (0: never)")
	root.AddCommand(cmdline.CompletionCommand())
	code, _ := cmdline.Execute(root, args, streams)
	return code
}

func serve(options mcp.Options, streams process.Streams) error {
	root, err := workspace.FindRoot(options.Root)
	if err != nil {
		return &process.Error{Code: process.Usage, Err: err}
	}
	if options.Root == "" && workspace.IsHome(root) {
		options.Refusal = fmt.Errorf("codemap-mcp was started in %s, which is no project; give the call a root, or add --root to its entry in the host's settings", root)
	}
	options.Root = root
	err = mcp.New(options).Run(context.Background(), mcp.Stdio(streams.In, streams.Out))
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
