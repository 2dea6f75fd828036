package infer

import "codemap/pkg/internal/python/facts"

// written is an expression of some module. The zero value stands for one that is missing.
type written struct {
	unit *unit
	id   facts.ID
}

func (w written) isMissing() bool { return w.unit == nil || w.id == facts.Nothing }

func (w written) expr() facts.Expr {
	if w.unit == nil {
		return facts.Expr{}
	}
	return w.unit.code.Exprs[w.id]
}

func (w written) operand(id uint32) written { return written{w.unit, facts.ID(id)} }

func (w written) value(r *resolver) value {
	if w.unit == nil {
		return empty
	}
	return valueOf(r, w.unit, w.id)
}

func (w written) text() (facts.Text, bool) {
	if w.unit == nil {
		return facts.Text{}, false
	}
	return w.unit.writtenText(w.id)
}

// written returns the argument at a position (negative: none) or under a keyword. It is missing if only * or ** may supply it.
func (given arguments) written(position int, keyword string) written {
	for name, argument := range given.each {
		if name == keyword && name != "" || name == "" && position == 0 {
			return argument
		}
		if name == "" || name == spreadArgument {
			position--
		}
	}
	return written{}
}

// spreadArgument takes the place of a keyword for what * or ** spreads.
const spreadArgument = "*"

// each yields the arguments with their keywords, which are "" for the positional ones.
func (given arguments) each(yield func(string, written) bool) {
	if given.unit == nil {
		return
	}
	for id := range given.unit.code.Items(given.list) {
		name, e := "", given.unit.code.Exprs[id]
		if e.Op == facts.OpKeyword {
			if name, id = given.unit.code.Words[e.A], facts.ID(e.B); name == "" {
				name = spreadArgument
			}
		}
		if !yield(name, written{given.unit, id}) {
			return
		}
	}
}

// sourceBudget bounds the expressions that one call of sources looks at.
const sourceBudget = 400

// sources follows an expression back through variables, branches, imports and the results of the project's functions.
// It visits each expression at which that ends. isShared is set for one that other code can get at too.
func (r *resolver) sources(w written, visit func(source written, isShared bool)) {
	seen := map[written]bool{}
	var follow func(w written, isShared bool)
	follow = func(w written, isShared bool) {
		if w.isMissing() || seen[w] {
			return
		}
		if seen[w] = true; len(seen) > sourceBudget {
			visit(written{w.unit, facts.Anything}, isShared)
			return
		}
		switch e := w.expr(); e.Op {
		case facts.OpPhi, facts.OpEither:
			follow(w.operand(e.A), isShared)
			follow(w.operand(e.B), isShared)
		case facts.OpForward, facts.OpNarrow:
			follow(w.operand(e.A), isShared)
		case facts.OpVariable, facts.OpDeclared:
			follow(w.operand(e.B), isShared)
		default:
			earlier := r.definitionsBehind(w)
			for _, each := range earlier {
				follow(each, true)
			}
			if earlier == nil {
				visit(w, isShared)
			}
		}
	}
	follow(w, false)
}

// definitionsBehind returns what is assigned to the global or class variable that an expression reads, or what the function that it calls returns.
func (r *resolver) definitionsBehind(w written) (found []written) {
	switch e := w.expr(); e.Op {
	case facts.OpGlobal, facts.OpOuter, facts.OpImport, facts.OpAttribute, facts.OpReflect:
		named := r.evaluate(w.unit, w.id)
		if name := w.operand(e.B); e.Op == facts.OpReflect && name.expr().Op == facts.OpString {
			named = r.attribute(w.operand(e.A).value(r), w.unit.words[name.expr().A])
		}
		for target := range r.eachRef(r.symbolsOnly(named.refs)) {
			u, symbol := r.definition(target)
			name := r.intern(facts.MangledName(symbol.QualifiedName))
			if symbol.Type != facts.Variable {
				return nil
			}
			if r.isOpen(named.value) || r.storesTo(name) != nil {
				found = append(found, written{u, facts.Anything})
			}
			if r.texts[name] == symbol.QualifiedName {
				found = append(found, written{u, u.global(name)})
				continue
			}
			for _, c := range r.definersOf(name) {
				if c.unit == u && r.declaredRefs(c, name) == r.refTo(target) {
					for _, d := range c.member(name) {
						found = append(found, written{d.unit, d.Value})
					}
				}
			}
		}
	case facts.OpCall:
		for a := range r.each(valueOf(r, w.unit, e.A)) {
			if a.kind != functionKind {
				return nil
			}
			f := r.functions[a.function()]
			if found = append(found, written{f.unit, f.returns()}); f.Flags&facts.Returned != 0 {
				found = append(found, written{f.unit, facts.Anything})
			}
		}
	}
	return found
}

// onlyText returns the string that an expression surely is, or "".
func (r *resolver) onlyText(w written) (value string) {
	count := 0
	r.sources(w, func(source written, _ bool) {
		text, _ := source.text()
		value, count = text.Value, count+1
	})
	if count != 1 {
		return ""
	}
	return value
}
