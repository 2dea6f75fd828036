package infer

import (
	"cmp"

	"codemap/pkg/internal/python/facts"
)

// spelling is what a string literal names once it reaches a reflection.
type spelling struct {
	refs refs
	role facts.Role
	// calls is set if the string is passed to a helper that calls getattr. The code that passes it then counts as a caller.
	calls bool
}

// addSpelling adds to what the string literal at a position among a module's uses names.
func (r *resolver) addSpelling(u *unit, position uint32, added spelling) {
	if u != r.job.unit {
		u.readContent()
		p := r.newPayload()
		p.number(int(position))
		p.refs(added.refs)
		p.number(int(added.role))
		p.flag(added.calls)
		r.contribute(spellingKey.ofBoth(u.identity, uint64(r.stage)), p.String())
		return
	}
	known := u.spelled[position]
	if known.role == facts.Mocks {
		added.role = facts.Mocks
	}
	put(&u.spelled, position, spelling{r.bothRefs(known.refs, added.refs), added.role, known.calls || added.calls})
}

// takeSpellings adds what other modules have found in one stage.
func (r *resolver) takeSpellings(u *unit, from stage) {
	for _, payload := range r.contributed(spellingKey.ofBoth(u.identity, uint64(from))) {
		p := r.readPayload(payload)
		r.addSpelling(u, uint32(p.number()), spelling{p.refs(), facts.Role(p.number()), p.flag()})
	}
}

// spell replaces what a string literal of the running job's module names.
func (u *unit) spell(position uint32, named refs) {
	known := u.spelled[position]
	put(&u.spelled, position, spelling{named, cmp.Or(known.role, facts.NamesInString), known.calls})
}
