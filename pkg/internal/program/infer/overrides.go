package infer

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/libraries"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
)

// relatedOutside returns the outside bases of a class and of its subclasses. A mixin may override a member of its subclass's other bases.
func (c *class) relatedOutside() []string {
	if c.related == nil {
		c.related = append([]string{}, c.outside...)
		for _, sub := range c.subclasses {
			if len(sub.bases)+len(sub.outsideBases) > 1 {
				c.related = append(c.related, sub.outside...)
			}
		}
		slices.Sort(c.related)
		c.related = slices.Compact(c.related)
	}
	return c.related
}

// hasReadBases reports whether all the third parties' classes that a class meets are installed, and have no part that is not known.
func (r *resolver) hasReadBases(c *class) bool {
	return r.installed.Set != nil && !slices.ContainsFunc(c.relatedOutside(), func(base string) bool {
		return isThirdParty(base) && (r.libraryClass(base) == nil || r.libraryClass(base).Ancestry().Gap != "")
	})
}

// isProjectsOption reports whether a site is in a variable of a library's subclass that the library has no use for.
// Only the project then reads what the variable holds.
func (r *resolver) isProjectsOption(u *unit, site Site) bool {
	if r.installed.Set == nil || site.InBody || site.Owner == facts.NoSymbol || u.Facts.Symbols[site.Owner].Type != facts.Variable {
		return false
	}
	variable := u.Facts.Symbols[site.Owner].QualifiedName
	at := slices.IndexFunc(u.classes, func(c *class) bool {
		return c.unit == u && c.Symbol != facts.NoSymbol && u.Facts.Symbols[c.Symbol].QualifiedName == pyname.Parent(variable)
	})
	if at < 0 || !u.classes[at].meetsThirdParty || u.classes[at].unknownBase || !r.hasReadBases(u.classes[at]) {
		return false
	}
	return !slices.ContainsFunc(u.classes[at].relatedOutside(), func(base string) bool {
		if installed := r.libraryClass(base); installed != nil {
			return installed.UseOf(libraries.Member{Name: pyname.Last(variable), IsDeclaration: true}).Kind != index.NotUsedOutside
		}
		return mayCall(base, pyname.Last(variable))
	})
}

// isOwnLibrary reports whether a function, given by its dotted name, belongs to a library that a class derives from, or to an
// extension of one. Those have the class's objects anyway, and describeOutsideUse says what they may do with them.
func (r *resolver) isOwnLibrary(c *class, function string) bool {
	if function == "" || !c.meetsThirdParty && !c.subclassMeetsThirdParty() {
		return false
	}
	taker := r.installed.DistributionOf(function)
	at := slices.IndexFunc(r.baseLibraries(), func(base *libraries.Class) bool { return base.File.Module.Distribution == taker })
	return taker != nil && slices.ContainsFunc(c.relatedOutside(), func(base string) bool {
		return r.libraryClass(base) != nil && slices.ContainsFunc(r.libraryClass(base).Ancestry().MRO, func(above *libraries.Class) bool {
			own := above.File.Module.Distribution
			return own.Name == taker.Name || at >= 0 && slices.Contains(taker.Requires(), own.Name)
		})
	})
}

