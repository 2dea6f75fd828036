package infer

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// requestedFixture returns the fixture that pytest gives a parameter, or nil.
func (r *resolver) requestedFixture(f *function, param facts.Param) *function {
	u, name := f.unit, f.unit.words[param.Word]
	if r.fixturesNamed(name) == nil || param.Flags&facts.NoFixture != 0 ||
		f.Fixture == 0 && (u.Entity != "test" || !frameworks.IsTestFunction(u.code.Words[f.Word])) {
		return nil
	}
	return r.visibleFixture(u, f.Class, name, f)
}

// visibleFixture returns the nearest fixture of a name, seen from a class of u or,
// if class is -1, from u itself. It skips asker, since a fixture may request the one that it overrides.
func (r *resolver) visibleFixture(u *unit, class int32, name word, asker *function) (best *function) {
	bestRank := 0
	for _, candidate := range r.fixturesNamed(name) {
		if rank := r.fixtureRank(u, class, candidate); rank > bestRank && candidate != asker {
			best, bestRank = candidate, rank
		}
	}
	return best
}

// fixtureRank says how near a fixture is to the code that asks for it; 0 if it is out of reach.
func (r *resolver) fixtureRank(u *unit, class int32, fixture *function) int {
	const inPlugin, inConftest, imported, inModule, inClass = 1, 2, 10_000, 10_001, 20_000
	switch dir := path.Dir(fixture.unit.Path); {
	case fixture.Class >= 0:
		if class >= 0 {
			if position := slices.Index(r.resolveBases(u.classes[class]).mro, fixture.unit.classes[fixture.Class]); position >= 0 {
				return inClass - position
			}
		}
		return 0
	case fixture.unit == u:
		return inModule
	case r.has(r.global(u, fixture.unit.words[fixture.Word]).value, func(a atom) bool { return a.kind == functionKind && a.function() == fixture.id }):
		return imported
	case frameworks.IsConftest(fixture.unit.Path):
		if dir == "." || strings.HasPrefix(u.Path, dir+"/") {
			return inConftest + len(fixture.unit.Path)
		}
		return 0
	case !frameworks.HasTestFilePrefix(fixture.unit.Path):
		return inPlugin
	}
	return 0
}

func (r *resolver) fixtureValue(fixture *function) value {
	return r.rememberFor(fixtureResult, uint32(fixture.id), func() meaning { return meaning{value: r.computeFixtureValue(fixture)} }).value
}

func (r *resolver) computeFixtureValue(fixture *function) value {
	result := r.withoutSelf(r.returned(fixture))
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
	if receiver.Op != facts.OpParam || u.functions[receiver.A].FixtureParams == facts.Nothing || u.code.Words[attribute.B] != frameworks.RequestParam {
		return empty
	}
	return r.union(open, valueOf(r, u, u.functions[receiver.A].FixtureParams))
}
