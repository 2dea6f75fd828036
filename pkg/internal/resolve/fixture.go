package resolve

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// requestedFixture returns the fixture that pytest gives a parameter, or nil.
func (r *resolver) requestedFixture(f *function, param facts.Param) *function {
	u, name := f.unit, f.unit.words[param.Word]
	candidates := r.byWord[name].fixtures
	if candidates == nil || param.Flags&(facts.HasDefault|facts.Parametrized) != 0 ||
		f.Fixture == 0 && (u.Entity != "test" || !strings.HasPrefix(u.code.Words[f.Word], "test")) {
		return nil
	}
	var best *function
	bestRank := 0
	for _, candidate := range candidates {
		if rank := r.fixtureRank(f, candidate, name); rank > bestRank && candidate != f {
			best, bestRank = candidate, rank
		}
	}
	return best
}

// fixtureRank says how near a fixture is to a function that asks for it; 0 if it is out of reach.
func (r *resolver) fixtureRank(f, fixture *function, name word) int {
	const inPlugin, inConftest, imported, inModule, inClass = 1, 2, 10_000, 10_001, 20_000
	switch dir := path.Dir(fixture.unit.Path); {
	case fixture.Class >= 0:
		if f.Class >= 0 {
			if position := slices.Index(r.linkClass(f.unit.classes[f.Class]).mro, fixture.unit.classes[fixture.Class]); position >= 0 {
				return inClass - position
			}
		}
		return 0
	case fixture.unit == f.unit:
		return inModule
	case r.has(r.global(f.unit, name).value, func(a atom) bool { return a.kind == functionKind && a.a == uint32(fixture.id) }):
		return imported
	case path.Base(fixture.unit.Path) == "conftest.py":
		if dir == "." || strings.HasPrefix(f.unit.Path, dir+"/") {
			return inConftest + len(fixture.unit.Path)
		}
		return 0
	case !strings.HasPrefix(path.Base(fixture.unit.Path), "test_"):
		return inPlugin
	}
	return 0
}

func (r *resolver) fixtureValue(fixture *function) value {
	return r.remember(&r.results, resultKey(fixtureResult, uint32(fixture.id)), func() meaning { return meaning{value: r.provided(fixture)} }).value
}

func (r *resolver) provided(fixture *function) value {
	result := r.detached(r.returned(fixture))
	if fixture.Yields != facts.Nothing {
		return r.iterate(result)
	}
	for i, param := range fixture.params() {
		if param.Flags&facts.Returned != 0 {
			result = r.union(result, r.parameter(fixture, fixture.Params.Start+uint32(i)).value)
		}
	}
	return r.orOpen(result)
}

// requestParam returns "request.param" in a fixture that has parameters, and otherwise nothing.
func (r *resolver) requestParam(u *unit, attribute facts.Expr) value {
	receiver := u.code.Exprs[attribute.A]
	if receiver.Op != facts.OpParam || u.functions[receiver.A].FixtureParams == facts.Nothing || u.code.Words[attribute.B] != "param" {
		return empty
	}
	return r.union(open, valueOf(r, u, u.functions[receiver.A].FixtureParams))
}
