package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/render"
)

// PossibleCall is a site where the name fits and the receiver is unknown.
type PossibleCall struct {
	Caller string `json:"caller"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
	// Target is set where the question has several.
	Target string `json:"target,omitempty"`
}

// Escape is a line through which a symbol may be reached where its name is not written.
type Escape struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	Target string `json:"target,omitempty"`
}

// unresolvedSites gathers what keeps an answer about some symbols from being complete.
type unresolvedSites struct {
	possible []reach
	escapes  []escape
	names    []string // under which a file that did not parse could use them
}

type escape struct {
	target       index.SymbolID
	module, line int
	reason       string
}

// noteForCallers is note, except that a possible use that runs nothing is no possible caller.
func (d *unresolvedSites) noteForCallers(r reach) {
	if r.runs() || r.target.How != facts.Possibly {
		d.note(r)
	}
}

// note files a use as a doubt if it is one.
func (d *unresolvedSites) note(r reach) {
	reason := ""
	switch how := r.target.How; {
	case how == facts.Possibly:
		d.possible = append(d.possible, r)
	case how == facts.ByPattern:
		reason = "a computed getattr fits its name"
	case how == facts.Escaping && r.Role == facts.Spells:
		reason = "a string has its name, and the project has a computed getattr on an unknown receiver"
	case how == facts.Escaping:
		reason = "a computed getattr on its class or module"
	case r.isPassed() && how == facts.ByConstructor:
		reason = "its class is passed or stored as a value"
	case r.isPassed():
		reason = "passed or stored as a value"
	}
	if reason != "" {
		d.escapes = append(d.escapes, escape{r.target.SymbolID, r.Owner.Module, r.Line, reason})
	}
	if r.name != "" && (len(d.names) == 0 || d.names[len(d.names)-1] != r.name) && r.target.How != facts.ByValue {
		d.names = append(d.names, r.name)
	}
}

// noteDefinition files the escapes that lie in a symbol's own definition.
func (s *Session) noteDefinition(d *unresolvedSites, id index.SymbolID) {
	usage, qualified := s.usageOf(id), s.qualifiedName(id)
	name := pyname.Last(qualified)
	if d.names = append(d.names, name); usage.Decorator > 0 {
		d.escapes = append(d.escapes, escape{id, id.Module, usage.Decorator, "a decorator takes it as a value"})
	}
	if pyname.IsDunder(name) && usage.Kind != index.VariableTarget {
		d.escapes = append(d.escapes, escape{id, id.Module, usage.Line, "a special method, which Python calls by itself"})
	}
	if strings.HasPrefix(name, "pytest_") && usage.Kind == index.FunctionTarget {
		d.escapes = append(d.escapes, escape{id, id.Module, usage.Line, "pytest calls hooks by this name"})
	}
	if usage.Kind != index.ClassTarget {
		s.noteUnseenBases(d, id)
	}
}

// noteUnseenBases files that a member may override one that is not in the project.
func (s *Session) noteUnseenBases(d *unresolvedSites, id index.SymbolID) {
	if usage := s.usageOf(id); usage.Outside != nil {
		d.escapes = append(d.escapes, escape{id, id.Module, usage.Line, "may override a member of " + joinSome(usage.Outside, 3)})
	} else if usage.UnknownBase {
		d.escapes = append(d.escapes, escape{id, id.Module, usage.Line, "may override a member of a base class that could not be worked out"})
	}
}

// Unsure is the part of a result that lists what is left to read.
type Unsure struct {
	PossibleCount int      `json:"possible_count"`
	Escapes       []Escape `json:"escapes"`
	EscapeCount   int      `json:"escape_count"`
}

// settle turns doubts into rows, one for each line, and records them in c. several says whether rows name their target.
func (s *Session) settle(d *unresolvedSites, r *Request, key string, several bool, c *certainty) (possible []PossibleCall, unsure Unsure) {
	target := func(id index.SymbolID) string {
		if !several {
			return ""
		}
		return s.qname(id)
	}
	keeps := s.keeper(r)
	sites := slices.DeleteFunc(d.possible, func(site reach) bool { return !several && !keeps(site.Owner.Module) })
	slices.SortStableFunc(sites, byPlace)
	sites = slices.CompactFunc(sites, func(a, b reach) bool { return a.Owner.Module == b.Owner.Module && a.Line == b.Line })
	possible = []PossibleCall{}
	for _, site := range capped(sites, r.limit, c) {
		module := site.Owner.Module
		possible = append(possible, PossibleCall{s.qname(CallerOf(site.Use)), s.summary(module).Path, site.Line, s.code(module, site.Line), target(site.target.SymbolID)})
	}
	escapes := slices.DeleteFunc(d.escapes, func(e escape) bool { return !several && e.module != e.target.Module && !keeps(e.module) })
	slices.SortStableFunc(escapes, func(a, b escape) int { return cmp.Or(a.module-b.module, a.line-b.line) })
	escapes = slices.CompactFunc(escapes, func(a, b escape) bool { return a.module == b.module && a.line == b.line })
	unsure = Unsure{len(sites), []Escape{}, len(escapes)}
	for _, e := range capped(escapes, r.limit, c) {
		unsure.Escapes = append(unsure.Escapes, Escape{s.summary(e.module).Path, e.line, e.reason, target(e.target)})
	}
	c.possible, c.possibleKey, c.escapes = len(sites), key, len(escapes)
	c.unparsed = s.unparsed(func(id int) bool { return several || keeps(id) }, mentioning(d.names...))
	return possible, unsure
}

func writeUnsure(t *render.Text, possible []PossibleCall, unsure Unsure) {
	if len(possible) > 0 {
		t.Heading("possible%s:", outOf(len(possible), unsure.PossibleCount))
	}
	for _, site := range possible {
		t.Site(site.Path, site.Line, site.Text)
	}
	if len(unsure.Escapes) > 0 {
		t.Heading("escapes%s:", outOf(len(unsure.Escapes), unsure.EscapeCount))
	}
	for _, e := range unsure.Escapes {
		t.Site(e.Path, e.Line, e.Reason)
	}
}

func outOf(shown, total int) string {
	if shown == total {
		return ""
	}
	return fmt.Sprintf(" (%d of %d)", shown, total)
}

func possibleLimitFlag(set *pflag.FlagSet, r *Request) {
	countFlag("limit", 20, "show at most `N` possible sites, and as many escapes; 0 shows all", func(r *Request) *int { return &r.limit })(set, r)
}
