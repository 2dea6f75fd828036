// Command scan-query answers questions about a Python project from its index.
package main

import (
	"os"

	"codemap/pkg/cli/scanquery"
)

func main() {
	os.Exit(scanquery.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
