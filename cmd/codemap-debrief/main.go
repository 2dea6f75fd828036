// Command codemap-debrief reports on the usage logs.
package main

import (
	"os"

	"codemap/pkg/cli/codemapdebrief"
)

func main() {
	os.Exit(codemapdebrief.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
