// Command codemap-rename renames a Python symbol or module everywhere, or changes nothing.
package main

import (
	"os"

	"codemap/pkg/cli/codemaprename"
)

func main() {
	os.Exit(codemaprename.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
