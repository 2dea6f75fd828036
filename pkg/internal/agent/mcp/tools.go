package mcp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/pflag"

	"codemap/pkg/internal/query"
	"codemap/pkg/internal/query/command"
)

// offer makes a tool of a command, with some of its flags.
type offer struct {
	command string
	// when says why to prefer it, after the command's own summary.
	when  string
	flags []string
	// always are the flags that every call gets.
	always []string
}

var offers = []offer{
	{command: "find", when: "Use it instead of grep; it gives the lines to read.", flags: []string{"exclude-tests", "limit"}},
	{
		command: "show", flags: []string{"full"},
		when: "Use it instead of reading a whole file. It also takes path:10-40 and path::Name; a file of over 300 lines comes as its outline.",
	},
	{command: "context", when: "Use it before you edit one.", flags: []string{"budget", "exclude-tests"}},
	{command: "fn-rdeps", when: "Use it instead of grep: it follows aliases and types, and leaves namesakes out.", flags: []string{"exclude-tests", "limit"}},
	{
		command: "rdeps", flags: []string{"exclude-tests", "depth", "submodules", "limit"}, always: []string{"--details"},
		when: "Use it instead of grep: it follows relative imports, and knows third-party names too.",
	},
	{command: "test-impact", when: "It gives the pytest command, and runs nothing.", flags: []string{"details", "no-mocks"}},
	{command: "diff-impact", when: "Use it after editing; the change is the working tree against base.", flags: []string{"base", "staged", "details"}},
}

// anyCommand is the tool for the rest of the table.
const anyCommand = "query"

// keyOf gives a command or a flag a name that is an identifier, since some hosts call tools from code.
func keyOf(name string) string { return strings.ReplaceAll(name, "-", "_") }

var operandHelp = map[string]string{
	"symbol":  "pkg.mod::Class.method, a unique end of that such as Class.method, or path:line",
	"module":  "a dotted name, or a file's path",
	"targets": "symbols such as Class.method, modules, paths or path:line",
	"names":   "names, in any spelling",
}

// operandKey returns the argument that holds a command's operands, and whether it is a list.
func operandKey(cmd *command.Command) (key string, isList bool) {
	if key, isList = strings.CutSuffix(strings.ToLower(cmd.Operands), "..."); isList {
		key += "s"
	}
	return key, isList
}

func objectSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: new(jsonschema.Schema)}}
}

func (o offer) schema(cmd *command.Command) *jsonschema.Schema {
	schema := objectSchema()
	if key, isList := operandKey(cmd); isList {
		schema.Properties[key] = &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, MinItems: new(1), Description: operandHelp[key]}
	} else if key != "" {
		schema.Properties[key] = &jsonschema.Schema{Type: "string", Description: operandHelp[key]}
	}
	schema.Required = slices.Collect(maps.Keys(schema.Properties))
	flags := pflag.NewFlagSet(cmd.Name, pflag.ContinueOnError)
	cmd.Bind(flags)
	for _, name := range o.flags {
		flag := flags.Lookup(name)
		_, help := pflag.UnquoteUsage(flag)
		property := &jsonschema.Schema{Type: map[string]string{"bool": "boolean", "int": "integer", "string": "string"}[flag.Value.Type()], Description: help}
		if property.Type != "boolean" {
			property.Description += " (default " + flag.DefValue + ")"
		}
		schema.Properties[keyOf(name)] = property
	}
	return schema
}

// args turns a call's valid arguments into a command line.
func (o offer) args(cmd *command.Command, arguments map[string]any) []string {
	args := slices.Clone(o.always)
	for _, name := range o.flags {
		switch value := arguments[keyOf(name)].(type) {
		case nil:
		case float64:
			args = append(args, fmt.Sprintf("--%s=%.0f", name, value))
		default:
			args = append(args, fmt.Sprintf("--%s=%v", name, value))
		}
	}
	key, _ := operandKey(cmd)
	return slices.Concat(args, []string{"--"}, wordsOf(arguments[key]))
}

func wordsOf(value any) (words []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			words = append(words, fmt.Sprint(item))
		}
	case string:
		words = append(words, value)
	}
	return words
}

// isServed leaves out the commands that read a file of requests or whose output has no bound, and the guide to the command line.
func isServed(cmd *command.Command) bool {
	return !cmd.ReadsInput && !cmd.Streams && cmd.Name != "guide"
}

func anyCommandSchema() *jsonschema.Schema {
	names := &jsonschema.Schema{Type: "string"}
	for _, cmd := range query.Commands() {
		if isServed(cmd) {
			names.Enum = append(names.Enum, cmd.Name)
		}
	}
	schema := objectSchema()
	schema.Required, schema.Properties["command"] = []string{"command"}, names
	schema.Properties["args"] = &jsonschema.Schema{
		Type: "array", Items: &jsonschema.Schema{Type: "string"},
		Description: `its operands and flags, such as ["Cart.total", "--limit", "5"]; ["--help"] lists them`,
	}
	return schema
}

// usage is the help of one command.
func usage(cmd *command.Command) string {
	flags := pflag.NewFlagSet(cmd.Name, pflag.ContinueOnError)
	cmd.Bind(flags)
	return strings.TrimSpace(fmt.Sprintf("%s %s\n%s. %s\n%s", cmd.Name, cmd.Operands, cmd.Summary, cmd.Details, flags.FlagUsages()))
}

func instructions() string {
	names := make([]string, len(offers))
	for i, offer := range offers {
		names[i] = keyOf(offer.command)
	}
	return "codemap indexes this project's Python, and outlines other languages. Ask it before you grep or read whole files. " +
		"It is never stale, and an answer that ends in (complete) needs no search to confirm it; an incomplete one says so, and lists what is left to read.\n" +
		strings.Join(names, ", ") + " are tools of their own; the tool " + anyCommand + " runs the other commands.\n" + query.Routes(isServed)
}
