package calls

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/library"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/view"
)

// inLibrary says where a library defines something. It is empty for the project's own.
type inLibrary struct {
	Library *outline.Library `json:"library,omitempty"`
	// DefinedAs differs from the qname of a base that the project names through a re-export.
	DefinedAs   string `json:"defined_as,omitempty"`
	LibraryPath string `json:"library_path,omitempty"`
	LibraryLine int    `json:"library_line,omitempty"`
}

func placeOf(v *view.View, d *library.Definition) inLibrary {
	return inLibrary{&d.Library, d.QName(), v.LibraryPath(d), d.Symbols[0].StartLine}
}

// addLibraryBases completes the bases of one of the project's classes, which end with those that it names outside the project.
func addLibraryBases(v *view.View, id index.SymbolID, bases []relative, d *view.UnresolvedSites) ([]relative, error) {
	names := v.OutsideBases([]index.SymbolID{id})
	lineage, err := v.ReadLineage(names, "")
	if err != nil {
		return nil, err
	}
	written := map[string]string{}
	for _, name := range names {
		if classes := lineage.Named(name); len(classes) == 1 {
			written[view.OutsideTarget(name)] = classes[0].Class.QName()
		}
	}
	class := lineage.Of(id)
	var own, installed, rest []relative
	for _, row := range bases {
		if row.Path != "" {
			own = append(own, row)
		} else if written[row.QName] == "" {
			rest = append(rest, row)
		}
	}
	for _, row := range libraryBases(v, class) {
		count := len(installed)
		for _, direct := range bases {
			if row.Library != nil && direct.Path == "" && written[direct.QName] == row.QName {
				direct.inLibrary = row.inLibrary
				installed = append(installed, direct)
			}
		}
		if len(installed) == count && !slices.ContainsFunc(rest, func(other relative) bool { return other.QName == row.QName }) {
			installed = append(installed, row)
		}
	}
	if reason := cmp.Or(unknownBaseOf(class), unreadBase(v, lineage, names)); reason != "" {
		d.AddEscape(id, id.Module, v.Usage(id).Line, reason)
	}
	return slices.Concat(own, installed, rest), nil
}

// libraryBases lists a class's bases in libraries in the order that Python searches them, and then theirs in the standard library.
func libraryBases(v *view.View, class *view.Ancestor) []relative {
	var rows, standard []relative
	depths := class.Depths()
	for _, base := range class.Order {
		if base.Class == nil {
			continue
		}
		if base != class {
			rows = append(rows, relative{QName: base.Class.QName(), Relation: "base", Depth: depths[base], inLibrary: placeOf(v, &base.Class.Definition)})
		}
		for _, name := range base.Class.Standard {
			if name = view.OutsideTarget(name); name != "builtins::object" && !slices.ContainsFunc(standard, func(row relative) bool { return row.QName == name }) {
				standard = append(standard, relative{QName: name, Relation: "base", Depth: depths[base] + 1})
			}
		}
	}
	return append(rows, standard...)
}

// unknownBaseOf says which of a class's bases in libraries has one that is not known, or returns "".
func unknownBaseOf(class *view.Ancestor) string {
	for _, base := range class.Order {
		if base.Class != nil && base.Class.HasUnknownBase {
			return "a base class of " + base.Class.QName() + " could not be worked out"
		}
	}
	return ""
}

// unreadBase says which of some bases the environment lacks, or returns "".
func unreadBase(v *view.View, lineage *view.Lineage, names []string) string {
	for _, name := range names {
		if view.IsThirdParty(name) && lineage.Named(name) == nil && v.HasEnvironment() {
			return "the environment has no class statement for its base " + name
		}
	}
	return ""
}

// libraryOverrides lists the members of library classes that come after a class in some method resolution orders.
// known are the project's classes that define the member too.
func libraryOverrides(v *view.View, class *view.Ancestor, orders []*view.Ancestor, known []*view.Ancestor) (rows []relative) {
	var definers []*view.Ancestor
	for _, each := range orders {
		for _, base := range each.Order[slices.Index(each.Order, class)+1:] {
			if base.Class != nil && base.Class.Member != nil && !slices.Contains(definers, base) {
				definers = append(definers, base)
			}
		}
	}
	for _, definer := range definers {
		member := definer.Class.Member
		rows = append(rows, relative{QName: member.QName(), Relation: "overrides", Depth: 1 + countBelow(slices.Concat(known, definers), definer), inLibrary: placeOf(v, member)})
	}
	return rows
}

