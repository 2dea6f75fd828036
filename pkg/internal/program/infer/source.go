package infer

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// source is an expression that makes a value, with the variable that it is first assigned to. A value only says that an object
// is some library's, so its source is what tells one signal or router from another:
//
//	paid = Signal()
//	shipped = Signal()  # the same expression, and another holder
type source struct {
	unit   *unit
	id     facts.ID
	holder optional[Symbol]
}

func (s source) expr() facts.Expr { return s.unit.code.Exprs[s.id] }

func (s source) isCall() bool { return s.expr().Op == facts.OpCall }

// part returns another expression of the same unit.
func (s source) part(id uint32) source { return source{unit: s.unit, id: facts.ID(id)} }

// callee returns what a call calls. For a decorator without parentheses, that is the decorator itself.
func (s source) callee() source {
	if s.isCall() {
		return s.part(s.expr().A)
	}
	return s
}

// method returns the receiver and the name of an attribute, or of the one that is called. The name is "" for anything else.
func (s source) method() (receiver source, name string) {
	if e := s.callee().expr(); e.Op == facts.OpAttribute {
		return s.part(e.A), s.unit.code.Words[e.B]
	}
	return s.part(uint32(facts.Nothing)), ""
}

// argument returns an argument of a call: facts.Nothing if it is absent, and facts.Anything if * or ** may supply it.
func (s source) argument(wanted frameworks.Argument) source {
	if !s.isCall() {
		return s.part(uint32(facts.Nothing))
	}
	code := s.unit.code
	for id := range code.Items(facts.ID(s.expr().B)) {
		if e := code.Exprs[id]; e.Op == facts.OpKeyword && e.A != 0 && code.Words[e.A] == wanted.Keyword {
			return s.part(e.B)
		}
	}
	return s.part(uint32(code.Argument(facts.ID(s.expr().B), wanted.Position, 0)))
}

// isAbsent reports whether an argument is left out, or is None.
func (s source) isAbsent() bool { return s.id == facts.Nothing || s.id == facts.NoneValue }

func (r *resolver) valueAt(s source) value { return valueOf(r, s.unit, s.id) }

// libraryNames returns the dotted names in other distributions that an expression may mean.
func (r *resolver) libraryNames(s source) []string {
	found := r.evaluate(s.unit, s.id)
	names := r.outsideNames(found.refs)
	for a := range r.each(found.value) {
		if a.kind == outsideKind && !slices.Contains(names, r.texts[a.outsideName()]) {
			names = append(names, r.texts[a.outsideName()])
		}
	}
	return names
}

// means reports whether an expression is a library's function or class with one of some short names, or a subclass of such a class.
func (r *resolver) means(s source, shortNames ...string) bool {
	v := r.valueAt(s)
	return r.has(v, func(a atom) bool {
		return a.kind == outsideKind && hasShortName(r.texts[a.outsideName()], shortNames) || a.kind == classKind && r.extendsAny(r.classes[a.class()], shortNames)
	})
}

// isCallOf reports whether an expression calls what means would accept.
func (r *resolver) isCallOf(s source, shortNames ...string) bool {
	return s.isCall() && r.means(s.callee(), shortNames...)
}

func (r *resolver) extendsAny(c *class, shortNames []string) bool {
	return slices.ContainsFunc(r.resolveBases(c).outside, func(base string) bool { return hasShortName(base, shortNames) })
}

// hasShortName is asked for every call, and so builds no string.
func hasShortName(dotted string, shortNames []string) bool {
	return slices.ContainsFunc(shortNames, func(short string) bool {
		top, last, _ := strings.Cut(short, ".")
		return last == pyname.Last(dotted) && top == firstPart(dotted)
	})
}

// sourcesOf follows an expression back through variables, imports and the project's functions. What cannot be followed is its own source.
func (r *resolver) sourcesOf(s source) []source { return r.trace(s, false) }

// itemsOf returns the sources of a container's items, in the order that they are written.
func (r *resolver) itemsOf(s source) []source { return r.trace(s, true) }

// maxTraced bounds the expressions that one trace looks at.
const maxTraced = 512

type tracer struct {
	*resolver
	found []source
	seen  map[traceStep]bool
}

type traceStep struct {
	source
	isContainer bool
}

func (r *resolver) trace(s source, isContainer bool) []source {
	t := tracer{resolver: r, seen: map[traceStep]bool{}}
	t.follow(s, isContainer)
	return t.found
}

