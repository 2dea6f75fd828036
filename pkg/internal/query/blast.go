package query

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
)

// callerWalk goes from a symbol to its callers, to theirs, and so on, nearest first.
type callerWalk struct {
	order []index.SymbolID
	steps map[index.SymbolID]callStep
	unresolvedSites
}

// callStep is how a caller was first reached.
type callStep struct {
	depth int
	site  reach
}

// visits holds, for each group or list, a bit for each way and kind of target that it was read for.
type visits []uint64

func (v visits) isFirst(reach index.Reach, kind index.TargetKind) bool {
	before := v[reach.Number]
	v[reach.Number] |= 1 << (4*int(reach.How) + int(kind))
	return v[reach.Number] != before
}

// walkCallers walks until goesOn, which is asked before each symbol is expanded, says no.
func (s *Session) walkCallers(start index.SymbolID, goesOn func(w *callerWalk, depth int) bool) *callerWalk {
	w := &callerWalk{order: []index.SymbolID{start}, steps: map[index.SymbolID]callStep{start: {}}}
	// A group's sites mean the same for all its targets of one kind, so each is read once.
	groups, lists := make(visits, index.Count(s.index, index.Groups)), make(visits, index.Count(s.index, index.NamesakeLists)+1)
	for i := 0; i < len(w.order) && goesOn(w, w.steps[w.order[i]].depth); i++ {
		id := w.order[i]
		if id.Position == index.ModuleCode {
			continue
		}
		usage := s.usageOf(id)
		s.noteDefinition(&w.unresolvedSites, id)
		usage.Namesakes = slices.DeleteFunc(usage.Namesakes, func(list index.Reach) bool { return !lists.isFirst(list, usage.Kind) })
		for _, entry := range s.index.Reaches(usage) {
			if groups.isFirst(entry, usage.Kind) {
				w.follow(s.group(int(entry.Number)), index.Target{SymbolID: id, Kind: usage.Kind, How: entry.How})
			}
		}
	}
	// A possible site in a function that is listed anyway adds nothing.
	w.possible = slices.DeleteFunc(w.possible, func(site reach) bool { return w.steps[CallerOf(site.Use)].depth > 0 })
	return w
}

func (w *callerWalk) follow(group *index.Group, target index.Target) {
	for use := range group.Uses {
		site := reach{use, target, group.Name}
		w.noteForCallers(site)
		if !site.isCall() {
			continue
		}
		if _, seen := w.steps[CallerOf(use)]; !seen {
			w.steps[CallerOf(use)] = callStep{w.steps[target.SymbolID].depth + 1, site}
			w.order = append(w.order, CallerOf(use))
		}
	}
}

func fnBlastCommand() *Command {
	return &Command{
		Name: "fn-blast", Operands: "SYMBOL", Summary: "List the callers of a function, their callers, and so on",
		Details: "It follows functions that are passed as values too. Each row gives the call by which it was first reached.",
		Example: "rounded --depth 2", Result: new(blastResult), run: orByName(runFnBlast, blastByName), flags: []flag{depthFlag(0), excludeTestsFlag, possibleLimitFlag},
	}
}

type blastResult struct {
	versioned
	asked
	BlastRadius        []blastRow     `json:"blast_radius"`
	TotalCallers       int            `json:"total_callers"`
	ConstructorsMerged bool           `json:"constructor_callers_merged,omitempty"`
	Possible           []PossibleCall `json:"possible_callers"`
	Unsure
	covered
}

