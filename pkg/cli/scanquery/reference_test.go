package scanquery

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/query"
)

func TestReferenceMatchesTheCommands(t *testing.T) {
	var page strings.Builder
	page.WriteString("# scan-query commands\n\n" +
		"<!-- Generated from the command table: go test ./pkg/cli/scanquery -update -->\n\n" +
		"Targets, formats, exit codes and the `index` block are in [answers.md](answers.md). " +
		"A key marked `?` appears only when it applies; [schemas/](../schemas) has the full shapes.\n\n## Flags of every command\n\n")
	writeFlags(&page, (&program{format: "json"}).rootCommand().PersistentFlags())
	for _, cmd := range query.Commands() {
		fmt.Fprintf(&page, "## %s\n\n```\n%s\n```\n\n%s\n\n", cmd.Name,
			strings.TrimSpace("scan-query "+cmd.Name+" "+cmd.Operands), markdownText(strings.TrimSpace(cmd.Summary+". "+cmd.Details)))
		if cmd.Alias != "" {
			fmt.Fprintf(&page, "Alias: `%s`.\n\n", cmd.Alias)
		}
		flags := pflag.NewFlagSet(cmd.Name, pflag.ContinueOnError)
		cmd.Bind(flags)
		writeFlags(&page, flags)
		if !cmd.Streams {
			fmt.Fprintf(&page, "Keys: %s.\n\n", keysOf(cmd.Result))
		}
		for _, row := range cmd.Rows {
			if cmd.Streams {
				fmt.Fprintf(&page, "Record: %s.\n\n", keysOf(row))
			}
		}
		if cmd.Example != "" {
			fmt.Fprintf(&page, "Example: `scan-query %s %s`\n\n", cmd.Name, cmd.Example)
		}
	}
	checkGenerated(t, "docs/commands.md", strings.TrimSuffix(page.String(), "\n"))
}

func markdownText(text string) string {
	return strings.NewReplacer("__", `\_\_`, "*", `\*`, "<", `\<`, "|", `\|`).Replace(text)
}

func writeFlags(page *strings.Builder, flags *pflag.FlagSet) {
	if !flags.HasFlags() {
		return
	}
	page.WriteString("| Flag | Meaning | Default |\n|---|---|---|\n")
	flags.VisitAll(func(flag *pflag.Flag) {
		operand, help := pflag.UnquoteUsage(flag)
		preset := flag.DefValue
		if preset == "false" || preset == "[]" {
			preset = ""
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", strings.TrimSpace("--"+flag.Name+" "+operand), markdownText(help), preset)
	})
	page.WriteString("\n")
}

func keysOf(value any) string {
	var keys []string
	kind := reflect.Indirect(reflect.ValueOf(value)).Type()
	for _, field := range reflect.VisibleFields(kind) {
		switch name, options, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" || name == "schema_version":
		case options != "" || slices.Contains(optionalKeys(kind), name):
			keys = append(keys, "`"+name+"`?")
		default:
			keys = append(keys, "`"+name+"`")
		}
	}
	return strings.Join(keys, ", ")
}
