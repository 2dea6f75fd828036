package query

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/flow"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
)

const publicCheck = "possibly_public marks what another project could import, and what only that uses; check those users before deleting it"

func deadSymbolsCommand() *Command {
	return &Command{
		Name: "dead-symbols", Summary: "List the functions and classes that no entry point or test can reach",
		Details: "Whatever may be used counts as used. loc is end_line less start_line. why-live explains any symbol that is not listed.",
		Example: "--min-loc 0", Result: new(deadSymbolsResult), run: runDeadSymbols,
		flags: []flag{
			countFlag("min-loc", 5, "only those with a loc of at least `N`", func(r *Request) *int { return &r.minLOC }),
			switchFlag("variables", "list variables and attributes too", func(r *Request) *bool { return &r.variables }),
		},
	}
}

type deadSymbolsResult struct {
	versioned
	Dead  []deadSymbol `json:"dead"`
	Total int          `json:"total"`
	// Shorter counts those that --min-loc leaves out. No module is skipped for its star imports.
	Shorter           int      `json:"below_min_loc"`
	SkippedStarImport []string `json:"skipped_star_import"`
	covered
	Check string `json:"possibly_public_check,omitempty"`
}

type deadSymbol struct {
	Name           string           `json:"name"`
	Module         string           `json:"module"`
	QualifiedName  string           `json:"qualified_name"`
	LOC            int              `json:"loc"`
	RdepCount      int              `json:"rdep_count"`    // of its module
	CallerCount    int              `json:"fn_rdep_count"` // all of them dead too
	PossiblyPublic bool             `json:"possibly_public,omitempty"`
	Type           facts.SymbolType `json:"type"`
	Path           string           `json:"path"`
	StartLine      int              `json:"start_line"`
	EndLine        int              `json:"end_line"`
}

// noteBlindImports records the imports by a wholly computed name, which may load any module.
func (s *Session) noteBlindImports(c *certainty) (sites []PossibleImport) {
	if s.index.Header.DynamicSites == 0 {
		return nil
	}
	for id, edges := range index.All(s.index, index.Imports) {
		for _, edge := range edges {
			if strings.Trim(edge.Module, "*._") == "" && edge.Kind == facts.Dynamic {
				site := s.possibleImport(id, id, edge.Line)
				site.Module = edge.Module
				sites = append(sites, site)
			}
		}
	}
	return notePossible(sites, "possible_importers", c)
}

func runDeadSymbols(s *Session, r *Request) (Result, error) {
	result, c := &deadSymbolsResult{Dead: []deadSymbol{}, SkippedStarImport: []string{}}, ofCalls("dead-symbols")
	var names []string
	for _, dead := range s.life().Dead() {
		if dead.ID.Position == index.ModuleCode || s.isVariable(dead.ID) && !r.variables {
			continue
		}
		symbol, module := s.definition(dead.ID), s.summary(dead.ID.Module)
		loc := symbol.EndLine - symbol.StartLine
		if names = append(names, symbol.Name); loc < r.minLOC {
			result.Shorter++
			continue
		}
		result.Dead = append(result.Dead, deadSymbol{
			symbol.Name, module.Name, symbol.QualifiedName, loc, module.RdepCount, s.countUsers(dead.ID).callers, dead.PossiblyPublic,
			symbol.Type, module.Path, symbol.StartLine, symbol.EndLine,
		})
		if dead.PossiblyPublic {
			result.Check = publicCheck
		}
	}
	slices.SortStableFunc(result.Dead, func(a, b deadSymbol) int {
		return cmp.Or(b.LOC-a.LOC, cmp.Compare(a.Module, b.Module), cmp.Compare(a.QualifiedName, b.QualifiedName))
	})
	c.unparsed = s.unparsed(nil, mentioning(append(names, "def", "class")...))
	result.Total, result.covered = len(result.Dead), s.cover(c)
	return result, nil
}

func (r *deadSymbolsResult) Rows() render.Rows { return rowsOf(r.Dead).Under("dead") }

func publicMark(possiblyPublic bool) string {
	if possiblyPublic {
		return "  [possibly public]"
	}
	return ""
}

func (r *deadSymbolsResult) Text(t *render.Text) {
	for _, row := range r.Dead {
		t.Site(row.Path, row.StartLine, string(row.Type)+" "+row.QualifiedName+publicMark(row.PossiblyPublic))
	}
	if r.Shorter > 0 {
		t.Line("(%d shorter; --min-loc 0 shows all)", r.Shorter)
	}
}

func deadModulesCommand() *Command {
	return &Command{
		Name: "dead-modules", Summary: "List the modules that no entry point or test loads",
		Details: "Modules that import only one another are dead too. possible_importers lists the imports whose names are wholly computed.",
		Example: "--format text", Result: new(deadModulesResult), run: runDeadModules,
	}
}