// describeOutsideUse finds the outside bases that may use a member, and says how.
func (r *resolver) describeOutsideUse(c *class, name word, info *SymbolInfo) {
	if len(c.relatedOutside()) == 0 && r.installed.Set == nil {
		return
	}
	member, isClassLevel := r.asLibraryMember(c, name, info), hasClassLevel([]*class{c}, name)
	known, guessed := info.OutsideUse, ""
	var unread []string
	for _, base := range c.relatedOutside() {
		installed, use := r.libraryClass(base), index.OutsideUse{}
		if installed != nil {
			use = installed.UseOf(member)
		}
		switch {
		case use.Kind != index.NotUsedOutside:
			if use.Kind > known.Kind {
				known = use
			}
		case !isClassLevel:
			continue
		case installed == nil && mayCall(base, member.Name):
			unread = append(unread, base)
		case installed == nil:
			continue
		case installed.Ancestry().Gap != "":
			guessed = cmp.Or(guessed, base+", which "+installed.Ancestry().Gap)
		default:
			at := slices.IndexFunc(installed.Ancestry().Standard, func(above string) bool { return mayCall(canonicalName(above), member.Name) })
			if at < 0 {
				continue
			}
			guessed = cmp.Or(guessed, installed.Ancestry().Standard[at])
		}
		if !slices.Contains(info.Outside, base) {
			info.Outside = append(info.Outside, base)
		}
	}
	if info.Outside == nil && isClassLevel && (c.meetsThirdParty || member.IsMethod) {
		for _, other := range r.baseLibraries() { // they get objects from each other, and as the results of overrides
			if reason := other.Expectation(member); reason != "" {
				info.Outside, known = []string{other.Name}, index.OutsideUse{Kind: index.UsedByLibrary, Reason: reason}
				break
			}
		}
	}
	if guessed = cmp.Or(r.unreadBases(unread), guessed); known.Kind < index.UsedByBase && guessed != "" {
		known = index.OutsideUse{Kind: index.BaseNotRead, Reason: "may override a member of " + guessed}
	}
	info.OutsideUse = known
}

// describeOptions finds out whether a library reads an inner class of its subclass. If so, it may read all that the inner class has:
//
//	class BookForm(ModelForm):
//	    class Meta: fields = ["title"]
func (r *resolver) describeOptions(holder *class, name word, info *SymbolInfo, isRead func(inner *class, base string)) {
	inner := r.onlyKind(valueOf(r, holder.member(name)[0].unit, holder.member(name)[0].Value), classKind)
	for _, base := range holder.relatedOutside() {
		use := index.OutsideUse{}
		if installed := r.libraryClass(base); installed != nil {
			use = installed.UseOf(libraries.Member{Name: r.texts[name], IsClass: true})
		}
		isPlain := !r.has(inner, func(a atom) bool { return r.classes[a.class()].outside != nil })
		if use.Kind == index.NotUsedOutside && isPlain && isThirdParty(base) && !frameworks.IsTestCase(base) && !r.hasReadBases(holder) {
			use = index.OutsideUse{Kind: index.BaseNotRead, Reason: "may be read as options by " + r.unreadBases([]string{base})}
		}
		if use.Kind <= info.OutsideUse.Kind {
			continue
		}
		info.OutsideUse = use
		for a := range r.each(inner) {
			if isRead != nil {
				isRead(r.classes[a.class()], base)
			}
		}
	}
}

// offerOptions tells the members of a module's inner classes, and of their bases, that a library reads them.
func (r *resolver) offerOptions(u *unit) {
	for c := range u.ownClasses {
		for _, name := range c.names {
			if len(c.relatedOutside()) == 0 || c.Symbol == facts.NoSymbol || !r.declaresClass(c, name) {
				continue
			}
			r.describeOptions(c, name, new(SymbolInfo), func(inner *class, base string) {
				for symbol := range r.eachRef(r.publicMembers(inner)) {
					home, _ := r.definition(symbol)
					p := r.newPayload()
					p.text(base)
					p.word(name)
					p.hash(r.symbolIdentity(symbol))
					r.contribute(optionKey.of(home.identity), p.String())
				}
			})
		}
	}
}

func (r *resolver) declaresClass(c *class, name word) bool {
	for symbol := range r.eachRef(r.symbolsOnly(r.declaredRefs(c, name))) {
		if home, defined := r.definition(symbol); home == c.unit && defined.Type == facts.Class {
			return true
		}
	}
	return false
}

func (r *resolver) takeOptions(u *unit) {
	for _, payload := range r.contributed(optionKey.of(u.identity)) {
		p := r.readPayload(payload)
		base, inner := p.text(), p.text()
		symbol, _ := r.symbolWith(u, p.hash())
		if option := &r.graph.Symbols[symbol]; option.OutsideUse.Kind < index.UsedByBase {
			option.OutsideUse = index.OutsideUse{Kind: index.UsedByBase, Reason: base + " may read the options in " + inner}
			option.Outside = lists.SortedSet(append(option.Outside, base))
		}
	}
}

