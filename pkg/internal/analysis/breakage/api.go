package breakage

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/view"
)

// SignatureChange is a function, or a class with a generated constructor, whose header differs.
type SignatureChange struct {
	QName  string `json:"qname"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Compatible is set if every use that fitted the old header fits the new.
	Compatible bool `json:"compatible"`
	Public     bool `json:"public"`
}

// APIBreak is a public name that is gone, or that no longer serves all its earlier uses.
type APIBreak struct {
	QName  string `json:"qname"`
	Reason string `json:"reason"`
}

// onEveryObject are the special names whose removal leaves a default.
var onEveryObject = []string{
	"__init__", "__new__", "__repr__", "__str__", "__eq__", "__ne__", "__hash__", "__format__", "__dir__", "__reduce__", "__getstate__", "__setstate__",
	"__setattr__", "__delattr__", "__getattribute__", "__init_subclass__", "__slots__", "__doc__", "__post_init__", "__del__",
}

// publicName is a name under which a public module offers a definition.
type publicName struct {
	module int
	name   string
}

// Review returns how the change alters signatures, and what it takes from the project's users.
func (c *Comparison) Review() (changes []SignatureChange, breaks []APIBreak) {
	if c.Before == c.After {
		return nil, nil
	}
	offers, isListed := sync.OnceValue(c.publicOffers), map[string]bool{}
	for _, file := range c.Files {
		if file.NewModule >= 0 && c.After.Summary(file.NewModule).Status != index.StatusOK || strings.HasSuffix(file.Path, ".pyi") && c.Before.ModuleAt(strings.TrimSuffix(file.Path, "i")) >= 0 {
			continue
		}
		breaks = append(breaks, c.lostNames(file)...)
		now, before := c.After.SymbolsByName(file.NewModule), c.Before.SymbolsByName(file.OldModule)
		for _, name := range slices.Sorted(maps.Keys(before)) {
			id, stays := now[name]
			if stays && !slices.Contains(file.Changed, id) && c.Before.Usage(before[name]).Kind != index.ClassTarget {
				continue
			}
			names := sync.OnceValue(func() []publicName { return c.publicNamesOf(before[name], offers()) })
			if !stays {
				var loss string
				if id, loss = c.successorOf(before[name], names()); loss != "" {
					breaks = append(breaks, APIBreak{loss, "is gone"})
				}
			}
			if row, why := c.compareHeaders(before[name], id); row != nil && !isListed[row.QName] {
				row.Public, isListed[row.QName] = names() != nil, true
				if changes = append(changes, *row); row.Public && why != "" {
					breaks = append(breaks, APIBreak{row.QName, why})
				}
			}
		}
	}
	slices.SortStableFunc(breaks, func(a, b APIBreak) int { return cmp.Compare(a.QName, b.QName) })
	return changes, withoutImplied(slices.Compact(breaks))
}

// withoutImplied drops what is gone only because its class or module is. The list must be sorted.
func withoutImplied(breaks []APIBreak) []APIBreak {
	isGone := map[string]bool{}
	return slices.DeleteFunc(breaks, func(b APIBreak) bool {
		module, name, _ := strings.Cut(b.QName, "::")
		isGone[b.QName] = b.Reason == "is gone"
		return name != "" && (isGone[module] || isGone[module+"::"+pyname.Parent(name)])
	})
}

// compareHeaders returns nil if the headers are equal, or if either side is neither a function nor a class with fields.
func (c *Comparison) compareHeaders(before, after index.SymbolID) (row *SignatureChange, incompatibility string) {
	read := func(side *view.View, id index.SymbolID) *shape {
		code := c.codeOf(side, id.Module)
		return cmp.Or(code.shapeOf(side.QualifiedName(id)), code.fieldsOf(side.QualifiedName(id)))
	}
	if after.Module < 0 {
		return nil, ""
	}
	earlier, now := read(c.Before, before), read(c.After, after)
	if earlier == nil || now == nil || earlier.header == now.header && earlier.flavor == now.flavor {
		return nil, ""
	}
	incompatibility = now.incompatibility(earlier)
	return &SignatureChange{QName: c.Before.QName(before), Before: earlier.header, After: now.header, Compatible: incompatibility == ""}, incompatibility
}

func isPublicModule(module *index.Summary) bool {
	return module.Entity == "pkg" && reach.IsPublic(module.Name) && (strings.Contains(module.Path, "/") || path.Ext(module.Path) == ".py" && module.Path != "setup.py")
}

// offeredNames returns the public names that a module takes from others on purpose: those in its __all__, or all in a package's __init__.
func offeredNames(v *view.View, module int, hasExports bool) (names []string) {
	summary := v.Summary(module)
	if !isPublicModule(summary) {
		return nil
	}
	if hasExports {
		return v.Module(module).Exports
	}
	if strings.HasPrefix(path.Base(summary.Path), "__init__.") {
		for name := range v.Index.AllReexported(module) {
			if reach.IsPublic(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// publicOffers returns the names under which the old side's public modules offer the definitions of others.
func (c *Comparison) publicOffers() map[index.SymbolID][]publicName {
	offers := map[index.SymbolID][]publicName{}
	for module := range c.Before.Summaries() {
		for _, name := range offeredNames(c.Before, module, c.Before.Runtimes()[module].Exports) {
			for _, id := range c.Before.Index.Reexported(module, name) {
				offers[id] = append(offers[id], publicName{module, name})
			}
		}
	}
	return offers
}

// publicNamesOf returns the ways in which users could name a symbol of the old side.
func (c *Comparison) publicNamesOf(id index.SymbolID, offers map[index.SymbolID][]publicName) (names []publicName) {
	top, member, isMember := strings.Cut(c.Before.QualifiedName(id), ".")
	if isMember && slices.ContainsFunc(strings.Split(member, "."), func(part string) bool { return !reach.IsPublic(part) && !pyname.IsDunder(part) }) {
		return nil
	}
	holder, _ := c.Before.SymbolNamed(id.Module, top)
	names = slices.Clone(offers[holder])
	if own := c.Before.Module(id.Module); isPublicModule(c.Before.Summary(id.Module)) &&
		(slices.Contains(own.Exports, top) || reach.IsPublic(top) && (!c.Before.Runtimes()[id.Module].Exports || own.ExportsOpen)) {
		names = slices.Insert(names, 0, publicName{id.Module, top})
	}
	for i := range names {
		if isMember {
			names[i].name += "." + member
		}
	}
	if len(names) == 0 {
		return nil
	}
	return names
}

// successorOf returns what a removed symbol's public names mean now, with Module -1 if they mean nothing, and the first of them that is lost.
func (c *Comparison) successorOf(id index.SymbolID, names []publicName) (successor index.SymbolID, loss string) {
	successor.Module = -1
	for _, public := range names {
		found, isKept := c.lookUpAfter(public)
		if found != nil {
			successor = found[0]
		} else if name := pyname.Last(public.name); !isKept && !slices.Contains(onEveryObject, name) && c.Before.Usage(id).Outside == nil {
			loss = cmp.Or(loss, c.Before.Summary(public.module).Name+"::"+public.name)
		}
	}
	return successor, loss
}

// lookUpAfter finds a public name on the new side. isKept is set if it is there, or may be: imported from a library, or served by __getattr__.
func (c *Comparison) lookUpAfter(public publicName) (found []index.SymbolID, isKept bool) {
	modules := c.After.FindModule(c.Before.Summary(public.module).Name, false)
	if len(modules) != 1 {
		return nil, false
	}
	if found = c.After.Lookup(modules[0], public.name); found != nil {
		return found, true
	}
	if holder := pyname.Parent(public.name); holder != "" && c.After.Lookup(modules[0], holder) != nil {
		// A library's base or a metaclass may supply the member now, and __slots__ lists it as a string.
		class := c.After.Lookup(modules[0], holder)[0]
		usage, slots := c.After.Usage(class), c.codeOf(c.After, class.Module).assigned(c.After.QualifiedName(class)+".__slots__")
		hasNewBase := slices.ContainsFunc(c.Before.Lookup(public.module, holder), func(old index.SymbolID) bool { return !slices.Equal(usage.Outside, c.Before.Usage(old).Outside) })
		return nil, c.After.Lookup(modules[0], holder+".__getattr__") != nil || hasNewBase && usage.Outside != nil || strings.Contains(slots, " "+pyname.Last(public.name))
	}
	top, _, _ := strings.Cut(public.name, ".")
	return nil, c.After.Lookup(modules[0], "__getattr__") != nil || c.codeOf(c.After, modules[0]).imports(top) ||
		c.After.FindModule(c.After.Summary(modules[0]).Name+"."+top, false) != nil
}

// lostNames returns a changed file's module if that is gone, or else the names that it has stopped offering.
func (c *Comparison) lostNames(file *File) (breaks []APIBreak) {
	if file.OldModule < 0 || !isPublicModule(c.Before.Summary(file.OldModule)) {
		return nil
	}
	module := c.Before.Summary(file.OldModule).Name
	if c.After.FindModule(module, false) == nil {
		return []APIBreak{{module, "is gone"}}
	}
	for _, name := range offeredNames(c.Before, file.OldModule, index.Get(c.Before.Index, index.Runtimes, file.OldModule).Exports) {
		if _, isKept := c.lookUpAfter(publicName{file.OldModule, name}); !isKept && c.Before.Lookup(file.OldModule, name) != nil {
			breaks = append(breaks, APIBreak{module + "::" + name, "is gone"})
		}
	}
	return breaks
}
