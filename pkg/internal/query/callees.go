package query

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

func fnDepsCommand() *Command {
	return &Command{
		Name: "fn-deps", Operands: "SYMBOL", Summary: "List what a function calls",
		Details: "There is a row for each call and target, imported third-party functions included and builtins left out. " +
			"A class gives the calls of its methods, and MODULE::<module> those outside any function.",
		Example: "shop.cli::main", Result: new(calleesResult), run: orByName(runFnDeps, calleesByName), flags: []flag{possibleLimitFlag},
	}
}

type calleesResult struct {
	versioned
	asked
	Calls         []callee       `json:"calls"`
	Count         int            `json:"count"`
	Possible      []PossibleCall `json:"possible_calls"`
	PossibleCount int            `json:"possible_count"`
	covered

	session *Session
	module  int
}

type callee struct {
	Target     string `json:"target"`
	Resolution string `json:"resolution"`
	Line       int    `json:"line"`
	Passed     bool   `json:"passed,omitempty"`
	// Constructors are the methods that calling this class runs.
	Constructors []string `json:"constructors,omitempty"`

	column int
	id     *index.SymbolID // nil for a target outside the project
}

// usesWithin returns the uses in a symbol's code, with their groups.
func (s *Session) usesWithin(id index.SymbolID) func(func(*index.Group, index.Use) bool) {
	kind, prefix := s.usageOf(id).Kind, s.qualifiedName(id)+"."
	owns := func(position int) bool {
		return position == id.Position || id.Position == index.ModuleCode ||
			kind == index.ClassTarget && strings.HasPrefix(s.qualifiedName(index.SymbolID{Module: id.Module, Position: position}), prefix)
	}
	var groups []int
	for position := index.ModuleCode; position < len(s.qualifiedNames(id.Module))-1; position++ {
		if owns(position) {
			groups = append(groups, s.usageOf(index.SymbolID{Module: id.Module, Position: position}).Uses...)
		}
	}
	return func(yield func(*index.Group, index.Use) bool) {
		for _, number := range sortedSet(groups) {
			for use := range s.group(number).Uses {
				isOwn := CallerOf(use) == id || (kind == index.ClassTarget || kind == index.VariableTarget) && use.Owner.Module == id.Module && owns(use.Owner.Position)
				if isOwn && use.Role != facts.Configures && !yield(s.group(number), use) {
					return
				}
			}
		}
	}
}

// outsideTarget writes "json.dump" as "json::dump".
func outsideTarget(dotted string) string {
	if dot := strings.LastIndexByte(dotted, '.'); dot > 0 {
		return dotted[:dot] + "::" + dotted[dot+1:]
	}
	return dotted
}

// calleesOf returns the calls in a symbol's code by line, and adds those that could not be resolved to d.
func (s *Session) calleesOf(id index.SymbolID, d *unresolvedSites) (calls []callee) {
	for group, use := range s.usesWithin(id) {
		var constructors []string
		first, isUnsure := len(calls), group.Unknown
		for target := range s.index.Targets(group) {
			switch site := (reach{use, target, group.Name}); {
			case !site.runs() || target.Kind == index.VariableTarget && use.Role != facts.Calls:
			case !target.How.IsResolved():
				isUnsure = true
			case target.How == facts.ByConstructor:
				constructors = append(constructors, s.qname(target.SymbolID))
			case target.Kind != index.VariableTarget:
				calls = append(calls, callee{s.qname(target.SymbolID), site.resolution(), use.Line, site.isPassed(), nil, use.Column, &target.SymbolID})
			}
		}
		for i := first; i < len(calls); i++ {
			calls[i].Constructors = constructors
		}
		for _, name := range group.Outside {
			if use.Role == facts.Calls {
				calls = append(calls, callee{Target: outsideTarget(name), Resolution: "import", Line: use.Line, column: use.Column})
			}
		}
		if isUnsure {
			d.possible = append(d.possible, reach{Use: use})
		}
	}
	slices.SortStableFunc(calls, func(a, b callee) int { return cmp.Or(a.Line-b.Line, a.column-b.column) })
	return calls
}

func runFnDeps(s *Session, r *Request) (Result, error) {
	id, question, err := s.ask(r.Operands[0])
	if err != nil {
		return nil, err
	}
	var d unresolvedSites
	c := ofCalls("")
	result := &calleesResult{asked: question, Calls: orEmpty(s.calleesOf(id, &d)), session: s, module: id.Module}
	result.Possible, _ = s.settle(&d, r, "possible_calls", false, &c)
	// Another broken file matters if it could define or override something that is called here.
	var names []string
	for group, use := range s.usesWithin(id) {
		if Runs(use.Role, index.FunctionTarget) && group.Name != "" {
			names = append(names, group.Name)
		}
	}
	if s.noteOwnFile(id.Module, &c); !c.ofTarget {
		c.unparsed = s.unparsed(nil, func(file *index.Degraded, line string) bool {
			return (strings.Contains(line, "def") || strings.Contains(line, "class") || strings.Contains(line, "import")) && mentioning(names...)(file, line)
		})
	}
	result.Count, result.PossibleCount, result.covered = len(result.Calls), c.possible, s.cover(c)
	return result, nil
}

func (r *calleesResult) Rows() render.Rows { return rowsOf(r.Calls).Under("calls") }

func (r *calleesResult) Text(t *render.Text) {
	for _, call := range r.Calls {
		t.Site(r.session.summary(r.module).Path, call.Line, call.Target)
	}
	writeUnsure(t, r.Possible, Unsure{PossibleCount: r.PossibleCount})
}

func (r *calleesResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.QName}}
	for _, call := range r.Calls {
		graph.Connect(r.QName, call.Target)
	}
	return graph
}
