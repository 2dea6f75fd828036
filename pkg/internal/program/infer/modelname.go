package infer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// Frameworks name models and fields in strings and keywords, and make new names out of theirs:
//
//	Book.objects.filter(author__born__lt=1900).order_by("-title")
//	book.author_id
//
// Each such name becomes a site of its own. One that spells a definition's name, or a name made from it, reaches it
// by facts.ByString, and a rename edits it. One that would stay as it is reaches it by facts.ByValue: an alias, a related name,
// or what a migration says.

// modelNames holds the sites that have been found in a module, until it is emitted.
type modelNames struct {
	sites map[textPlace]namedSite
	// places holds where keywords and definitions are written, by the expression of their use.
	places map[facts.ID][]facts.Use
	// seen holds what the module's job has searched for names, in any module.
	seen map[searchKey]bool
	// reached holds the calls such as Q(...) that some query was seen to get.
	reached map[facts.ID]bool
	looked  map[facts.Text]bool // the strings and keywords that have been read as lookups
}

type textPlace struct{ line, column int }

type namedSite struct {
	name word
	refs refs
	role facts.Role
}

// gatherForModels adds a module's part to the tables that findModelUses needs.
func (r *resolver) gatherForModels(u *unit) {
	if r.hasORM() {
		r.findAdminModels(u)
	}
	r.findMappedClasses(u)
}

// findModelUses finds the names that a module gives to frameworks. A string may be written far from where it is used, so some lie in other modules.
func (r *resolver) findModelUses(u *unit) {
	r.findValidators(u)
	r.findMapperNames(u)
	if !r.hasORM() {
		return
	}
	for c := range u.ownClasses {
		if m := r.models.byClass[c]; m != nil {
			r.findInModel(m)
		} else if c.outside != nil || c.unknownBase {
			r.findInCompanion(c)
		}
	}
	r.findInCalls(u)
}

func (r *resolver) markReached(call written) {
	if u := call.unit; u == r.job.unit {
		put(&u.names.reached, call.id, true)
	} else {
		u.readContent()
		r.contribute(reachedKey.of(u.identity), strconv.Itoa(int(call.id)))
	}
}

func (r *resolver) markLooked(u *unit, text facts.Text) {
	if u == r.job.unit {
		put(&u.names.looked, text, true)
		return
	}
	u.readContent()
	p := r.newPayload()
	p.text(text.Value)
	p.number(text.Line)
	p.number(text.Column)
	r.contribute(lookedKey.of(u.identity), p.String())
}

// takeNotes adds what other modules have found in one.
func (r *resolver) takeNotes(u *unit) {
	for _, payload := range r.contributed(lookedKey.of(u.identity)) {
		p := r.readPayload(payload)
		r.markLooked(u, facts.Text{Value: p.text(), Line: p.number(), Column: p.number()})
	}
	for _, payload := range r.contributed(noteKey.of(u.identity)) {
		p := r.readPayload(payload)
		r.addNote(u, textPlace{p.number(), p.number()}, namedSite{p.word(), p.refs(), facts.Role(p.number())})
	}
}

func (r *resolver) addNote(u *unit, place textPlace, added namedSite) {
	if u == r.job.unit {
		added.refs = r.bothRefs(u.names.sites[place].refs, added.refs)
		put(&u.names.sites, place, added)
		return
	}
	u.readContent()
	p := r.newPayload()
	p.number(place.line)
	p.number(place.column)
	p.word(added.name)
	p.refs(added.refs)
	p.number(int(added.role))
	r.contribute(noteKey.of(u.identity), p.String())
}

// note records that a piece of text names some definitions. The piece starts at an offset in the text.
func (r *resolver) note(u *unit, text facts.Text, offset int, name string, named refs, role facts.Role) {
	if named == 0 {
		return
	}
	place := textPlace{text.Line, text.Column + offset}
	if lastBreak := strings.LastIndexByte(text.Value[:offset], '\n'); text.Column == 0 {
		place.column = -offset // it has no column, and must not be taken for another piece
	} else if lastBreak >= 0 {
		place = textPlace{text.Line + strings.Count(text.Value[:offset], "\n"), offset - lastBreak}
	}
	r.addNote(u, place, namedSite{r.intern(name), named, role})
}