type blastRow struct {
	Caller string `json:"caller"`
	Depth  int    `json:"depth"`
	Module string `json:"module"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Via    string `json:"via"` // what it calls there
}

func byDepth(a, b blastRow) int { return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.Caller, b.Caller)) }

func runFnBlast(s *Session, r *Request) (Result, error) {
	id, question, err := s.ask(r.Operands[0])
	if err != nil {
		return nil, err
	}
	w := s.walkCallers(id, func(_ *callerWalk, depth int) bool { return r.goesBeyond(depth) })
	result := &blastResult{asked: question, BlastRadius: []blastRow{}, ConstructorsMerged: s.isConstructor(id)}
	for _, from := range w.order[1:] {
		if step, module := w.steps[from], s.summary(from.Module); r.keeps(module) {
			result.BlastRadius = append(result.BlastRadius, blastRow{s.qname(from), step.depth, module.Name, module.Path, step.site.Line, s.qname(step.site.target.SymbolID)})
		}
	}
	slices.SortFunc(result.BlastRadius, byDepth)
	c := ofCalls("transitive-call-graph")
	result.Possible, result.Unsure = s.settle(&w.unresolvedSites, r, "possible_callers", true, &c)
	result.TotalCallers, result.covered = len(result.BlastRadius), s.cover(c)
	return result, nil
}

func (r *blastResult) Rows() render.Rows { return rowsOf(r.BlastRadius).Under("blast_radius") }

func (r *blastResult) Text(t *render.Text) {
	for _, row := range r.BlastRadius {
		t.Line("%d %s", row.Depth, row.Caller)
	}
	writeUnsure(t, r.Possible, r.Unsure)
}

func (r *blastResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.QName}}
	for _, row := range r.BlastRadius {
		graph.Connect(row.Caller, row.Via)
	}
	return graph
}

func fnPathCommand() *Command {
	return &Command{
		Name: "fn-path", Operands: "SYMBOL SYMBOL", Summary: "Find the shortest chain of resolved calls from one function to another",
		Details: "Each step gives the line where it calls the next; the last gives its own definition. path is null if there is no chain.",
		Example: "main rounded", Result: new(callPathResult), run: runFnPath, flags: []flag{possibleLimitFlag},
	}
}

type callPathResult struct {
	versioned
	From     string         `json:"from"`
	To       string         `json:"to"`
	Path     []pathStep     `json:"path"`
	Reason   string         `json:"reason,omitempty"`
	Possible []PossibleCall `json:"possible_callers"`
	Unsure
	covered
}

type pathStep struct {
	QName      string `json:"qname"`
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Resolution string `json:"resolution"`
}

func runFnPath(s *Session, r *Request) (Result, error) {
	from, err := s.symbolTarget(r.Operands[0])
	if err != nil {
		return nil, err
	}
	to, err := s.symbolTarget(r.Operands[1])
	if err != nil {
		return nil, err
	}
	isFound := func(w *callerWalk) bool { return from == to || w.steps[from].depth > 0 }
	w := s.walkCallers(to, func(w *callerWalk, _ int) bool { return !isFound(w) })
	result := &callPathResult{From: s.qname(from), To: s.qname(to), Reason: "no-call-path"}
	if isFound(w) {
		for id := from; id != to; id = w.steps[id].site.target.SymbolID {
			site := w.steps[id].site
			result.Path = append(result.Path, pathStep{s.qname(id), s.summary(id.Module).Path, site.Line, site.resolution()})
		}
		result.Path = append(result.Path, pathStep{result.To, s.summary(to.Module).Path, s.usageOf(to).Line, "definition"})
		result.Reason, w.unresolvedSites = "", unresolvedSites{} // a chain that is found stands
	}
	c := ofCalls("transitive-call-graph")
	if result.Possible, result.Unsure = s.settle(&w.unresolvedSites, r, "possible_callers", true, &c); result.Path != nil {
		c.unparsed = nil
	}
	result.covered = s.cover(c)
	return result, nil
}

func (r *callPathResult) Rows() render.Rows { return rowsOf(r.Path).Under("path") }

func (r *callPathResult) Text(t *render.Text) {
	if r.Path == nil {
		t.Line("no resolved call path from %s to %s", r.From, r.To)
	}
	for _, step := range r.Path {
		t.Site(step.Path, step.Line, step.QName)
	}
	writeUnsure(t, r.Possible, r.Unsure)
}

func (r *callPathResult) Diagram() render.Graph {
	graph := render.Graph{Nodes: []string{r.From, r.To}}
	for i := 1; i < len(r.Path); i++ {
		graph.Connect(r.Path[i-1].QName, r.Path[i].QName)
	}
	return graph
}
