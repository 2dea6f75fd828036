package query

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/query/render"
)

// allWirings returns each module's wiring, by id.
func (s *Session) allWirings() []index.ModuleRuntime {
	if s.wirings == nil {
		s.wirings = index.All(s.index, index.Runtimes)
	}
	return s.wirings
}

func mockRdepsCommand() *Command {
	return &Command{
		Name: "mock-rdeps", Operands: "TARGET", Summary: "List the lines that replace a symbol, or anything of a module, with a mock",
		Details: "A patch counts for the definition, whichever module's name for it is patched. A module also gives the patches of the names that it imports. " +
			"TARGET may be a third-party name, such as time.sleep.",
		Example: "shop.money", Result: new(mocksResult), run: runMockRdeps,
	}
}

type mocksResult struct {
	versioned
	Module   string    `json:"module"`
	Symbol   string    `json:"symbol,omitempty"`
	Callers  []mockRow `json:"callers"`
	Count    int       `json:"count"`
	Possible []mockRow `json:"possible_callers"`
	covered
}

type mockRow struct {
	Target string          `json:"target,omitempty"` // where the question is about a module
	File   string          `json:"file"`
	Line   int             `json:"line"`
	Form   facts.PatchForm `json:"form"`
	Text   string          `json:"text"`
}

// patchTest says under which name a patch belongs in an answer, and whether it may belong there without one.
type patchTest func(patch *index.Patch) (targets []string, possible bool)

func runMockRdeps(s *Session, r *Request) (Result, error) {
	result, c := &mocksResult{Callers: []mockRow{}, Possible: []mockRow{}}, ofFlags("mock-patch-strings")
	belongs, err := s.patchesOf(r.Operands[0], result)
	if err != nil {
		return nil, err
	}
	for module, wiring := range s.allWirings() {
		for i, patch := range wiring.Patches {
			targets, possible := belongs(&wiring.Patches[i])
			row := func(target string) mockRow {
				return mockRow{target, s.summary(module).Path, patch.Line, patch.Form, s.code(module, patch.Line)}
			}
			for _, target := range targets {
				result.Callers = append(result.Callers, row(target))
			}
			if possible && targets == nil {
				result.Possible = append(result.Possible, row(""))
			}
		}
	}
	for _, rows := range []*[]mockRow{&result.Callers, &result.Possible} {
		slices.SortStableFunc(*rows, func(a, b mockRow) int {
			return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.File, b.File), a.Line-b.Line)
		})
		*rows = slices.Compact(*rows)
	}
	c.possible, c.possibleKey, c.unparsed = len(result.Possible), "possible_callers", s.unparsed(nil, mentioning("patch", "setattr", "delattr", "spy"))
	result.Count, result.covered = len(result.Callers), s.cover(c)
	return result, nil
}

// patchesOf resolves a target, names it in the result, and returns the test for its patches.
func (s *Session) patchesOf(target string, result *mocksResult) (patchTest, error) {
	id, _, isModule, err := s.anyTarget(target)
	if err != nil {
		return s.patchesOfOutside(target, result, err)
	}
	if result.Module = s.summary(id.Module).Name; !isModule {
		result.Symbol = s.qualifiedName(id)
		return func(patch *index.Patch) ([]string, bool) {
			if slices.Contains(patch.Targets, id) {
				return []string{""}, false
			}
			return nil, patch.Unsure && patch.Name == pyname.Last(result.Symbol) || patch.Name == ""
		}, nil
	}
	return func(patch *index.Patch) (targets []string, possible bool) {
		for _, patched := range patch.Targets {
			if patched.Module == id.Module || patch.Holder == id.Module {
				targets = append(targets, s.qname(patched))
			}
		}
		if targets == nil && patch.Holder == id.Module {
			targets = []string{result.Module + "::" + patch.Name}
		}
		return targets, patch.Name == "" || patch.Unsure && slices.ContainsFunc(s.qualifiedNames(id.Module), func(name string) bool {
			return hasDottedSuffix(strings.TrimPrefix(name, index.VariableMark), patch.Name)
		})
	}, nil
}

// patchesOfOutside is patchesOf for a name of another distribution. rejection stands if the project neither imports nor patches it.
func (s *Session) patchesOfOutside(target string, result *mocksResult, rejection error) (patchTest, error) {
	name := strings.Replace(target, "::", ".", 1)
	key, _ := s.key(name)
	isModule := key.ID >= 0
	belongs := func(patch *index.Patch) (targets []string, _ bool) {
		for _, outside := range patch.Outside {
			if isModule && strings.HasPrefix(outside+".", name+".") {
				targets = append(targets, outsideTarget(outside))
			} else if outside == name {
				targets = append(targets, "")
			}
		}
		return targets, patch.Name == ""
	}
	if result.Module = name; !isModule {
		result.Module, result.Symbol, _ = strings.Cut(outsideTarget(name), "::")
	}
	uses, _, _ := s.outsideReaches(name)
	isKnown := isModule || uses != nil || slices.ContainsFunc(s.allWirings(), func(wiring index.ModuleRuntime) bool {
		return slices.ContainsFunc(wiring.Patches, func(patch index.Patch) bool { return slices.Contains(patch.Outside, name) })
	})
	if !isKnown || AsFailure(rejection).Code() != process.NotIndexed {
		return nil, rejection
	}
	return belongs, nil
}

func (r *mocksResult) Rows() render.Rows { return rowsOf(r.Callers).Under("callers") }

func (r *mocksResult) Text(t *render.Text) {
	for i, row := range slices.Concat(r.Callers, r.Possible) {
		if i == len(r.Callers) {
			t.Heading("possible:")
		}
		t.Site(row.File, row.Line, row.Text)
	}
}