func textOfUse(u *unit, use facts.Use) facts.Text {
	return facts.Text{Value: u.code.Words[use.Word], Line: int(use.Line), Column: use.Column()}
}

// placesOf returns the keywords of a call, or the places that define a member with some value.
func (r *resolver) placesOf(w written) []facts.Use {
	w.unit.readContent()
	places := w.unit.names.places
	if places == nil {
		places = map[facts.ID][]facts.Use{}
		for _, use := range w.unit.code.Uses {
			if e := w.unit.code.Exprs[use.Expr]; e.Op == facts.OpField {
				places[facts.ID(e.A)] = append(places[facts.ID(e.A)], use)
			} else if use.Role() == facts.Defines {
				places[use.Expr] = append(places[use.Expr], use)
			}
		}
		w.unit.names.places = places
	}
	return places[w.id]
}

// noteDefinition records that the name of a class's member is made from that of some definitions.
func (r *resolver) noteDefinition(c *class, name word, named refs) {
	if named == 0 {
		return
	}
	d := c.member(name)[0]
	for _, use := range r.placesOf(written{d.unit, d.Value}) {
		r.note(d.unit, textOfUse(d.unit, use), 0, r.texts[name], named, facts.Reads)
	}
}

func (r *resolver) memberRefs(c *class, name word, how facts.How) refs {
	return r.relabeled(r.declaredRefs(c, name), how)
}

func (r *resolver) ownClassRefs(c *class, how facts.How) refs {
	return r.relabeled(r.ownRef(c.unit, c.Symbol), how)
}

// emitModelUses emits the names that were found in a unit.
func (e *emitter) emitModelUses(u *unit) {
	if e.takeNotes(u); e.hasORM() {
		e.findLabelsIn(u)
		e.findStrayNames(u)
	}
	sites := u.names.sites
	if sites == nil {
		return
	}
	owners := ownersByLine(u)
	for _, place := range slices.SortedFunc(maps.Keys(sites), func(a, b textPlace) int { return cmp.Or(a.line-b.line, a.column-b.column) }) {
		found, owner := sites[place], owners[min(place.line, len(owners)-1)]
		site := Site{Module: int32(u.ID), Owner: owner.Symbol, InBody: owner.Body == 1, Role: found.role, Line: int32(place.line), Column: int32(max(place.column, 0))}
		if found.role != facts.Reflects {
			e.emit(e.group(found.name, found.refs), site)
			continue
		}
		// The framework calls the method that the string names.
		e.emit(e.group(0, found.refs), site)
		if site.Role = facts.NamesInString; found.name != 0 {
			e.emit(e.group(found.name, found.refs), site)
		}
	}
}

// ownersByLine returns the owner of the first use in each line. A line without one has the owner of the line before.
func ownersByLine(u *unit) []facts.Run {
	owners, isSet := make([]facts.Run, u.Facts.Lines+2), make([]bool, u.Facts.Lines+2)
	owners[0].Symbol = facts.NoSymbol
	runs, current := u.code.Runs, owners[0]
	for position, use := range u.code.Uses {
		if len(runs) > 0 && int(runs[0].First) == position {
			current, runs = runs[0], runs[1:]
		}
		if line := int(use.Line); line < len(owners) && (!isSet[line] || current.Body > owners[line].Body) {
			owners[line], isSet[line] = current, true
		}
	}
	for line := 1; line < len(owners); line++ {
		if !isSet[line] {
			owners[line] = owners[line-1]
		}
	}
	return owners
}

// search says how to read the names in an expression.
type search struct {
	form frameworks.NameForm
	rows value
	// holder is the class that has the option, or nil.
	holder *class
}

type searchKey struct {
	written
	search
}

func (s search) as(form frameworks.NameForm) search {
	s.form = form
	return s
}

// findNames notes the names in the strings and calls that an expression is or holds.
func (r *resolver) findNames(w written, s search) {
	key := searchKey{w, s}
	if w.isMissing() || w.id <= facts.NoneValue || r.job.unit.names.seen[key] {
		return
	}
	put(&r.job.unit.names.seen, key, true)
	r.sources(w, func(source written, isShared bool) {
		within := s
		if isShared && s.holder == nil {
			within.rows = r.union(s.rows, open) // other code may give it to another model
		}
		r.findNamesIn(source, within)
	})
}

