// Package infer works out what each use of a name in a linked program means.
//
// Every expression has a *value*, the set of things that it may be, and *refs*,
// the set of definitions that it names. A value is *open* if it may also be
// something unknown. A use is *resolved* to its refs. If its receiver is open it
// is also *possible* for every member of that name, and otherwise it is *ruled
// out* for all the rest. So a value may be closed only on proof.
//
// A *hint* is what call sites pass for a parameter. It resolves uses, and leaves the parameter open.
//
// Expressions are evaluated on demand and remembered. Hints and cycles need a
// few *rounds*; only what depends on them is evaluated again. One goroutine does
// all this in the order of modules, so the result depends on the input alone.
package infer

import (
	"slices"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// A round takes hints through at least one more call. A very large project gets fewer,
// so that time stays linear: no round starts once this many expressions have been evaluated.
const (
	maxRounds   = 4
	roundBudget = 400_000
)

// word is a name, numbered across the program.
type word uint32

// unit is a module with what has been worked out about its code.
type unit struct {
	*imports.Module
	code          *facts.Code
	words         []word // by facts.Word
	firstSymbol   Symbol
	sourceSymbols []Symbol // in a stub beside its source: the source's symbol for each of its own

	memo   []meaning
	epochs []epoch

	globals   map[word]facts.ID
	classes   []*class
	functions []function
	hints     []value    // by position in code.Params
	calls     []facts.ID // those whose hints may still change
	// spelled holds what getattr and its kin make of string literals, by position in code.Uses.
	spelled map[uint32]spelling
}

// function is a def or lambda of a unit.
type function struct {
	*facts.FunctionDef
	unit      *unit
	id        functionID
	atom      optional[atomID] // of the function when it is not bound
	borrowers []*class
	stub      *function // its declaration in the stub
}

type resolver struct {
	program *imports.Program
	units   []*unit
	graph   *Graph

	wordIDs    flatMap[optional[word]] // by the hash of the text
	byWord     []*wordInfo
	unusedWord wordInfo
	texts      []string

	atoms   []atom
	atomIDs flatMap[optional[atomID]] // by the hash of the atom
	singles []value                   // by atom
	traits  []traits                  // by value
	pseudos table[pseudo]
	places  table[imports.Place]
	values  sets[atomID]
	refs    sets[uint32]
	known   // values and words that are needed all the time

	classes          []*class
	functions        []*function
	outsideModules   map[string]bool
	subclassListings []store // the receivers of __subclasses__

	symbolNames []word // the words that have symbols
	// reflectsBlindly is set if some getattr knows neither its receiver nor its name.
	reflectsBlindly bool
	lastSeenIn      []optional[int32] // by refs: the module in which indirectFinder saw them last

	keywords []word // of the call that is being checked

	epoch epoch
	// provisional is set while the expression being evaluated depends on a hint or a cycle.
	provisional                                bool
	depth, evaluations                         int
	attributes, specials, operators, instances flatMap[cached]
	results                                    [resultKinds][]cached
	rewritten                                  flatMap[optional[value]]
}

// Resolve resolves every use, and hands the sites to sink in the order of modules.
// After the last it calls grouped, which may read only Groups, Namesakes and IsProperty until Resolve returns.
func Resolve(program *imports.Program, sink func(group int, site Site), grouped func(*Graph)) {
	r := newResolver(program)

	// 1. Attributes cannot be looked up until every class knows its bases and subclasses.
	r.buildHierarchy()

	// 2. Arguments flow to parameters, and from there into the next calls.
	for range maxRounds {
		r.epoch++
		if !r.propagateHints() || r.evaluations > roundBudget {
			break
		}
	}

	// 3. With values settled, strings find their attributes, and then each use its targets.
	r.epoch++
	e := newEmitter(r, sink)
	e.reflectAll()
	for _, u := range r.units {
		e.emitUnit(u)
		r.listNamed(u)
	}

	// 4. What is possible depends on which functions and modules were handed on anywhere.
	e.finishGroups()
	r.markFunctions()

	// 5. The groups are final, so the caller can have them while the rest is described.
	parallel.Both(func() {
		r.describeSymbols()
		r.listReexports()
		r.resolveDocs()
	}, func() { grouped(r.graph) })
}

func newResolver(program *imports.Program) *resolver {
	r := &resolver{
		program: program, graph: new(Graph),
		outsideModules: map[string]bool{}, values: newSets[atomID](), refs: newSets[uint32](), epoch: hierarchyEpoch,
	}
	r.wordIDs.reserve(len(program.Modules) * 32)
	r.intern("")
	r.prepareKnown()
	r.graph.FirstSymbol = make([]Symbol, len(program.Modules)+1)
	for i, m := range program.Modules {
		r.graph.FirstSymbol[i+1] = r.graph.FirstSymbol[i] + Symbol(len(m.Facts.Symbols))
	}
	r.addUnits()
	// Growing a large table costs more than all its lookups, and sizes follow the number of symbols.
	symbols := int(r.symbolCount())
	r.atomIDs.reserve(symbols * 3 / 2)
	r.values.reserve(3 * symbols)
	r.refs.reserve(3 * symbols)
	r.atoms, r.singles, r.traits = slices.Grow(r.atoms, 2*symbols), slices.Grow(r.singles, 2*symbols), slices.Grow(r.traits, 4*symbols)
	r.numberOwnRefs()
	r.graph.Symbols = make([]SymbolInfo, r.symbolCount())
	r.graph.Modules = make([]ModuleInfo, len(r.units))
	for _, u := range r.units {
		if u.StubOf != nil {
			r.pairWithSource(u)
		}
	}
	for _, u := range r.units {
		r.register(u)
		r.noteOutsideModules(u)
	}
	return r
}

func (r *resolver) symbolCount() Symbol { return r.graph.FirstSymbol[len(r.units)] }

func (r *resolver) intern(text string) word {
	for hash := xxh3.HashString(text); ; hash += 2 {
		id := r.wordIDs.at(hash | 1)
		if !id.isSet() {
			*id = some(word(len(r.texts)))
			r.texts, r.byWord = append(r.texts, text), append(r.byWord, &r.unusedWord)
		}
		if r.texts[id.get()] == text {
			return id.get()
		}
	}
}

// wordInfo is what is filed under a name.
type wordInfo struct {
	symbols             []Symbol // by their last name, mangled
	definers            []*class
	protocols           []*class // the definers that are protocols
	unknownBaseDefiners []*class // the definers with a base that could not be worked out
	stores              []store
	fixtures            []*function
	unknownRefs         [anyGlobal + 1]refs
}

// editWord returns the entry of a word for writing. Most words have none of their own.
func (r *resolver) editWord(name word) *wordInfo {
	if r.byWord[name] == &r.unusedWord {
		r.byWord[name] = new(wordInfo)
	}
	return r.byWord[name]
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

// symbol returns the program's symbol for a position in the unit's own.
func (u *unit) symbol(position int32) (Symbol, bool) {
	if position >= 0 && u.sourceSymbols != nil {
		return u.sourceSymbols[position], true
	}
	return u.firstSymbol + Symbol(position), position >= 0
}

// register files a unit's symbols, stores and fixtures under their names.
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
	for i := range u.functions {
		if f := &u.functions[i]; f.Fixture != 0 {
			r.editWord(u.words[f.Fixture]).fixtures = append(r.editWord(u.words[f.Fixture]).fixtures, f)
		}
	}
}

// definition returns a symbol's module and facts.
func (r *resolver) definition(symbol Symbol) (*unit, *facts.Symbol) {
	next, _ := slices.BinarySearch(r.graph.FirstSymbol, symbol+1)
	u := r.units[next-1]
	return u, &u.Facts.Symbols[symbol-u.firstSymbol]
}
