package query

import (
	"fmt"
	"strings"

	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

type guideRow struct {
	Need    string `json:"need"`
	Command string `json:"command"`
}

var guide = []guideRow{
	{"About to change a signature?", "context SYMBOL; refs SYMBOL --family for every line"},
	{"How does A reach B?", "fn-path A B"},
	{"Which view serves a URL?", "routes [PATH-OR-NAME]"},
	{"What did my edits break?", "diff-impact [--staged]"},
	{"Which tests should run?", "tests TARGET..."},
	{"Who calls a function or method?", "callers SYMBOL [--family]; fn-blast SYMBOL for callers of callers"},
	{"What does it call?", "callees SYMBOL"},
	{"Every use of a name", "uses SYMBOL"},
	{"Subclasses, overrides, members", "hierarchy SYMBOL [--members]"},
	{"Is it unused?", "dead-symbols, dead-modules; why-live TARGET"},
	{"What do tests mock, set up, run?", "mock-rdeps, fixture-rdeps, fixture-graph, subprocess-rdeps"},
	{"What lacks tests or docs?", "uncovered, coverage-gap, undocumented, xrefs --broken"},
	{"Who imports a module?", "importers MODULE [--depth 0]"},
	{"What does a module import?", "imports MODULE [--internal]"},
	{"Why does A depend on B?", "path A B"},
	{"Are there import cycles?", "cycles"},
	{"Read one function or section", "show NAME...; symbol NAME"},
	{"What is in a file?", "outline FILE...; symbols MODULE"},
	{"Where is something defined?", "find NAME...; find-symbol REGEX"},
	{"Where does some text occur?", "search PATTERN [PATH]"},
	{"What matters most?", "central, coupled, fn-central"},
	{"How is the project laid out?", "brief; packages, list, graph --level 2"},
	{"Many questions, or raw tables", "batch, dump"},
	{"Is the index current?", "status (other commands refresh it themselves)"},
}

var guideNotes = []string{
	"A target is pkg.mod, pkg.mod::Class.method, a unique name, a path, path:line or path:line:column (in bytes); - reads targets from stdin.",
	"--format grouped is the shortest to read, and its last line says how sure the answer is. --jq picks from the JSON.",
	"If index.query_complete is true, no search is needed to confirm the answer. If not, it lists what is left to read.",
}

// Introduction returns the start of the help.
func Introduction() string {
	return "Answer questions about a Python project from its index, which is built and refreshed as needed.\n\n" + strings.Join(guideNotes, "\n")
}

// Guide returns the table from need to command, as text.
func Guide() string {
	var text strings.Builder
	for _, row := range guide {
		fmt.Fprintf(&text, "%-33s %s\n", row.Need, row.Command)
	}
	return text.String() + "\n" + strings.Join(guideNotes, "\n")
}

func guideCommand() *command.Command {
	return &command.Command{
		Name: "guide", HasNoList: true, Summary: "Show which command answers which question", Details: "It prints text unless --format or --jq is given.",
		Result: new(guideResult), Indexless: true,
		New: command.WithoutFlags(func(*view.View, []string) (command.Result, error) {
			return &guideResult{Guide: guide, Notes: guideNotes}, nil
		}),
	}
}

type guideResult struct {
	command.Versioned
	Guide []guideRow `json:"guide"`
	Notes []string   `json:"notes"`
}

func (r *guideResult) Caveat() string { return "" }

func (r *guideResult) Rows() render.Rows { return command.RowsOf(r.Guide).Under("guide") }

func (r *guideResult) Text(t *render.Text) { t.Block(Guide()) }
