package index

import (
	"cmp"
	"iter"
	"slices"
)

// NamesakeLists holds the packed Namesakes. Groups and symbols refer to a list by its position plus one, so that 0 means none.
var NamesakeLists = Section[[]byte]{"namesakes"}

// Namesakes lists the symbols that share a name, and the groups that may refer to any of them. In "x.save()" with x
// unknown, every method called save is a possible target. Storing each pair of group and symbol would take quadratic space.
type Namesakes struct {
	Targets []Target // sorted
	Groups  []int    // sorted
}

// Pack returns the list as a record of NamesakeLists.
func (n Namesakes) Pack() []byte {
	var p packer
	p.ascending(n.Groups)
	p.targets(n.Targets)
	return p
}

// UnpackNamesakes reads a record of NamesakeLists.
func UnpackNamesakes(record []byte) Namesakes {
	groups, targets := splitNamesakes(record)
	return Namesakes{slices.Collect(targets.targets), groups}
}

func splitNamesakes(record []byte) (groups []int, targets unpacker) {
	u := unpacker(record)
	groups = u.ascending()
	return groups, u
}

// Find looks up a symbol among the targets.
func (n *Namesakes) Find(id SymbolID) (_ Target, found bool) {
	at, found := slices.BinarySearchFunc(n.Targets, id, Target.compare)
	if !found {
		return Target{}, false
	}
	return n.Targets[at], true
}

func (id SymbolID) compare(other SymbolID) int {
	return cmp.Or(id.Module-other.Module, id.Position-other.Position)
}

// Namesakes returns a list by its number.
func (r *Reader) Namesakes(number int) *Namesakes {
	if known, ok := r.namesakes.Load(number); ok {
		return known.(*Namesakes)
	}
	list := new(Namesakes)
	if number != 0 {
		*list = UnpackNamesakes(Get(r, NamesakeLists, number-1))
	}
	r.namesakes.Store(number, list)
	return list
}

// Targets yields a group's own targets and its namesakes, in order. A symbol that is both is yielded once, as an own target.
func (r *Reader) Targets(g *Group) iter.Seq[Target] {
	return func(yield func(Target) bool) {
		rest := r.Namesakes(g.Namesakes).Targets
		for own := range g.OwnTargets {
			for ; len(rest) > 0 && rest[0].compare(own.SymbolID) <= 0; rest = rest[1:] {
				if rest[0].SymbolID != own.SymbolID && !yield(rest[0]) {
					return
				}
			}
			if !yield(own) {
				return
			}
		}
		slices.Values(rest)(yield)
	}
}

// Reaches returns the groups that have a symbol among their targets, as their own or as a namesake, in order.
func (r *Reader) Reaches(usage SymbolUsage) []Reach {
	all := slices.Clip(usage.OwnReaches)
	for _, list := range usage.Namesakes {
		for _, group := range r.Namesakes(int(list.Number)).Groups {
			all = append(all, Reach{int32(group), list.How})
		}
	}
	if len(all) == len(usage.OwnReaches) {
		return all
	}
	slices.SortFunc(all, func(a, b Reach) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.How, b.How)) })
	return slices.CompactFunc(all, func(a, b Reach) bool { return a.Number == b.Number })
}
