package query

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/base/gcpace"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

func ofCalls(scope string) certainty {
	return certainty{method: "static-ast", scope: scope, notCovered: []string{"eval", "computed-getattr-on-unknown-receiver", "code-outside-the-project", "templates-and-data-files"}}
}

func (s *Session) usageOf(id index.SymbolID) index.SymbolUsage {
	if s.usage[id.Module] == nil {
		s.usage[id.Module] = index.SplitUsage(index.Get(s.index, index.Usage, id.Module))
	}
	return s.usage[id.Module].At(id.Position)
}

// allGroups returns every group, by number. Whoever needs them goes on to build something of several times the index's size.
func (s *Session) allGroups() []*index.Group {
	if s.everyGroup == nil {
		gcpace.Expect(6 * s.index.Size())
		records := index.Read(s.index, index.Groups)
		groups := make([]*index.Group, records.Len())
		parallel.Each(len(groups), func(i int) { groups[i] = index.UnpackGroup(records.Get(i)) })
		s.everyGroup = groups
	}
	return s.everyGroup
}

func (s *Session) group(number int) *index.Group {
	// By then, reading the rest at once is cheaper than one by one.
	if s.everyGroup == nil && len(s.groups) > 2000+index.Count(s.index, index.Groups)/32 {
		s.allGroups()
	}
	if number >= 0 && number < len(s.everyGroup) {
		return s.everyGroup[number]
	}
	if s.groups[number] == nil {
		s.groups[number] = index.UnpackGroup(index.Get(s.index, index.Groups, number))
	}
	return s.groups[number]
}

// reach is one use as one of its targets sees it.
type reach struct {
	index.Use
	target index.Target
	name   string // as written
}

// reachesOf returns every use that is resolved to a symbol or may reach it, in order of place.
func (s *Session) reachesOf(id index.SymbolID) (all []reach) {
	usage, count := s.usageOf(id), 0
	entries := s.index.Reaches(usage)
	for _, entry := range entries {
		for range s.group(int(entry.Number)).Uses {
			count++
		}
	}
	all = slices.Grow(all, count)
	for _, entry := range entries {
		group := s.group(int(entry.Number))
		for use := range group.Uses {
			all = append(all, reach{use, index.Target{SymbolID: id, Kind: usage.Kind, How: entry.How}, group.Name})
		}
	}
	slices.SortStableFunc(all, byPlace)
	return all
}

func byPlace(a, b reach) int {
	return cmp.Or(a.Owner.Module-b.Owner.Module, a.Line-b.Line, a.Column-b.Column)
}

// Runs reports whether a use may make its target run or, for a variable, reads or sets it.
func Runs(role facts.Role, kind index.TargetKind) bool {
	switch role {
	case facts.Calls, facts.CallsValue, facts.Implies, facts.Reflects, facts.Passes, facts.Requests:
		return true
	case facts.Reads, facts.Inspects, facts.Fills, facts.Writes, facts.Annotates, facts.Inherits:
		return kind == index.PropertyTarget || kind == index.VariableTarget
	case facts.Spells:
		return kind == index.PropertyTarget // hasattr reads it
	}
	return false
}

func (r *reach) runs() bool { return Runs(r.Role, r.target.Kind) }

// isCall reports whether a use makes its owner one of the target's callers.
func (r *reach) isCall() bool { return r.runs() && r.target.How.IsResolved() }

// isPassed reports whether a use hands a function or class on rather than calling it.
func (r *reach) isPassed() bool {
	return r.Role == facts.Passes && (r.target.Kind == index.FunctionTarget || r.target.Kind == index.ClassTarget)
}

// CallerOf returns the function that a use is in, or else its module's own code.
func CallerOf(use index.Use) index.SymbolID {
	if !use.InBody {
		use.Owner.Position = index.ModuleCode
	}
	return use.Owner
}

// resolution says in a word how a use reaches its target.
func (r *reach) resolution() string {
	switch how := r.target.How; {
	case how == facts.ByName && r.Owner.Module == r.target.Module:
		return "local"
	case how == facts.ByName:
		return "import"
	case how == facts.BySelf:
		return "self"
	case how == facts.ByString, how == facts.ByPattern:
		return "string"
	case how == facts.ByOverride:
		return "override"
	}
	return "inferred"
}

// asked starts a result about one symbol.
type asked struct {
	QName          string `json:"qname"`
	NormalizedFrom string `json:"normalized_from,omitempty"`
}

func (s *Session) ask(target string) (index.SymbolID, asked, error) {
	id, err := s.symbolTarget(target)
	if err != nil {
		return id, asked{}, err
	}
	return id, s.question(id, target), nil
}

func (s *Session) question(id index.SymbolID, target string) asked {
	question := asked{QName: s.qname(id)}
	if question.QName != target {
		question.NormalizedFrom = target
	}
	return question
}
