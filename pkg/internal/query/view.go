package query

import (
	"iter"
	"strings"

	"codemap/pkg/internal/analysis/flow"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// View lets another tool read a session's index with the same targets, healing and caches as a question.
// Its methods may panic on a damaged index, and so belong inside Session.Inspect.
type View struct{ s *Session }

// Inspect gives work a fresh index. If that turns out to be damaged, it is rebuilt and work runs again.
func (s *Session) Inspect(work func(View) error) error {
	_, err := s.Run(&Command{run: func(s *Session, _ *Request) (Result, error) { return new(guideResult), work(View{s}) }}, nil)
	return err
}

// Index returns the open index.
func (v View) Index() *index.Reader { return v.s.index }

// IsCurrent reports whether the index is the project's own, and no file had changed when it was opened.
func (v View) IsCurrent() bool { return !v.s.foreign && !v.s.drift.Stale() }

// AsIf returns a view of the project with some files replaced, and what ends it.
func (v View) AsIf(overlay workspace.Overlay) (View, func(), error) {
	other, end, err := v.s.asIf(overlay)
	return View{other}, end, err
}

// Symbol resolves a target that must be a symbol.
func (v View) Symbol(target string) (index.SymbolID, error) { return v.s.symbolTarget(target) }

// Module resolves a target that must be a module.
func (v View) Module(target string) (int, error) { return v.s.moduleTarget(target, false) }

// ModuleNamed returns the one module with a name, or -1.
func (v View) ModuleNamed(name string) int {
	if ids := v.s.findModule(name, false); len(ids) == 1 {
		return ids[0]
	}
	return -1
}

// ModuleAt returns the module of a file, or -1.
func (v View) ModuleAt(path string) int { return v.s.moduleAt(path) }

// Lookup returns what a dotted name means in a module.
func (v View) Lookup(module int, name string) []index.SymbolID { return v.s.symbolsIn(module, name) }

// Summaries returns all modules, by id.
func (v View) Summaries() []index.Summary { return v.s.allSummaries() }

// Path returns a module's file.
func (v View) Path(module int) string { return v.s.summary(module).Path }

// Record returns all of a module.
func (v View) Record(module int) *index.Module { return v.s.module(module) }

// Name returns a symbol's qualified name.
func (v View) Name(id index.SymbolID) string { return v.s.qualifiedName(id) }

// QName returns a symbol's name with its module.
func (v View) QName(id index.SymbolID) string { return v.s.qname(id) }

// Usage returns how a symbol is used.
func (v View) Usage(id index.SymbolID) index.SymbolUsage { return v.s.usageOf(id) }

// Reaches returns the groups that have a symbol among their targets.
func (v View) Reaches(id index.SymbolID) []index.Reach { return v.s.index.Reaches(v.s.usageOf(id)) }

// Targets yields all that a group reaches, or may.
func (v View) Targets(group *index.Group) iter.Seq[index.Target] { return v.s.index.Targets(group) }

// Group returns one group of uses.
func (v View) Group(number int) *index.Group { return v.s.group(number) }

// Groups returns all of them.
func (v View) Groups() []*index.Group { return v.s.allGroups() }

// Mentions returns where documentation names a symbol or module.
func (v View) Mentions(id index.SymbolID) []index.Mention { return v.s.mentionsOf(id) }

// Suite returns the project's tests.
func (v View) Suite() *flow.Suite { return v.s.suite() }

// Escapes returns the lines through which a symbol may be reached where its name is not written.
func (v View) Escapes(id index.SymbolID) []Escape {
	var d unresolvedSites
	v.s.noteDefinition(&d, id)
	for _, site := range v.s.reachesOf(id) {
		d.note(site)
	}
	d.possible = nil
	_, unsure := v.s.settle(&d, new(Request), "", false, new(certainty))
	return unsure.Escapes
}

// Unparsed returns the files that did not parse, and mention one of some names or cannot be read.
func (v View) Unparsed(names ...string) []RelevantFile {
	return v.s.unparsed(nil, mentioning(names...))
}

// WhyLive says what keeps a symbol from being dead; "" if it is.
func (v View) WhyLive(id index.SymbolID) string {
	root, chain, _ := v.s.life().Why(id)
	switch {
	case len(chain) > 1:
		step, object := chain[len(chain)-2], "it"
		if strings.Contains(step.Reason, " the ") { // as in "has the field"
			object = v.Name(id)
		}
		return v.s.qname(step.ID) + " " + step.Reason + " " + object
	case root.Reason == flow.InTests:
		return ""
	}
	return root.Reason
}