// publicMembers returns the variables and methods that a class has or inherits, less those with a leading underscore.
func (r *resolver) publicMembers(c *class) refs {
	var list refList
	for _, base := range c.mro {
		for _, name := range base.memberNames() {
			if d := base.outline(name)[0]; r.texts[name][0] != '_' && d.unit.code.Exprs[d.Value].Op != facts.OpClass {
				list.add(r, r.symbolsOnly(r.declaredRefs(base, name)), facts.ByName)
			}
		}
	}
	return list.set(r)
}

// baseLibraries returns one class of each distribution that the project's classes derive from.
func (r *resolver) baseLibraries() []*libraries.Class {
	if r.installed.bases == nil && r.installed.Set != nil {
		r.installed.bases = []*libraries.Class{}
		for _, c := range r.classes {
			for _, name := range c.outsideBases {
				base := r.libraryClass(name)
				if base != nil && !slices.ContainsFunc(r.installed.bases, func(other *libraries.Class) bool {
					return other.File.Module.Distribution == base.File.Module.Distribution
				}) {
					r.installed.bases = append(r.installed.bases, base)
				}
			}
		}
	}
	return r.installed.bases
}

func mayCall(base, member string) bool {
	return !slices.Contains(emptyBases, base) && (stdlib.MayCall(base, member) || frameworks.CallsMethod(base, member))
}

// unreadBases names some bases whose source was not read, and says what would change that.
func (r *resolver) unreadBases(bases []string) string {
	names := english.JoinSome(bases, 3)
	at := slices.IndexFunc(bases, isThirdParty)
	switch {
	case at < 0:
		return names
	case r.installed.Set == nil:
		return names + "; naming the project's environment would settle it"
	case r.installed.Module(firstPart(bases[at])) == nil:
		return names + "; the environment has no " + firstPart(bases[at])
	}
	return names + "; the installed " + firstPart(bases[at]) + " compiles, computes or lacks that class"
}

func (r *resolver) asLibraryMember(c *class, name word, info *SymbolInfo) libraries.Member {
	d := c.member(name)[0]
	bound := d.unit.code.Exprs[d.Value]
	isVariable := bound.Op == facts.OpVariable
	for bound.Op == facts.OpVariable || bound.Op == facts.OpDeclared {
		bound = d.unit.code.Exprs[bound.B]
	}
	// A metaclass collects fields, and has no use for a literal such as "ordering = []".
	isDeclaration := isVariable && d.Flags&facts.OnSelf == 0 && (d.isField() || bound.Op == facts.OpCall || bound.Op.IsName() && bound.Op != facts.OpFunction)
	return libraries.Member{Name: r.texts[name], IsMethod: bound.Op == facts.OpFunction && !info.IsProperty, IsDeclaration: isDeclaration}
}

// emitStringsForLibraries lets the members of a library's subclass escape through the strings that have their name, since libraries
// take such names as options:
//
//	list_display = ["full_name"]
func (e *emitter) emitStringsForLibraries(u *unit) {
	if e.installed.Set == nil || e.reflectsBlindly() { // then emitString lets more escape
		return
	}
	for position, use := range u.code.Uses {
		name := u.words[use.Word]
		if _, isExplained := u.spelled[uint32(position)]; use.Role() != facts.NamesInString || use.Expr == facts.Nothing || !e.hasDefiners(name) || isExplained {
			continue
		}
		site := u.siteAt(int(use.Line), facts.NamesInString)
		site.Column = int32(use.Column())
		e.emitOnce(escapeKey{kind: ofString, id: uint32(name)}, site, func() refs {
			var list refList
			for _, c := range e.definersOf(name) {
				if c.meetsThirdParty && e.hasReadBases(c) {
					list.add(e.resolver, e.symbolsOnly(e.declaredRefs(c, name)), facts.Escaping)
				}
			}
			return list.set(e.resolver)
		})
	}
}
