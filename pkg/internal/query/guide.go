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
	{"Who calls a function or method?", "fn-rdeps SYMBOL; fn-blast SYMBOL for callers of callers"},
	{"What does it call?", "fn-deps SYMBOL; fn-path A B for the chain from A to B"},
	{"Every use of a name", "refs SYMBOL"},
	{"About to change a function?", "context SYMBOL --format text"},
	{"Which tests should run?", "test-impact TARGET"},
	{"What did my edits break?", "diff-impact [--staged] --format text"},
	{"Is it unused?", "dead-symbols, dead-modules; why-live TARGET"},
	{"What do tests mock, set up, run?", "mock-rdeps, fixture-rdeps, fixture-graph, subprocess-rdeps"},
	{"What lacks tests or docs?", "uncovered, coverage-gap, undocumented, xrefs --broken"},
	{"Subclasses and overrides", "hierarchy SYMBOL"},
	{"Which view serves a URL?", "routes [PATH-OR-NAME]"},
	{"Who imports a module?", "rdeps MODULE [--details] [--depth 0]"},
	{"What does a module import?", "deps MODULE [--internal]"},
	{"Why does A depend on B?", "path A B"},
	{"Are there import cycles?", "cycles"},
	{"Read one function or section", "show NAME... --format text; symbol NAME"},
	{"What is in a file?", "outline FILE... --format text; symbols MODULE"},
	{"Where is something defined?", "find NAME...; find-symbol REGEX"},
	{"Where does some text occur?", "search PATTERN [PATH]"},
	{"What matters most?", "central, coupled, fn-central"},
	{"How is the project laid out?", "brief; packages, list, graph --level 2"},
	{"Many questions, or raw tables", "batch, dump"},
	{"Is the index current?", "status (other commands refresh it themselves)"},
}

var guideNotes = []string{
	"A target is pkg.mod, pkg.mod::Class.method, a unique name, a path or path:line; - reads targets from stdin.",
	"If index.query_complete is true, no search is needed to confirm the answer. If not, it lists what is left to read.",
	"--format text costs the fewest tokens; --jq picks from the JSON.",
}

// Guide returns the table from need to command, as text.
func Guide() string {
	var text strings.Builder
	for _, row := range guide {
		fmt.Fprintf(&text, "%-33s %s\n", row.Need, row.Command)
	}
	return text.String() + "\n" + strings.Join(guideNotes, "\n")
}

// Routes returns the table in few bytes, with only the rows whose first command is offered.
func Routes(isOffered func(*command.Command) bool) string {
	var lines []string
	for _, row := range guide {
		if first := strings.Trim(strings.Fields(row.Command)[0], ",;"); isOffered(Named(first)) {
			lines = append(lines, row.Need+" -> "+strings.ReplaceAll(row.Command, " --format text", ""))
		}
	}
	return strings.Join(lines, "\n")
}

func guideCommand() *command.Command {
	return &command.Command{
		Name: "guide", Summary: "Show which command answers which question", Details: "It prints text unless --format or --jq is given.",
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
