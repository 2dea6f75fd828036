// Command scan-index builds the structural index of a Python project.
package main

import (
	"os"

	"codemap/pkg/cli/scanindex"
)

func main() {
	os.Exit(scanindex.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
