// Command codemap-integrate wires the tools into agent hosts, and audits that.
package main

import (
	"os"

	"codemap/pkg/cli/codemapintegrate"
)

func main() {
	os.Exit(codemapintegrate.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
