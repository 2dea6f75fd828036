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

// danglingKeys returns keys for matching a dangling use with one on the other side, from the strictest to the loosest.
// The last two leave out what is wrong with a call.
func danglingKeys(v *view.View, d *placedDangling) [6]string {
	what, text := string(d.Kind)+" "+d.Name+" ", v.LineText(d.module, d.Line)
	where := v.Path(d.module) + " " + v.QualifiedName(index.SymbolID{Module: d.module, Position: d.Owner}) + " "
	exactly := what + d.Mismatch + " "
	return [...]string{exactly + where + text, exactly + text, exactly + where, exactly + v.Path(d.module), what + where + text, what + where}
}

const firstKeyWithoutMismatch = 4

// newDanglings returns the dangling uses of the new side that the old side does not have.
func (c *Comparison) newDanglings(earlier []placedDangling) (found []placedDangling) {
	fresh := allDanglings(c.After)
	earlier = slices.Clone(earlier)
	for looseness := range 6 {
		left := map[string]int{}
		for i := range earlier {
			left[danglingKeys(c.Before, &earlier[i])[looseness]]++
		}
		paired := map[string]int{}
		fresh = slices.DeleteFunc(fresh, func(d placedDangling) bool {
			key := danglingKeys(c.After, &d)[looseness]
			// What the holder had before cannot have been missing from it, however much an old use looks like this one.
			if paired[key] == left[key] || looseness > 0 && d.Kind != index.MismatchedCall && d.Kind != index.MissingModule && c.hadName(d) {
				return false
			}
			if paired[key]++; looseness >= firstKeyWithoutMismatch && d.Kind == index.MismatchedCall && !d.Unsure && !d.Wrapped {
				d.Kind = otherMismatch
				found = append(found, d)
			}
			return true
		})
		earlier = slices.DeleteFunc(earlier, func(d placedDangling) bool {
			key := danglingKeys(c.Before, &d)[looseness]
			paired[key]--
			return paired[key] >= 0
		})
	}
	return slices.Concat(fresh, found)
}

// otherMismatch is the kind of a call that was wrong before, and is now wrong in another way.
const otherMismatch index.DanglingKind = "other call"

// judgeOtherMismatch only doubts the call, since one thing that was not understood may explain both faults.
func (b *finder) judgeOtherMismatch(d placedDangling) {
	d.Kind, d.Unsure = index.MismatchedCall, true
	b.add(d, d.Name+" "+d.Mismatch)
}
