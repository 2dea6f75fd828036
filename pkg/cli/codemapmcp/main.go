// Package codemapmcp is the command line of codemap-mcp.
package codemapmcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"codemap/pkg/internal/cmdline"
	"codemap/pkg/internal/mcpserver"
	"codemap/pkg/internal/tool"
	"codemap/pkg/internal/workspace"
)

// Main runs codemap-mcp and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	streams := tool.Streams{In: stdin, Out: stdout, Err: stderr}
	var options mcpserver.Options
	root := &cobra.Command{
		Use:   "codemap-mcp",
		Short: "Serve codemap's queries as read-only MCP tools, on stdin and stdout",
		Example: `  claude mcp add codemap -- codemap-mcp
  codex mcp add codemap -- codemap-mcp --root /path/to/project`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return tool.WithCode(serve(options, streams)) },
	}
	root.Flags().StringVar(&options.Root, "root", "", "the project's `DIR` (default: the git checkout or project around the working folder)")
	root.Flags().Float64Var(&options.Timeout, "timeout", 55, "give up on a call after this many `SECONDS` (0: never)")
	root.AddCommand(cmdline.CompletionCommand())
	code, _ := cmdline.Execute(root, args, streams)
	return code
}

func serve(options mcpserver.Options, streams tool.Streams) error {
	root, err := workspace.FindRoot(options.Root)
	if err == nil {
		err = os.Chdir(root) // so that the paths of questions and of answers both start there
	}
	if err != nil {
		return &tool.Error{Code: tool.Usage, Err: err}
	}
	if options.Root == "" && workspace.IsHome(root) {
		options.Refusal = fmt.Errorf("codemap-mcp was started in %s, which is no project; add --root to its entry in the host's settings", root)
	}
	options.Root = root
	err = mcpserver.New(options).Run(context.Background(), mcpserver.Stdio(streams.In, streams.Out))
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
