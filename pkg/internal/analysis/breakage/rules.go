// Package breakage finds the lines that a change has broken.
//
// Compare indexes the project on both sides of the change. Each index lists its dangling uses: imports, names and
// attributes that lead nowhere, and calls that do not fit their signature. Static analysis misses some definitions,
// so a dangling use alone proves little. Broken therefore looks only at those that the old side did not have, and asks
// a rule whether the change explains each. Other rules start from a changed file, such as one that lost a definition.
package breakage

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
)

// rule is one kind of breakage. It has a judge for dangling uses, a check of files, a survey, or only says what a kind that a check reports raises.
type rule struct {
	// judge decides on each new dangling use of this kind. Code that catches one of raises expects the failure.
	dangling index.DanglingKind
	raises   []string
	judge    func(*finder, placedDangling)
	// check looks at each changed file.
	check func(*finder, *File)
	// survey looks once at the whole change, which includes the files that are not Python.
	survey func(*finder)
}

func rules() []rule {
	return []rule{
		{dangling: index.MissingModule, raises: []string{"ImportError", "ModuleNotFoundError"}, judge: (*finder).judgeModule},
		{dangling: index.MissingImport, raises: []string{"ImportError"}, judge: (*finder).judgeMember},
		{dangling: index.MissingName, raises: []string{"NameError"}, judge: (*finder).judgeName},
		{dangling: index.MissingAttribute, raises: []string{"AttributeError"}, judge: (*finder).judgeMember},
		{dangling: index.MissingPatch, raises: []string{"AttributeError", "ImportError", "ModuleNotFoundError"}, judge: (*finder).judgeMember},
		{dangling: index.MismatchedCall, raises: []string{"TypeError"}, judge: (*finder).judgeCall},
		{check: (*finder).addSyntaxError},
		{check: (*finder).addCompileErrors},
		{check: (*finder).addImportsOfRemoved},
		{check: (*finder).addLeftovers},
		{check: (*finder).addStubbed},
		{check: (*finder).addReshaped},
		{check: (*finder).addRebound},
		{check: (*finder).addLostOverrides},
		{check: (*finder).addTypeOnlyUses},
		{check: (*finder).addLostFields},
		{check: (*finder).addNamesOfRemovedModule},
		{survey: (*finder).addUnbound},
		{survey: (*finder).addFailingCycles},
		{survey: (*finder).addAbstractCalls},
		{survey: (*finder).addLostTemplates},
		{survey: (*finder).addLostRoutes},
		{dangling: otherMismatch, judge: (*finder).judgeOtherMismatch},
		{dangling: lostMember, raises: []string{"KeyError"}},
		{dangling: abstractCall, raises: []string{"TypeError"}},
		{dangling: lostTemplate, raises: frameworks.MissingTemplateErrors},
		{dangling: lostRoute, raises: frameworks.MissingRouteErrors},
		{dangling: wrongResult, raises: []string{"TypeError", "ValueError", "AttributeError"}},
		{dangling: wrongAwaited, raises: []string{"TypeError", "AttributeError"}},
		{dangling: danglingText, raises: []string{"ImportError", "AttributeError"}},
		{dangling: wrongAccess, raises: []string{"TypeError", "AttributeError"}},
	}
}

// ruleFor returns the rule for a kind of broken site, or a default one.
func ruleFor(kind index.DanglingKind) rule {
	all := rules()
	at := slices.IndexFunc(all, func(r rule) bool { return r.dangling == kind })
	if at < 0 {
		return rule{judge: (*finder).judgeMember}
	}
	return all[at]
}

func (b *finder) runSurveys() {
	for _, rule := range rules() {
		if rule.survey != nil {
			rule.survey(b)
		}
	}
}