// countBelow counts the classes that derive from a base.
func countBelow(classes []*view.Ancestor, base *view.Ancestor) (count int) {
	for _, class := range classes {
		if class != base && slices.Contains(class.Order, base) {
			count++
		}
	}
	return count
}

// addLibraryOverrides completes what a member of the project overrides. A mixin's also overrides those of its subclasses' other bases.
func addLibraryOverrides(v *view.View, id index.SymbolID, overrides []relative, d *view.UnresolvedSites) ([]relative, error) {
	class, isMember := v.ClassOf(id)
	if !isMember || !v.HasEnvironment() {
		v.AddUnseenBases(d, id)
		return overrides, nil
	}
	classes := []index.SymbolID{class}
	for _, subclass := range related(v, class, "", below) {
		classes = append(classes, subclass.id)
	}
	lineage, err := v.ReadLineage(v.OutsideBases(classes), pyname.Last(v.QualifiedName(id)))
	var orders, known []*view.Ancestor
	for _, each := range classes {
		orders = append(orders, lineage.Of(each))
	}
	for _, row := range overrides {
		if above, ok := v.ClassOf(row.id); ok {
			known = append(known, lineage.Of(above))
		}
	}
	rows, usage := libraryOverrides(v, lineage.Of(class), orders, known), v.Usage(id)
	// The escape is settled if all that it says is now listed.
	if rows == nil || usage.UnknownBase || !v.Usage(class).HasReadBases || usage.OutsideUse.Kind != index.OverridesOutside {
		v.AddUnseenBases(d, id)
	}
	return append(overrides, rows...), err
}

// libraryFamily relates a library's class, or a member of one, to the project's classes.
type libraryFamily struct {
	*view.View
	lineage *view.Lineage
	class   *view.Ancestor
	member  string // "" if the class itself is asked about
	classes []index.SymbolID
	// locals are the bases of classes inside functions, by their names outside the project.
	locals map[string][]view.Site
	doubts *view.UnresolvedSites
}

// relateLibrary is relate for a target that the project does not have. missing is the failure that says so.
func (r *hierarchyResult) relateLibrary(v *view.View, given string, missing error, d *view.UnresolvedSites, c *view.Completeness) error {
	target, err := v.LibraryTarget(given, missing)
	if err != nil {
		return err
	}
	if r.QName, r.inLibrary = target.QName(), placeOf(v, target); r.QName != given {
		r.NormalizedFrom = given
	}
	f, className := libraryFamily{View: v, classes: v.Classes(), locals: localBases(v), doubts: d}, view.Dotted(target.QName())
	if target.Symbols[0].Type != string(facts.Class) {
		className, f.member = pyname.Parent(className), pyname.Last(className)
	}
	names := append(v.OutsideBases(f.classes), className)
	for name := range f.locals {
		names = append(names, name)
	}
	if f.lineage, err = v.ReadLineage(lists.SortedSet(names), f.member); err != nil {
		return err
	}
	meanings := f.lineage.Named(className)
	at := slices.IndexFunc(meanings, func(a *view.Ancestor) bool { return view.Dotted(a.Class.QName()) == className })
	if at < 0 {
		return notInClass(given)
	}
	if reason := unknownBaseOf(meanings[at]); reason != "" {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "library_base", Remedy: reason + "; show gives its class statement"})
	}
	f.class, d.Names = meanings[at], append(d.Names, pyname.Last(className), pyname.Last(target.QualifiedName))
	subclasses := f.subclasses()
	if f.member == "" {
		r.Bases, r.Subclasses = libraryBases(v, f.class), subclasses
	} else {
		r.Overrides, r.OverriddenBy = libraryOverrides(v, f.class, []*view.Ancestor{f.class}, nil), f.overriders(subclasses)
	}
	return nil
}

