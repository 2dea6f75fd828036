package query

import (
	"strings"

	"codemap/pkg/internal/analysis/flow"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
)

// graphs holds the project-wide graphs, each built at first need.
type graphs struct {
	loaded    *flow.Project
	collected *flow.Suite
	testRuns  *flow.Runs
	liveCode  *flow.Life
}

func (s *Session) project() *flow.Project {
	if s.loaded == nil {
		groups := s.allGroups()
		s.loaded = flow.Load(s.index, s.allSummaries(), s.allWirings(), s.allLinks(), groups)
	}
	return s.loaded
}

func (s *Session) suite() *flow.Suite {
	if s.collected == nil {
		s.collected = flow.NewSuite(s.project())
	}
	return s.collected
}

func (s *Session) runs() *flow.Runs {
	if s.testRuns == nil {
		s.testRuns = flow.NewRuns(s.suite())
	}
	return s.testRuns
}

func (s *Session) life() *flow.Life {
	if s.liveCode == nil {
		s.liveCode = flow.NewLife(s.suite())
	}
	return s.liveCode
}

func moduleCode(module int) index.SymbolID {
	return index.SymbolID{Module: module, Position: index.ModuleCode}
}

// anyTarget resolves a symbol, or else a module, which it gives by its ModuleCode with isModule set.
func (s *Session) anyTarget(target string) (id index.SymbolID, question asked, isModule bool, err error) {
	switch modules := s.findModule(target, false); len(modules) {
	case 0:
		id, question, err = s.ask(target)
		if err != nil && AsFailure(err).Code() == process.NotIndexed && !strings.Contains(target, ":") {
			if failure := s.moduleNotIndexed(target, target); len(failure.Suggestions) > 0 && len(AsFailure(err).Suggestions) == 0 {
				err = failure
			}
		}
		return id, question, false, err
	case 1:
		if question.QName = s.summary(modules[0]).Name; question.QName != target {
			question.NormalizedFrom = target
		}
		return moduleCode(modules[0]), question, true, nil
	default:
		return id, question, false, ambiguous(target, s.namesOf(modules))
	}
}

// within returns a symbol with all that is defined in it; for ModuleCode, all of the module.
func (s *Session) within(id index.SymbolID) []index.SymbolID {
	all, prefix := []index.SymbolID{id}, s.qualifiedName(id)+"."
	for position := range len(s.qualifiedNames(id.Module)) - 1 {
		if inner := (index.SymbolID{Module: id.Module, Position: position}); id.Position == index.ModuleCode || strings.HasPrefix(s.qualifiedName(inner), prefix) {
			all = append(all, inner)
		}
	}
	return all
}
