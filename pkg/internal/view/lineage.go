package view

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/library"
)

// Lineage joins some of the project's classes to the library classes that they derive from.
type Lineage struct {
	view    *View
	records map[string]library.Record
	own     map[index.SymbolID]*Ancestor
	outside map[string]*Ancestor // by QName
}

// Ancestor is a class of the project or, if Class is set, of a library.
type Ancestor struct {
	ID    index.SymbolID
	Class *library.Class
	Bases []*Ancestor
	// Order is the class and its bases, in the order that Python searches them.
	Order []*Ancestor
}

// Classes returns all of the project's classes.
func (v *View) Classes() (classes []index.SymbolID) {
	for _, hit := range v.MatchNames("", func(string) bool { return true }) {
		if !hit.Variable && v.Usage(hit.SymbolID).Kind == index.ClassTarget {
			classes = append(classes, hit.SymbolID)
		}
	}
	return classes
}

// OutsideBases returns the sorted names of the bases from outside the project that some classes have, directly or through the project's.
func (v *View) OutsideBases(classes []index.SymbolID) (names []string) {
	for _, class := range classes {
		for _, id := range append(v.Usage(class).MRO, class) {
			names = append(names, v.Usage(id).Outside...)
		}
	}
	return lists.SortedSet(names)
}

// ReadLineage reads some library classes and their bases, and notes which define a member.
func (v *View) ReadLineage(names []string, member string) (*Lineage, error) {
	records, err := v.AskLibraries(names, member)
	return &Lineage{v, records, map[index.SymbolID]*Ancestor{}, map[string]*Ancestor{}}, err
}

// Named returns the library classes that one of the names given to ReadLineage means.
func (l *Lineage) Named(name string) (classes []*Ancestor) {
	for _, meaning := range l.records[name].Meanings {
		for i := range slices.Backward(meaning.Classes) { // a base is later in the order, and so made earlier
			l.add(&meaning.Classes[i])
		}
		if meaning.Classes != nil {
			classes = append(classes, l.outside[meaning.QName()])
		}
	}
	return classes
}

func (l *Lineage) add(class *library.Class) {
	if l.outside[class.QName()] != nil {
		return
	}
	a := &Ancestor{Class: class}
	for _, name := range class.Bases {
		if base := l.outside[name]; base != nil {
			a.Bases = append(a.Bases, base)
		}
	}
	a.linearize()
	l.outside[class.QName()] = a
}

func (a *Ancestor) linearize() {
	a.Order = lists.Linearize(a, a.Bases, func(base *Ancestor) []*Ancestor { return base.Order })
}

// Of returns one of the project's classes.
func (l *Lineage) Of(id index.SymbolID) *Ancestor {
	if l.own[id] != nil {
		return l.own[id]
	}
	a, usage := &Ancestor{ID: id}, l.view.Usage(id)
	l.own[id] = a
	// The index lists the project's bases and the others apart. Their order decides which member is inherited:
	//
	//	class Edit(LoginRequiredMixin, ShopView): ...
	written := map[*Ancestor]index.Use{}
	add := func(base *Ancestor, isNamedBy func(*index.Group) bool) {
		if a.Bases = append(a.Bases, base); usage.Parents != nil && usage.Outside != nil {
			written[base] = l.view.firstUseIn(id, isNamedBy)
		}
	}
	for _, parent := range usage.Parents {
		add(l.Of(parent), func(group *index.Group) bool {
			return slices.ContainsFunc(slices.Collect(l.view.Index.Targets(group)), func(t index.Target) bool { return t.SymbolID == parent })
		})
	}
	for _, name := range usage.Outside {
		for _, base := range l.Named(name) {
			add(base, func(group *index.Group) bool {
				return slices.Contains(group.Outside, name) || slices.Contains(group.Outside, Dotted(base.Class.QName()))
			})
		}
	}
	slices.SortStableFunc(a.Bases, func(x, y *Ancestor) int { return compareUses(written[x], written[y]) })
	a.linearize()
	return a
}

func compareUses(a, b index.Use) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

// firstUseIn returns the first use in a class statement that belongs to one of some groups. If there is none, it returns a place after all others.
func (v *View) firstUseIn(class index.SymbolID, fits func(*index.Group) bool) index.Use {
	first, usage := index.Use{Line: v.Summary(class.Module).Lines + 1}, v.Usage(class)
	for _, number := range usage.Uses {
		if group := v.Group(number); fits(group) {
			for use := range group.Uses {
				if use.Owner == class && use.Line >= usage.Line && compareUses(use, first) < 0 {
					first = use
				}
			}
		}
	}
	return first
}

// Depths returns the least number of steps from a class to each of its bases.
func (a *Ancestor) Depths() map[*Ancestor]int {
	depths := map[*Ancestor]int{a: 0}
	for queue := []*Ancestor{a}; len(queue) > 0; queue = queue[1:] {
		for _, base := range queue[0].Bases {
			if _, seen := depths[base]; !seen {
				depths[base], queue = depths[queue[0]]+1, append(queue, base)
			}
		}
	}
	return depths
}

// inherited returns the first definition that a library gives a class of the member given to ReadLineage, or nil.
func (l *Lineage) inherited(id index.SymbolID) *library.Definition {
	for _, base := range l.Of(id).Order {
		if base.Class != nil && base.Class.Member != nil {
			return base.Class.Member
		}
	}
	for _, name := range l.view.OutsideBases([]index.SymbolID{id}) {
		for _, meaning := range l.records[name].Meanings {
			if meaning.Borrowed != nil {
				return meaning.Borrowed
			}
		}
	}
	return nil
}
