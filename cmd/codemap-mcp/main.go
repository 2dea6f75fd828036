// Command codemap-mcp serves the queries over the Model Context Protocol.
package main

import (
	"os"

	"codemap/pkg/cli/codemapmcp"
)

func main() {
	os.Exit(codemapmcp.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