func localBases(v *view.View) map[string][]view.Site {
	locals := map[string][]view.Site{}
	for _, group := range v.Groups() {
		for _, name := range group.Outside {
			for use := range group.Uses {
				if use.Role == facts.Inherits && use.InBody {
					locals[name] = append(locals[name], view.Site{Use: use})
				}
			}
		}
	}
	return locals
}

func (f *libraryFamily) subclasses() (rows []relative) {
	addLocal := func(site view.Site, depth int) {
		rows = append(rows, localRelative(f.View, site, "subclass", depth+1))
	}
	for _, id := range f.classes {
		depth, derives := f.lineage.Of(id).Depths()[f.class]
		if !derives {
			f.doubtBases(id)
			continue
		}
		rows, f.doubts.Names = append(rows, newRelative(f.View, id, "subclass", depth)), append(f.doubts.Names, pyname.Last(f.QualifiedName(id)))
		for _, site := range f.SitesOf(id) {
			if site.Role == facts.Inherits && site.Target.How == facts.Possibly {
				f.doubts.Possible = append(f.doubts.Possible, site)
			} else if site.Role == facts.Inherits && site.InBody {
				addLocal(site, depth)
			}
		}
	}
	for name, sites := range f.locals {
		for _, base := range f.lineage.Named(name) {
			if depth, derives := base.Depths()[f.class]; derives {
				for _, site := range sites {
					addLocal(site, depth)
				}
			}
		}
	}
	slices.SortFunc(rows, nearestFirst)
	type place struct{ module, line int }
	seen := map[place]bool{}
	return slices.DeleteFunc(rows, func(row relative) bool {
		at := place{row.id.Module, row.Line}
		isRepeat := seen[at]
		seen[at] = true
		return isRepeat
	})
}

func nearestFirst(a, b relative) int {
	return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.Path, b.Path), a.Line-b.Line)
}

// doubtBases notes a class that may be a subclass after all, through a base of its own that is not known.
func (f *libraryFamily) doubtBases(id index.SymbolID) {
	usage := f.Usage(id)
	reason := unreadBase(f.View, f.lineage, usage.Outside)
	for _, name := range usage.Outside {
		for _, base := range f.lineage.Named(name) {
			reason = cmp.Or(reason, unknownBaseOf(base))
		}
	}
	if usage.UnknownBase && !slices.ContainsFunc(usage.Parents, func(base index.SymbolID) bool { return f.Usage(base).UnknownBase }) {
		reason = "a base class could not be worked out"
	}
	if reason != "" {
		f.doubts.AddEscape(id, id.Module, usage.Line, reason)
	}
}

// overriders lists the project's members that come before the library's in the method resolution order of a subclass.
func (f *libraryFamily) overriders(subclasses []relative) (rows []relative) {
	memberOf := func(class *view.Ancestor) (index.SymbolID, bool) {
		if class.Class != nil {
			return index.SymbolID{}, class.Class.Member != nil
		}
		return f.SymbolNamed(class.ID.Module, f.QualifiedName(class.ID)+"."+f.member)
	}
	seen := map[*view.Ancestor]bool{}
	for _, subclass := range subclasses {
		if strings.HasSuffix(subclass.QName, localsSuffix) {
			f.doubtLocal(subclass)
			continue
		}
		order := f.lineage.Of(subclass.id).Order
		for _, class := range order[:max(slices.Index(order, f.class), 0)] {
			if id, defines := memberOf(class); defines && class.Class == nil && !seen[class] {
				between := slices.DeleteFunc(slices.Clone(class.Order[1:]), func(base *view.Ancestor) bool {
					_, defines := memberOf(base)
					return !defines
				})
				rows, seen[class] = append(rows, newRelative(f.View, id, "overridden_by", 1+countBelow(between, f.class))), true
			}
		}
	}
	slices.SortFunc(rows, nearestFirst)
	return rows
}

// doubtLocal notes a subclass inside a function, whose members are no symbols, if the rest of that function has the member's name.
func (f *libraryFamily) doubtLocal(subclass relative) {
	id := subclass.id
	lines := f.File(id.Module).Lines
	if lines == nil || id.Position == index.ModuleCode || view.Mentioning(f.member)(nil, lines.Slice(subclass.Line, f.Definition(id).EndLine)) {
		f.doubts.AddEscape(id, id.Module, subclass.Line, "a subclass inside a function may override it")
	}
}
