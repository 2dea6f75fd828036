package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// cut evaluates an expression at one of the places where cycles are cut. If the reader is in a cycle with it,
// the reader still gets those of its alternatives that are not:
//
//	node = Leaf()
//	while more(): node = node.parent()  # Leaf or unknown
func (r *resolver) cut(u *unit, id facts.ID) meaning {
	if found, ok := r.across(u.result(id), origin{unit: u, id: id}); ok {
		return found
	}
	return r.alternatives(u, id)
}

// maxAlternatives bounds the expressions that alternatives looks at.
const maxAlternatives = 48

// alternatives returns the union of the expressions that branches and variables lead to, each read across a cut.
func (r *resolver) alternatives(u *unit, start facts.ID) (found meaning) {
	type step struct {
		id    facts.ID
		names bool // its refs count
	}
	var buffer [maxAlternatives]step
	steps := append(buffer[:0], step{start, true})
	for i := 0; i < len(steps); i++ {
		at, e := steps[i], u.code.Exprs[steps[i].id]
		next := func(id uint32, names bool) {
			if s := (step{facts.ID(id), names}); !slices.Contains(steps, s) {
				steps = append(steps, s)
			}
		}
		var part meaning
		switch hasRoom := len(steps)+2 <= maxAlternatives; {
		case hasRoom && (e.Op == facts.OpPhi || e.Op == facts.OpEither):
			next(e.A, at.names && e.Op == facts.OpPhi)
			next(e.B, at.names && e.Op == facts.OpPhi)
		case hasRoom && e.Op == facts.OpForward:
			next(e.A, at.names)
		case hasRoom && e.Op == facts.OpVariable:
			part.refs = r.ownRef(u, int32(e.A))
			next(e.B, false)
		default:
			part, _ = r.across(u.result(at.id), origin{unit: u, id: at.id})
		}
		if !at.names {
			part.refs = 0
		}
		found = r.both(found, part)
	}
	return found
}

func (r *resolver) cutValue(u *unit, id facts.ID) value { return r.cut(u, id).value }
