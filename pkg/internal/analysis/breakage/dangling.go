package breakage

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// placedDangling is a dangling use with its module.
type placedDangling struct {
	index.Dangling
	module int
}

func allDanglings(v *view.View) (all []placedDangling) {
	for module, danglings := range index.All(v.Index, index.Danglings) {
		for _, d := range danglings {
			all = append(all, placedDangling{d, module})
		}
	}
	return all
}

// danglingKeys returns four keys for matching a dangling use with one on the other side, from the strictest to the loosest.
func danglingKeys(v *view.View, d *placedDangling) [4]string {
	what, text := string(d.Kind)+" "+d.Name+" ", v.LineText(d.module, d.Line)
	where := v.Path(d.module) + " " + v.QualifiedName(index.SymbolID{Module: d.module, Position: d.Owner}) + " "
	return [...]string{what + where + text, what + text, what + where, what + v.Path(d.module) + " " + d.Mismatch}
}

// newDanglings returns the dangling uses of the new side that the old side does not have.
func (c *Comparison) newDanglings(earlier []placedDangling) []placedDangling {
	fresh := allDanglings(c.After)
	earlier = slices.Clone(earlier)
	for looseness := range 4 {
		left := map[string]int{}
		for i := range earlier {
			left[danglingKeys(c.Before, &earlier[i])[looseness]]++
		}
		paired := map[string]int{}
		fresh = slices.DeleteFunc(fresh, func(d placedDangling) bool {
			key := danglingKeys(c.After, &d)[looseness]
			if paired[key] == left[key] {
				return false
			}
			paired[key]++
			return true
		})
		earlier = slices.DeleteFunc(earlier, func(d placedDangling) bool {
			key := danglingKeys(c.Before, &d)[looseness]
			paired[key]--
			return paired[key] >= 0
		})
	}
	return fresh
}
