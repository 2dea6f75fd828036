package imports

import (
	"slices"

	"codemap/pkg/internal/python/stdlib"
)

// offer is a place that can be imported under a name.
type offer struct {
	Place
	name string
	root *folder
}

// topName holds what the first part of an absolute import could mean.
type topName struct {
	offers []offer
	// hidden and inner hold what it could mean only after a change to sys.path:
	// hidden for the contents of plain folders, and inner for those of packages.
	hidden, inner []offer

	inStdlib bool
	shares   lazy[offerShares]
}

// offerShares divides the offers of a name, so that an importer need not try those of every member.
type offerShares struct {
	toAll    []offer // those that any member may see
	byMember map[*member][]offer
}

// notOffered stands for every name that no folder has.
var notOffered topName

// preloaded modules are built in or already imported when a program starts, so nothing can shadow them.
var preloaded = []string{"sys", "builtins", "os", "io", "abc", "time", "codecs", "site", "stat", "marshal", "posix", "errno", "gc", "itertools", "atexit"}

// named returns what a top-level name could mean. The result must not be changed.
func (l *layout) named(name string) *topName {
	if top := l.names[name]; top != nil {
		return top
	}
	return &notOffered
}

// enter returns the entry of a top-level name so that an offer can be added. It creates the entry if needed.
func (l *layout) enter(name string) *topName {
	top := l.names[name]
	if top == nil {
		top = &topName{inStdlib: stdlib.Has(name)}
		l.names[name] = top
	}
	return top
}

func (l *layout) isOffered(name string) bool { return l.named(name).offers != nil }

func (t *topName) all() []offer { return slices.Concat(t.offers, t.hidden, t.inner) }

// collectOffers registers the top-level names that a folder provides.
func (l *layout) collectOffers(f *folder) {
	if f == l.top && f.importName != "" && f.mountedAs == "" {
		top := l.enter(f.name)
		top.offers = append(top.offers, offer{f.place(), f.name, f})
	}
	add := func(name string) {
		switch top, found := l.enter(name), (offer{f.child(name), name, f}); {
		case f.isRoot && (f != l.top || f.importName == ""):
			top.offers = append(top.offers, found)
		case f.isPackage():
			top.inner = append(top.inner, found)
		default:
			top.hidden = append(top.hidden, found)
		}
	}
	for _, child := range f.children {
		add(child.name)
	}
	for name := range f.links {
		add(name)
	}
	for name := range f.modules {
		if f.folders[name] == nil && name != "__init__" && name != "__main__" {
			add(name)
		}
	}
}

// offersNear returns the offers of a name. It may leave out those that no module of home can see. See layout.sees.
func (l *layout) offersNear(home *member, top *topName) []offer {
	if len(top.offers) <= 1 || len(top.offers) <= len(l.relatives(home)) {
		return top.offers
	}
	shares := top.shares.get(top.divide)
	near := slices.Clone(shares.toAll)
	for relative := range l.relatives(home) {
		near = append(near, shares.byMember[relative]...)
	}
	return near
}

func (t *topName) divide() offerShares {
	shares := offerShares{byMember: map[*member][]offer{}}
	for _, o := range t.offers {
		if owner := o.root.member; o.root.declared == byUser || owner.provides(o.name) {
			shares.toAll = append(shares.toAll, o)
		} else {
			shares.byMember[owner] = append(shares.byMember[owner], o)
		}
	}
	return shares
}