func (t *tracer) follow(s source, isContainer bool) {
	if s.isAbsent() || t.seen[traceStep{s, isContainer}] {
		return
	}
	t.seen[traceStep{s, isContainer}] = true
	next := func(id uint32, isContainer bool) { t.follow(source{s.unit, facts.ID(id), s.holder}, isContainer) }
	switch e := s.expr(); {
	case len(t.seen) > maxTraced:
		t.found = append(t.found, s.part(uint32(facts.Anything)))
	case e.Op == facts.OpPhi, e.Op == facts.OpEither, isContainer && (e.Op == facts.OpOperator || e.Op == facts.OpInPlace || e.Op == facts.OpUpdated):
		next(e.A, isContainer)
		next(e.B, isContainer)
	case e.Op == facts.OpForward, e.Op == facts.OpNarrow:
		next(e.A, isContainer)
	case e.Op == facts.OpVariable:
		if symbol, ok := s.unit.symbol(int32(e.A)); ok {
			s.holder = some(symbol)
		}
		next(e.B, isContainer)
	case e.Op == facts.OpDeclared, isContainer && e.Op == facts.OpConcat:
		next(e.B, isContainer)
	case e.Op == facts.OpIterate && !isContainer:
		next(e.A, true)
	case isContainer && e.Op == facts.OpTuple:
		for item := range s.unit.code.Items(facts.ID(e.A)) {
			next(uint32(item), false)
		}
	case isContainer && (e.Op == facts.OpContainer || e.Op == facts.OpAddition):
		next(e.B, false)
	case e.Op == facts.OpAddition:
	case !t.followDefinitions(s, isContainer):
		t.found = append(t.found, s)
	}
}

// followDefinitions goes on in the variables that an expression names, or in the functions that give its value.
func (t *tracer) followDefinitions(s source, isContainer bool) (isFollowed bool) {
	result := func(f *function) {
		t.follow(source{f.unit, f.returns(), s.holder}, isContainer)
		if isFollowed = true; f.Flags&facts.Returned != 0 {
			t.found = append(t.found, s)
		}
	}
	switch e := s.expr(); {
	case e.Op == facts.OpCall:
		for a := range t.each(t.onlyKind(t.valueAt(s.callee()), functionKind)) {
			result(t.functions[a.function()])
		}
	case e.Op == facts.OpParam:
		if fixture := t.requestedFixture(&s.unit.functions[e.A], s.unit.code.Params[e.B]); fixture != nil {
			result(fixture)
			t.follow(source{fixture.unit, fixture.yields(), s.holder}, isContainer)
		}
	case e.Op.IsName():
		for symbol := range t.eachRef(t.variablesOnly(t.symbolsOnly(t.evaluate(s.unit, s.id).refs))) {
			for _, bound := range t.bindingsOf(symbol) {
				t.follow(bound, isContainer)
				isFollowed = true
			}
		}
	}
	return isFollowed
}

// bindingsOf returns what is assigned to a global or to a member of a class.
func (r *resolver) bindingsOf(variable Symbol) (all []source) {
	u, defined := r.definition(variable)
	name := r.intern(facts.MangledName(defined.QualifiedName))
	holder := pyname.Parent(defined.QualifiedName)
	if holder == "" {
		return []source{{u, u.global(name), some(variable)}}
	}
	for _, c := range r.definersOf(name) {
		if c.unit == u && c.Symbol != facts.NoSymbol && u.Facts.Symbols[c.Symbol].QualifiedName == holder {
			for _, d := range c.member(name) {
				all = append(all, source{d.unit, d.Value, some(variable)})
			}
		}
	}
	return all
}

// placedText is a string literal with its unit.
type placedText struct {
	facts.Text
	unit *unit
}

// site returns the site of the literal's start.
func (t placedText) site(role facts.Role) Site {
	site := t.unit.siteAt(t.Line, role)
	site.Column = int32(t.Column)
	return site
}

// textsOf returns the literals among some sources, and whether there is nothing else.
func textsOf(sources []source) (texts []placedText, isAll bool) {
	for _, s := range sources {
		if text, ok := s.unit.writtenText(s.id); ok {
			texts = append(texts, placedText{text, s.unit})
		}
	}
	return texts, len(texts) == len(sources)
}

// keysOf returns the sources of the keys of the dictionaries that an expression may be.
func (r *resolver) keysOf(s source) (keys []source) {
	for _, mapping := range r.sourcesOf(s) {
		if mapping.expr().Op == facts.OpDict {
			keys = append(keys, r.sourcesOf(mapping.part(mapping.expr().A))...)
		}
	}
	return keys
}