func (r *resolver) findNamesIn(w written, s search) {
	if text, isText := w.text(); isText {
		r.noteText(w.unit, text, s)
		return
	}
	switch e := w.expr(); e.Op {
	case facts.OpTuple:
		for item := range w.unit.code.Items(facts.ID(e.A)) {
			r.findNames(written{w.unit, item}, s)
		}
	case facts.OpContainer:
		r.findNames(w.operand(e.B), s)
	case facts.OpIterate, facts.OpSlice:
		r.findNames(w.operand(e.A), s)
	case facts.OpDict, facts.OpAddition:
		switch {
		case facts.ID(e.A) == facts.Nothing:
			r.findNames(w.operand(e.B), s)
		case s.form == frameworks.Sections:
			r.findNames(w.operand(e.B), s.as(frameworks.Column))
		case s.form == frameworks.KeysAndItems:
			r.findNames(w.operand(e.B), s)
			fallthrough
		default:
			r.findNames(w.operand(e.A), s)
			r.findNames(w.operand(e.B), s.as(frameworks.Expression))
		}
	case facts.OpOperator, facts.OpInPlace, facts.OpUpdated:
		for _, operand := range []written{w.operand(e.A), w.operand(e.B)} {
			if operand.value(r) != r.literals[facts.Str] { // that would be only a part of a name
				r.findNames(operand, s)
			}
		}
	case facts.OpCall:
		r.findInExpression(w, s)
	}
}

// findInExpression handles a call among the arguments of a query, such as F("price") or Q(price=1).
func (r *resolver) findInExpression(call written, s search) {
	callee := call.operand(call.expr().A)
	if e := callee.expr(); e.Op == facts.OpAttribute && frameworks.KeepsExpression(call.unit.code.Words[e.B]) {
		r.findNames(callee.operand(e.A), s.as(frameworks.Expression))
		return
	}
	for a := range r.each(r.onlyKind(callee.value(r), outsideKind)) {
		name := r.texts[a.outsideName()]
		if naming := frameworks.ExpressionNaming(name); naming != nil {
			if r.markReached(call); naming.IsOuter {
				s.rows = open
			}
			r.findInCall(call, naming, s)
		} else if _, isCopy := collects[name]; isCopy {
			r.findNames(call.arguments().written(0, ""), s)
		}
	}
}

func (w written) arguments() arguments { return arguments{w.unit, facts.ID(w.expr().B)} }

// findInCall notes the names in the arguments and the keywords of a call.
func (r *resolver) findInCall(call written, naming *frameworks.NamingCall, s search) {
	r.findInArguments(call.arguments(), naming, s)
	if !naming.Keywords {
		return
	}
	role, callee := facts.Reads, call.operand(call.expr().A).value(r)
	if naming.Writes {
		role = facts.Writes
	}
	for _, use := range r.placesOf(call) {
		_, isTaken := naming.FormOf(call.unit.code.Words[use.Word], 0)
		r.eachCallee(callee, func(f *function, _ int) {
			isTaken = isTaken || slices.ContainsFunc(f.params(), func(p facts.Param) bool {
				return p.Flags&facts.Variadic == 0 && f.unit.words[p.Word] == call.unit.words[use.Word]
			})
		})
		if !isTaken {
			r.noteLookup(call.unit, textOfUse(call.unit, use), s.rows, role)
		}
	}
}

func (r *resolver) findInArguments(given arguments, naming *frameworks.NamingCall, s search) {
	position := 0
	for keyword, argument := range given.each {
		if keyword == "" || keyword == spreadArgument {
			position++
		}
		form, _ := naming.FormOf(keyword, position)
		if keyword == spreadArgument && naming.Keywords {
			form = frameworks.Lookup // for the keys that ** spreads
		} else if keyword == spreadArgument {
			form = naming.Positional
		}
		r.findNames(argument, s.as(form))
	}
}

// findInOptions notes the names in the variables that a class has or inherits.
func (r *resolver) findInOptions(c *class, options []frameworks.Naming, s search) {
	for _, option := range options {
		r.findNames(r.classVariable(c, option.Name), s.as(option.Form))
	}
}
