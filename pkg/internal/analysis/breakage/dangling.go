package breakage

import (
	"bytes"
	"maps"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// placedDangling is a dangling use with its module.
type placedDangling struct {
	index.Dangling
	module int
}

func appendDanglings(all []placedDangling, module int, danglings []index.Dangling) []placedDangling {
	for _, d := range danglings {
		all = append(all, placedDangling{d, module})
	}
	return all
}

// earlier returns all dangling uses of the old side.
func (b *finder) earlier() []placedDangling {
	if b.allEarlier == nil {
		b.allEarlier = []placedDangling{}
		for module, danglings := range index.All(b.Before.Index, index.Danglings) {
			b.allEarlier = appendDanglings(b.allEarlier, module, danglings)
		}
	}
	return b.allEarlier
}

// dangledBefore reports whether the old side has a dangling use of the same kind and name, in any file.
func (b *finder) dangledBefore(d placedDangling) bool {
	return slices.ContainsFunc(b.earlier(), func(e placedDangling) bool { return e.Kind == d.Kind && e.Name == d.Name })
}

// differingDanglings returns the dangling uses of both sides, except in the files where both have the same text and the same uses.
func (c *Comparison) differingDanglings() (earlier, now []placedDangling) {
	before, after := index.Read(c.Before.Index, index.Danglings), index.Read(c.After.Index, index.Danglings)
	hasAny := func(record []byte) bool { return bytes.IndexByte(record, '{') >= 0 }
	entryOf := func(side *view.View, module int) *workspace.Entry {
		return &side.Index.Snapshot.Files[side.Summary(module).File]
	}
	unmatched := map[string]int{}
	for module := range before.Len() {
		if hasAny(before.Raw(module)) {
			unmatched[c.Before.Path(module)] = module
		}
	}
	for module := range after.Len() {
		if !hasAny(after.Raw(module)) {
			continue
		}
		path := c.After.Path(module)
		if old, had := unmatched[path]; had && entryOf(c.Before, old).Hash == entryOf(c.After, module).Hash && bytes.Equal(before.Raw(old), after.Raw(module)) {
			delete(unmatched, path)
		} else {
			now = appendDanglings(now, module, after.Get(module))
		}
	}
	for _, module := range slices.Sorted(maps.Values(unmatched)) {
		earlier = appendDanglings(earlier, module, before.Get(module))
	}
	return earlier, now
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
func (c *Comparison) newDanglings() (found []placedDangling) {
	earlier, fresh := c.differingDanglings()
	for looseness := 0; looseness < 6 && len(fresh) > 0; looseness++ {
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
