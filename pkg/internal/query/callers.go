package query

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/render"
)

func fnRdepsCommand() *Command {
	return &Command{
		Name: "fn-rdeps", Operands: "SYMBOL", Summary: "List the callers of a function, method or class",
		Details: "called_by is never cut short. It includes code that passes the function on, reads it as a property, or reaches it " +
			"through a base class. For a variable it lists the code that reads or sets it.",
		Example: "Cart.total", Result: new(callersResult), isQuick: true, run: orByName(runFnRdeps, callersByName), flags: []flag{excludeTestsFlag, possibleLimitFlag},
	}
}

type callersResult struct {
	versioned
	asked
	ResolvedQName      string         `json:"resolved_qname"`
	CalledBy           []caller       `json:"called_by"`
	Count              int            `json:"count"`
	UniqueCallerCount  int            `json:"unique_caller_count"`
	ConstructorsMerged bool           `json:"constructor_callers_merged,omitempty"`
	Possible           []PossibleCall `json:"possible_callers"`
	Unsure
	covered

	session *Session
}

type caller struct {
	Caller     string `json:"caller"`
	Module     string `json:"module"`
	Path       string `json:"path"`
	Lines      []int  `json:"lines"`
	Resolution string `json:"resolution"`
	// Passed is set if the caller only hands it on as a value.
	Passed bool `json:"passed,omitempty"`

	id  index.SymbolID
	how facts.How
}

// callersOf returns a symbol's callers by name, and adds to the doubts about them.
func (s *Session) callersOf(id index.SymbolID, r *Request, d *unresolvedSites) (callers []caller) {
	positions := map[index.SymbolID]int{}
	s.noteDefinition(d, id)
	sites := s.reachesOf(id)
	var calling []int
	for i := range sites {
		if sites[i].isCall() {
			calling = append(calling, sites[i].Owner.Module)
		}
	}
	s.readAhead(slices.Compact(calling))
	for _, site := range sites {
		d.noteForCallers(site)
		if !site.isCall() || !r.keeps(s.summary(site.Owner.Module)) {
			continue
		}
		from := CallerOf(site.Use)
		if _, seen := positions[from]; !seen {
			module := s.summary(from.Module)
			positions[from] = len(callers)
			callers = append(callers, caller{Caller: s.qname(from), Module: module.Name, Path: module.Path, Passed: true, id: from, how: facts.Possibly})
		}
		row := &callers[positions[from]]
		if row.Lines, row.Passed = append(row.Lines, site.Line), row.Passed && site.isPassed(); site.target.How < row.how {
			row.how, row.Resolution = site.target.How, site.resolution()
		}
	}
	for i := range callers {
		callers[i].Lines = slices.Compact(callers[i].Lines)
	}
	slices.SortFunc(callers, func(a, b caller) int { return cmp.Compare(a.Caller, b.Caller) })
	return callers
}

func (s *Session) isConstructor(id index.SymbolID) bool {
	name := pyname.Last(s.qualifiedName(id))
	return name == "__init__" || name == "__new__"
}

func runFnRdeps(s *Session, r *Request) (Result, error) {
	id, question, err := s.ask(r.Operands[0])
	if err != nil {
		return nil, err
	}
	var d unresolvedSites
	c := ofCalls("")
	result := &callersResult{asked: question, ResolvedQName: question.QName, ConstructorsMerged: s.isConstructor(id), session: s}
	result.CalledBy = orEmpty(s.callersOf(id, r, &d))
	result.Count, result.UniqueCallerCount = len(result.CalledBy), len(result.CalledBy)
	result.Possible, result.Unsure = s.settle(&d, r, "possible_callers", false, &c)
	result.covered = s.cover(c)
	return result, nil
}

func (r *callersResult) Rows() render.Rows { return rowsOf(r.CalledBy).Under("called_by") }

func (r *callersResult) Text(t *render.Text) {
	r.session.writeCallers(t, r.CalledBy)
	writeUnsure(t, r.Possible, r.Unsure)
}

func (s *Session) writeCallers(t *render.Text, callers []caller) {
	for _, row := range callers {
		for _, line := range row.Lines {
			t.Site(row.Path, line, s.code(row.id.Module, line)+"  ["+s.qualifiedName(row.id)+"]")
		}
	}
}

func (r *callersResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.QName}}
	for _, row := range r.CalledBy {
		graph.Connect(row.Caller, r.QName)
	}
	return graph
}
