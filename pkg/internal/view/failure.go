package view

import (
	"errors"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/fuzzy"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/workspace"
)

// Failure is a question that has no answer. It is printed as JSON, like a result.
type Failure struct {
	SchemaVersion  int      `json:"schema_version"`
	Message        string   `json:"error"`
	Module         string   `json:"module,omitempty"`
	Suggestions    []string `json:"suggestions,omitzero"`
	Candidates     []string `json:"candidates,omitempty"`
	CandidateCount int      `json:"candidate_count,omitempty"`
	RejectedTarget *string  `json:"rejected_target,omitempty"`
	Base           string   `json:"base,omitempty"`
	Pattern        string   `json:"pattern,omitempty"`
	Path           string   `json:"path,omitempty"`
	Detail         string   `json:"detail,omitempty"`
	Fix            string   `json:"fix,omitempty"`
	// Index is present if the target may exist after all: in a file that did not parse, is not indexed, or is newer than the index.
	Index *Block `json:"index,omitempty"`

	// Meant is the module or the library's name that a target of the form path:line:column stands for.
	Meant string `json:"-"`

	code int
}

func (f *Failure) Error() string {
	text := f.Message
	if f.RejectedTarget != nil {
		text += ": " + *f.RejectedTarget
	}
	for _, more := range []string{f.Path, f.Detail} {
		if more != "" {
			text += ": " + more
		}
	}
	if len(f.Suggestions)+len(f.Candidates) > 0 {
		text += "; did you mean " + english.JoinSome(append(f.Suggestions, f.Candidates...), 5) + "?"
	}
	if f.Fix != "" {
		text += "; " + f.Fix
	}
	if caveat := f.Index.caveat(); caveat != "" {
		text += " (" + caveat + ")"
	}
	return text
}

// Code returns the exit code.
func (f *Failure) Code() int { return f.code }

// NewFailure returns a failure with an exit code.
func NewFailure(code int, message, detail string) *Failure {
	return &Failure{SchemaVersion: process.SchemaVersion, code: code, Message: message, Detail: detail}
}

// AsFailure gives any error the form of a failure.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return NewFailure(process.CodeOf(err), err.Error(), "")
}

// RejectFile returns the failure for a path that the user gave.
func RejectFile(message, given string) *Failure {
	failure := NewFailure(process.Failed, message, "")
	failure.RejectedTarget = &given
	return failure
}

// Ambiguous returns the failure for a target that fits several things.
func Ambiguous(target string, candidates []string) *Failure {
	failure := NewFailure(process.Failed, "ambiguous target", "")
	failure.Candidates, failure.CandidateCount = candidates[:min(len(candidates), LongestList)], len(candidates)
	failure.RejectedTarget = &target
	return failure
}

// NotIndexed returns the failure for an unknown target. It has an index block if a stale, unparsed or unseen file could
// define the target.
func (v *View) NotIndexed(message, target string, suggestions []string, unparsed []RelevantFile) *Failure {
	c := Completeness{Unparsed: unparsed}
	if file := ParseFileTarget(target); file.Path == target {
		v.checkUnseenModule(&c, target)
		v.CheckUnseenDefinitions(&c, pyname.Last(target))
	} else if v.FindModule(file.Path, false) == nil {
		v.checkUnseenModule(&c, file.Path)
	} else if file.Name != "" { // the module may import it from an unseen one
		v.CheckUnseenDefinitions(&c, pyname.Last(Dotted(file.Name)))
	}
	failure := NewFailure(process.NotIndexed, message, "")
	failure.RejectedTarget, failure.Suggestions = &target, lists.OrEmpty(suggestions)
	if block := v.Assess(c).Index; !block.QueryComplete {
		failure.Index = block
	}
	return failure
}

func (v *View) moduleNotIndexed(target, module string) *Failure {
	var names []string
	for _, summary := range v.Summaries() {
		if workspace.IsPython(module) {
			names = append(names, summary.Path)
		} else {
			names = append(names, summary.Name)
		}
	}
	failure := v.NotIndexed("module not indexed", target, fuzzy.Suggest(module, names), nil)
	failure.Module = module
	if key, _ := v.Key(module); key.ID >= 0 {
		failure.Detail = "the project imports it, but has no file for it; rdeps lists its importers"
	}
	return failure
}

// SymbolNotIndexed returns the failure for an unknown symbol, with suggestions.
func (v *View) SymbolNotIndexed(target, name string) *Failure {
	failure := v.NotIndexed("symbol not indexed", target, v.suggestSymbols(name), v.Unparsed(nil, Mentioning(pyname.Last(name))))
	if ids := v.FindModule(target, false); len(ids) == 1 {
		failure.Detail = "that is a module; symbols lists what it defines"
	} else if sites, _ := v.OutsideSites(target); sites != nil {
		failure.Fix, failure.Suggestions = "it is from outside the project, and refs lists its uses", []string{}
	} else if strings.Contains(target, ".") && v.IsImportedLibrary(Dotted(target)) {
		failure.Suggestions = []string{}
		failure.Fix = "that is a library's name, which show looks up; uses through a subclass or an instance are not indexed, so search the text for " + pyname.Last(Dotted(target))
	}
	return failure
}

func (v *View) notInModule(target string, module int, name string) *Failure {
	var names []string
	for _, symbol := range v.Module(module).Symbols {
		names = append(names, symbol.QualifiedName)
	}
	suggestions := fuzzy.Suggest(name, names)
	for i := range suggestions {
		suggestions[i] = v.Summary(module).Name + "::" + suggestions[i]
	}
	if suggestions == nil && name != "" {
		suggestions = v.suggestSymbols(name)
	}
	failure := v.NotIndexed("symbol not indexed", target, suggestions, v.Unparsed(func(id int) bool { return id == module }, nil))
	if _, _, hasLine := CutLine(target); hasLine {
		failure.Detail = "no function, class or variable is defined around that line"
	}
	return failure
}

// suggestSymbols returns the targets whose last name is most like that of a wrong one.
func (v *View) suggestSymbols(wrong string) []string {
	similar := map[string]bool{}
	hits := v.MatchNames("", func(qualified string) bool {
		name := pyname.Last(qualified)
		if _, known := similar[name]; !known {
			similar[name] = fuzzy.Likeness(pyname.Last(wrong), name) >= fuzzy.LeastSimilarity
		}
		return similar[name]
	})
	candidates := make([]string, len(hits))
	for i, hit := range hits {
		candidates[i] = v.QName(hit.SymbolID)
	}
	if best := fuzzy.Suggest(wrong, candidates); best != nil {
		return best
	}
	return fuzzy.Suggest(pyname.Last(wrong), candidates)
}

// NotInFile returns the failure for a name that a file's outline does not have.
func NotInFile(target, name string, file *outline.File) error {
	var names []string
	for _, symbol := range file.Symbols {
		names = append(names, symbol.QualifiedName)
	}
	failure := NewFailure(process.NotIndexed, "symbol not indexed", "")
	failure.RejectedTarget, failure.Suggestions = &target, []string{}
	for _, near := range fuzzy.Suggest(name, names) {
		failure.Suggestions = append(failure.Suggestions, file.Path+"::"+near)
	}
	return failure
}

// RequireOutline returns a failure if a file has no outline.
func RequireOutline(file *outline.File) error {
	if file.Skipped == "" {
		return nil
	}
	failure := NewFailure(process.Failed, "the file has no outline", file.Skipped)
	failure.Path = file.Path
	return failure
}
