package mentions

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/view"
)

// place is where a name starts. A column of 0 stands for the whole line.
type place struct {
	path         string
	line, column int
}

type places map[place]bool

func (p places) has(hit *Hit) bool {
	return p[place{hit.Path, hit.Line, hit.Column}] || p[place{hit.Path, hit.Line, 0}]
}

// Explainer sorts the hits of one name by what the index knows of them.
type Explainer struct {
	view *view.View
	name string
	// own holds the sites of the symbols that are asked about. others holds those that resolve to anything of that name, and is read at first need.
	own, others places
}

// NewExplainer returns an explainer for the last name of some symbols.
func NewExplainer(v *view.View, name string) *Explainer {
	return &Explainer{view: v, name: name, own: places{}}
}

// AddSites adds sites that an answer lists, as references, possible sites or escapes.
func (e *Explainer) AddSites(sites []view.Site) {
	for _, site := range sites {
		if site.Column > 0 || site.Name == e.name {
			e.own[place{e.view.Path(site.Owner.Module), site.Line, site.Column}] = true
		}
	}
}

// AddDocs adds a symbol's references in documentation.
func (e *Explainer) AddDocs(id index.SymbolID) {
	for _, doc := range e.view.DocLinks(id) {
		e.own[place{doc.File, doc.Line, doc.Column}] = true
	}
}

// Mentions returns the hits of the name that are not among the added sites and cannot be ruled out, and counts those that can.
func (e *Explainer) Mentions(hits []Hit) (mentions []Hit, ruledOut int) {
	for i := range hits {
		switch hit := &hits[i]; {
		case hit.word != e.name || e.own.has(hit):
		case e.isRuledOut(hit):
			ruledOut++
		default:
			mentions = append(mentions, *hit)
		}
	}
	return mentions, ruledOut
}

// isRuledOut reports whether a hit provably means something else. Python's scopes prove that for a bare name.
// An attribute, a keyword or a string must resolve to something else, since a library may pass any of them on.
func (e *Explainer) isRuledOut(hit *Hit) bool {
	if hit.Kind == Name {
		return !e.isUnparsed(hit.Path)
	}
	// The index follows super() through all of the project's classes, so it would have listed a site that reaches one of them.
	if hit.Kind == Attribute && strings.HasSuffix(hit.Before, "super().") {
		return !e.isUnparsed(hit.Path)
	}
	if e.others == nil {
		e.findOthers()
	}
	return e.others.has(hit)
}

func (e *Explainer) isUnparsed(path string) bool {
	for _, file := range e.view.Index.Header.Degraded {
		if file.Path == path {
			return true
		}
	}
	return false
}

func (e *Explainer) findOthers() {
	v, seen := e.view, map[int]bool{}
	e.others = places{}
	addGroup := func(group *index.Group) {
		for use := range group.Uses {
			if use.Column > 0 {
				e.others[place{v.Path(use.Owner.Module), use.Line, use.Column}] = true
			}
		}
	}
	addNumber := func(number int) {
		if !seen[number] && v.Group(number).Name == e.name {
			addGroup(v.Group(number))
		}
		seen[number] = true
	}
	for _, namesake := range v.MatchNames(e.name, func(qualified string) bool { return pyname.Last(qualified) == e.name }) {
		for _, reach := range v.Usage(namesake.SymbolID).OwnReaches {
			if reach.How.IsResolved() {
				addNumber(int(reach.Number))
			}
		}
		for _, use := range v.FileUses(namesake.SymbolID) {
			e.others[place{v.Path(view.OtherFile(use.File)), use.Line, use.Column}] = !use.Possible
		}
	}
	for id, module := range v.Summaries() {
		if pyname.Last(module.Name) == e.name {
			addGroup(index.UnpackGroup(index.Get(v.Index, index.ModuleUses, id)))
		}
	}
	for _, outside := range v.OutsideNamesEndingIn(e.name) {
		for _, number := range outside.Groups {
			if stdlib.Has(outside.Name) {
				addNumber(number)
			}
		}
	}
}

// Lines keeps one mention for each line. Those that a program may read come first.
func Lines(hits []Hit) (lines []Hit) {
	seen := places{}
	for _, forPeople := range []bool{false, true} {
		for _, hit := range hits {
			if at := (place{hit.Path, hit.Line, 0}); hit.Kind.IsForPeople() == forPeople && !seen[at] {
				seen[at], lines = true, append(lines, hit)
			}
		}
	}
	return lines
}

// OfSymbols returns the mentions of each of some symbols, outside prose and comments.
func OfSymbols(v *view.View, ids []index.SymbolID) [][]Hit {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = pyname.Last(v.QualifiedName(id))
	}
	found, byName := make([][]Hit, len(ids)), map[string][]Hit{}
	if len(ids) == 0 {
		return found
	}
	hits, _ := Search(v, names...)
	for _, hit := range hits {
		if !hit.Kind.IsForPeople() && hit.Kind != Name {
			byName[hit.word] = append(byName[hit.word], hit)
		}
	}
	explainers := map[string]*Explainer{}
	for i, name := range names {
		if byName[name] == nil || pyname.IsDunder(name) { // Python calls a special method, whatever text has its name
			continue
		}
		if explainers[name] == nil {
			explainers[name] = NewExplainer(v, name)
		}
		e := explainers[name]
		e.own = places{}
		e.AddSites(v.SitesOf(ids[i]))
		found[i], _ = e.Mentions(byName[name])
		found[i] = Lines(found[i])
	}
	return found
}
