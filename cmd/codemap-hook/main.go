// Command codemap-hook answers one event of an agent host.
package main

import (
	"os"

	"codemap/pkg/cli/codemaphook"
)

func main() {
	os.Exit(codemaphook.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
