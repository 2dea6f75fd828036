package calls

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func FnDeps() *command.Command {
	return &command.Command{
		Name: "fn-deps", Alias: "callees", Guesses: []string{"calls"}, Operands: "SYMBOL", Summary: "List what a function calls",
		Details: "There is a row for each call and target, imported third-party functions included and builtins left out. " +
			"A class gives the calls of its methods, and MODULE::<module> those outside any function.",
		Example: "shop.cli::main", Result: new(calleesResult), New: command.With[calleesOptions],
	}
}

type calleesOptions struct {
	view.Listing
}

func (o *calleesOptions) Bind(f command.Flags) {
	f.PossibleLimit(&o.Listing)
}

type calleesResult struct {
	command.Versioned
	view.Subject
	Calls         []callee            `json:"calls"`
	Count         int                 `json:"count"`
	Possible      []view.PossibleCall `json:"possible_calls"`
	PossibleCount int                 `json:"possible_count"`
	view.Assessment

	view   *view.View
	module int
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
func usesWithin(v *view.View, id index.SymbolID) func(func(*index.Group, index.Use) bool) {
	kind, prefix := v.Usage(id).Kind, v.QualifiedName(id)+"."
	owns := func(position int) bool {
		return position == id.Position || id.Position == index.ModuleCode ||
			kind == index.ClassTarget && strings.HasPrefix(v.QualifiedName(index.SymbolID{Module: id.Module, Position: position}), prefix)
	}
	var groups []int
	for position := index.ModuleCode; position < len(v.QualifiedNames(id.Module))-1; position++ {
		if owns(position) {
			groups = append(groups, v.Usage(index.SymbolID{Module: id.Module, Position: position}).Uses...)
		}
	}
	return func(yield func(*index.Group, index.Use) bool) {
		for _, number := range lists.SortedSet(groups) {
			for use := range v.Group(number).Uses {
				isOwn := view.CallerOf(use) == id || (kind == index.ClassTarget || kind == index.VariableTarget) && use.Owner.Module == id.Module && owns(use.Owner.Position)
				if isOwn && !yield(v.Group(number), use) {
					return
				}
			}
		}
	}
}

// calleesOf returns the calls in a symbol's code by line, and adds those that could not be resolved to d.
func calleesOf(v *view.View, id index.SymbolID, d *view.UnresolvedSites) (calls []callee) {
	for group, use := range usesWithin(v, id) {
		var constructors []string
		first, isUnsure := len(calls), group.Unknown
		for target := range v.Index.Targets(group) {
			switch site := (view.Site{Use: use, Target: target, Name: group.Name}); {
			case !site.Runs() || target.Kind == index.VariableTarget && use.Role != facts.Calls:
			case !target.How.IsResolved():
				isUnsure = true
			case target.How == facts.ByConstructor:
				constructors = append(constructors, v.QName(target.SymbolID))
			case target.Kind != index.VariableTarget:
				calls = append(calls, callee{v.QName(target.SymbolID), site.Resolution(), use.Line, site.IsPassed(), nil, use.Column, &target.SymbolID})
			}
		}
		for i := first; i < len(calls); i++ {
			calls[i].Constructors = constructors
		}
		for _, name := range group.Outside {
			if use.Role == facts.Calls {
				calls = append(calls, callee{Target: view.OutsideTarget(name), Resolution: "import", Line: use.Line, column: use.Column})
			}
		}
		if isUnsure {
			d.Possible = append(d.Possible, view.Site{Use: use})
		}
	}
	slices.SortStableFunc(calls, func(a, b callee) int { return cmp.Or(a.Line-b.Line, a.column-b.column) })
	return calls
}

func (o *calleesOptions) Run(v *view.View, operands []string) (command.Result, error) {
	id, subject, err := v.ResolveInAnyLanguage(operands[0])
	if err != nil {
		return nil, err
	}
	if !view.IsPython(id.Module) {
		return o.byName(v, id, subject), nil
	}
	var d view.UnresolvedSites
	c := view.FromCalls("")
	result := &calleesResult{Subject: subject, Calls: lists.OrEmpty(calleesOf(v, id, &d)), view: v, module: id.Module}
	result.Possible, _ = v.ListUnresolved(&d, o.Listing, "possible_calls", false, &c)
	c.Unseen = nil // other uses of the callees do not matter here
	// Another broken file matters if it could define or override something that is called here.
	var names []string
	for group, use := range usesWithin(v, id) {
		if view.Runs(use.Role, index.FunctionTarget) && group.Name != "" {
			names = append(names, group.Name)
		}
	}
	if v.CheckOwnFile(id.Module, &c); !c.IsTargetUnparsed {
		v.CheckUnseenDefinitions(&c, names...)
		c.Unparsed = v.Unparsed(nil, func(file *index.Degraded, line string) bool {
			return (strings.Contains(line, "def") || strings.Contains(line, "class") || strings.Contains(line, "import")) && view.Mentioning(names...)(file, line)
		})
	}
	result.Count, result.PossibleCount, result.Assessment = len(result.Calls), c.PossibleCount, v.Assess(c)
	return result, nil
}

func (r *calleesResult) Rows() render.Rows { return command.RowsOf(r.Calls).Under("calls") }

func (r *calleesResult) Text(t *render.Text) {
	t.IfNone(len(r.Calls), "no resolved calls")
	for _, call := range r.Calls {
		t.Site(r.view.Summary(r.module).Path, call.Line, call.Target)
	}
	command.WriteUnresolved(t, r.Possible, view.Unresolved{PossibleCount: r.PossibleCount})
}

func (r *calleesResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.QName}}
	for _, call := range r.Calls {
		graph.Connect(r.QName, call.Target)
	}
	return graph
}
