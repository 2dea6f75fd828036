package infer

import (
	"slices"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// unit is a module together with what has been worked out about its code.
type unit struct {
	*imports.Module
	code          *facts.Code
	words         []word // by facts.Word
	firstSymbol   Symbol
	sourceSymbols []Symbol // in a stub: the symbol in the .py file for each of the stub's own

	// memo and epochs cache the result of each expression, by facts.ID.
	memo   []meaning
	epochs []epoch

	globals            map[word]facts.ID
	classes            []*class
	functions          []function
	hints              []value    // by position in code.Params
	calls              []facts.ID // the calls whose arguments may still change in a later round
	standIns           []store    // what is put in its place in sys.modules
	hasPossibleImports bool
	// spelled holds what the string literals that reach a reflection name, by position in code.Uses.
	spelled map[uint32]spelling
}

// function is a def or lambda of a unit.
type function struct {
	*facts.FunctionDef
	unit      *unit
	id        functionID
	atom      optional[atomID] // of the function when it is not bound
	borrowers []*class         // unrelated classes that use it as a method; see findBorrowed
	stub      *function        // its declaration in the stub
}

// takesSelf reports whether a function is a method whose first parameter is an instance.
func (f *function) takesSelf() bool {
	return f.Class >= 0 && f.Flags&(facts.Static|facts.ClassMethod) == 0
}

func (r *resolver) addUnits() {
	r.units = make([]*unit, len(r.program.Modules))
	for i, m := range r.program.Modules {
		code := &m.Facts.Code
		u := &unit{Module: m, code: code, firstSymbol: r.graph.FirstSymbol[i], words: make([]word, len(code.Words))}
		for local, text := range code.Words {
			u.words[local] = r.intern(text)
		}
		r.units[i] = u
	}
	parallel.Each(len(r.units), func(i int) { r.units[i].prepare() })
	for _, u := range r.units {
		for i := range u.functions {
			u.functions[i].id, r.functions = functionID(len(r.functions)), append(r.functions, &u.functions[i])
		}
		for _, c := range u.classes {
			c.id, r.classes = classID(len(r.classes)), append(r.classes, c)
		}
	}
}

func (u *unit) prepare() {
	code := u.code
	u.memo, u.epochs, u.hints = make([]meaning, len(code.Exprs)), make([]epoch, len(code.Exprs)), make([]value, len(code.Params))
	u.globals, u.functions = make(map[word]facts.ID, len(code.Globals)), make([]function, len(code.Functions))
	u.hasPossibleImports = slices.ContainsFunc(u.Edges, func(edge imports.Edge) bool { return edge.Possible != nil })
	for _, global := range code.Globals {
		u.globals[u.words[global.Word]] = global.Value
	}
	for i := range code.Functions {
		u.functions[i] = function{FunctionDef: &code.Functions[i], unit: u}
	}
	for i := range code.Classes {
		u.classes = append(u.classes, newClass(u, &code.Classes[i]))
	}
	for id, e := range code.Exprs {
		if e.Op == facts.OpCall && e.B != uint32(facts.Nothing) {
			u.calls = append(u.calls, facts.ID(id))
		}
	}
}

// symbol turns a position among the unit's symbols into the program's number for it. It reports false for facts.NoSymbol.
func (u *unit) symbol(position int32) (Symbol, bool) {
	if position >= 0 && u.sourceSymbols != nil {
		return u.sourceSymbols[position], true
	}
	return u.firstSymbol + Symbol(position), position >= 0
}

// register lists a unit's symbols, attribute stores and fixtures under their names.
func (r *resolver) register(u *unit) {
	for i, symbol := range u.Facts.Symbols {
		id, _ := u.symbol(int32(i))
		name := r.intern(facts.MangledName(symbol.QualifiedName))
		known := r.editWord(name)
		isRepeat := false
		for j := len(known.symbols) - 1; j >= 0 && known.symbols[j] >= u.firstSymbol && !isRepeat; j-- {
			isRepeat = u.Facts.Symbols[known.symbols[j]-u.firstSymbol].QualifiedName == symbol.QualifiedName
		}
		if id != u.firstSymbol+Symbol(i) || isRepeat {
			continue
		}
		if known.symbols = append(known.symbols, id); len(known.symbols) == 1 {
			r.symbolNames = append(r.symbolNames, name)
		}
	}
	for _, s := range u.code.Stores {
		r.editWord(u.words[s.Word]).stores = append(r.editWord(u.words[s.Word]).stores, store{u, s.Receiver, s.Value})
	}
	r.noteViewOptions(u)
	for _, found := range u.code.Updates {
		info := r.editWord(u.words[found.Word])
		info.updates = append(info.updates, update{u, facts.Operator(found.Operator), found.Operand})
	}
	for i := range u.functions {
		if f := &u.functions[i]; f.Fixture != 0 {
			r.editWord(u.words[f.Fixture]).fixtures = append(r.editWord(u.words[f.Fixture]).fixtures, f)
		} else if f.Flags&facts.Accessor != 0 && f.Class >= 0 && len(f.params()) == 2 {
			r.setters = append(r.setters, f)
		}
	}
}

// definition returns a symbol's module and facts.
func (r *resolver) definition(symbol Symbol) (*unit, *facts.Symbol) {
	next, _ := slices.BinarySearch(r.graph.FirstSymbol, symbol+1)
	u := r.units[next-1]
	return u, &u.Facts.Symbols[symbol-u.firstSymbol]
}