type deadModulesResult struct {
	versioned
	Dead     []deadModule     `json:"dead_modules"`
	Total    int              `json:"total"`
	Possible []PossibleImport `json:"possible_importers,omitempty"`
	covered
	Check string `json:"possibly_public_check,omitempty"`
}

type deadModule struct {
	Name           string `json:"name"`
	RdepCount      int    `json:"rdep_count"`
	LOC            int    `json:"loc"`
	PossiblyPublic bool   `json:"possibly_public,omitempty"`
	Path           string `json:"path"`
}

func runDeadModules(s *Session, _ *Request) (Result, error) {
	result, c := &deadModulesResult{Dead: []deadModule{}}, ofImports("dead-modules")
	var ids []int
	for _, dead := range s.life().Dead() {
		if dead.ID.Position != index.ModuleCode {
			continue
		}
		module := s.module(dead.ID.Module)
		ids, result.Dead = append(ids, dead.ID.Module), append(result.Dead, deadModule{module.Name, module.RdepCount, module.LOC, dead.PossiblyPublic, module.Path})
		if dead.PossiblyPublic {
			result.Check = publicCheck
		}
	}
	slices.SortStableFunc(result.Dead, func(a, b deadModule) int { return b.LOC - a.LOC })
	if ids != nil {
		result.Possible, c.unparsed = s.noteBlindImports(&c), s.unparsed(nil, s.mayImport(ids))
	}
	result.Total, result.covered = len(result.Dead), s.cover(c)
	return result, nil
}

func (r *deadModulesResult) Rows() render.Rows { return rowsOf(r.Dead).Under("dead_modules") }

func (r *deadModulesResult) Text(t *render.Text) {
	for _, row := range r.Dead {
		t.Line("%s%s", row.Path, publicMark(row.PossiblyPublic))
	}
	writePossible(t, r.Possible)
}

func whyLiveCommand() *Command {
	return &Command{
		Name: "why-live", Operands: "TARGET", Summary: "Show a chain from an entry point or test to a symbol or module",
		Details: "Each step says how it leads to the next, and on which line. path is null if the target is dead.",
		Example: "rounded", Result: new(whyLiveResult), run: runWhyLive,
	}
}

type whyLiveResult struct {
	versioned
	asked
	Live bool `json:"live"`
	// Root says why the first step needs no user.
	Root           *liveRoot  `json:"root,omitempty"`
	Path           []liveStep `json:"path"`
	PossiblyPublic bool       `json:"possibly_public,omitempty"`
	covered
}

type liveRoot struct {
	Reason string `json:"reason"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
}

type liveStep struct {
	QName    string `json:"qname"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Reason   string `json:"reason"`
	Possible bool   `json:"possible"`
}

func runWhyLive(s *Session, r *Request) (Result, error) {
	id, question, _, err := s.anyTarget(r.Operands[0])
	if err != nil {
		return nil, err
	}
	result, c := &whyLiveResult{asked: question}, ofCalls("dead-symbols")
	var root flow.Root
	var chain []flow.Step
	if root, chain, result.PossiblyPublic = s.life().Why(id); chain == nil {
		c.unparsed = s.unparsed(nil, nil)
	} else {
		result.Live, result.Root = true, &liveRoot{root.Reason, root.File, root.Line}
	}
	for _, step := range chain {
		line := cmp.Or(step.Line, s.usageOf(step.ID).Line, 1)
		result.Path = append(result.Path, liveStep{s.qname(step.ID), s.summary(step.ID.Module).Path, line, cmp.Or(step.Reason, "is the target"), step.Unsure})
		if step.Unsure {
			c.possible, c.possibleKey = c.possible+1, "the steps that are marked possible"
		}
	}
	result.covered = s.cover(c)
	return result, nil
}

func (r *whyLiveResult) Rows() render.Rows { return rowsOf(r.Path).Under("path") }

func (r *whyLiveResult) Text(t *render.Text) {
	switch {
	case !r.Live:
		t.Line("nothing reaches %s%s", r.QName, publicMark(r.PossiblyPublic))
	case r.Root.Path != "":
		t.Site(r.Root.Path, r.Root.Line, r.Root.Reason)
	default:
		t.Heading("%s:", r.Root.Reason)
	}
	for _, step := range r.Path {
		t.Site(step.Path, step.Line, step.QName+" "+step.Reason)
	}
}

func (r *whyLiveResult) Diagram() render.Graph {
	graph := render.Graph{}
	for i, step := range r.Path {
		if graph.Nodes = append(graph.Nodes, step.QName); i > 0 {
			graph.Connect(r.Path[i-1].QName, step.QName)
		}
	}
	return graph
}
