package infer

import (
	"cmp"
	"slices"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// unit is a module together with what has been worked out about its code.
type unit struct {
	*imports.Module
	r             *resolver
	code          *facts.Code
	words         []word // by facts.Word
	firstSymbol   Symbol
	sourceSymbols []Symbol // in a stub: the symbol in the .py file for each of the stub's own
	memo          []cached // the result of each expression, by facts.ID

	globals map[word]facts.ID
	// writtenClasses holds the file's class statements. classes is the same, except that a stub has its source's classes.
	classes, writtenClasses []*class
	functions               []function
	stars                   []int        // the positions of its star imports
	calls                   []facts.ID   // those with arguments; passHints lists them
	callsOnClasses          []facts.ID   // see findCallsOnClasses
	callReads               []dependency // what passing on the hints of each call has read
	standIns                []store      // what is put in its place in sys.modules

	hasPossibleImports, isImported, isStarImported bool
	offersToTests                                  tracked[bool] // the cache of mattersToPytest

	// identity is a hash of its path. See traitsOf and digestModules for the others.
	identity, traits, digest uint64
	// These find things by their identities.
	classPositions, functionPositions map[uint64]int
	symbolsByIdentity                 map[uint64]Symbol
	syntaxHashes                      flatMap[uint64]
	hashing                           *hasher

	jobs [hintRounds + 1]*job
	findings
}

// findings holds what the stages of a module's job leave for the later ones.
type findings struct {
	// spelled holds what the string literals that reach a reflection name, by position in code.Uses.
	spelled       map[uint32]spelling
	reflections   map[int]*reflection // by position in code.Uses
	names         modelNames
	dispatches    []dispatchSite
	namings       []routeNaming
	actionOptions map[int]bool // the strings that are arguments of @action, by position in code.Uses
	// computesEndpoint is set if url_for is given a name that is not written here.
	computesEndpoint bool
	// sites waits here, since sites must reach the sink in the order of modules. In moduleUses, the group is the module that is used.
	sites, moduleUses []groupedSite
}

type groupedSite struct {
	Site
	group int32
}

// partner returns a source's stub or a stub's source, or nil.
func (u *unit) partner() *unit {
	if m := cmp.Or(u.Stub, u.StubOf); m != nil {
		return u.r.units[m.ID]
	}
	return nil
}

// ownClasses yields the classes of a module, less those of a stub that its source has too.
func (u *unit) ownClasses(yield func(*class) bool) {
	for _, c := range u.writtenClasses {
		if !c.replaced && !yield(c) {
			return
		}
	}
}

func (u *unit) eachFunction(yield func(*function) bool) {
	for i := range u.functions {
		if !yield(&u.functions[i]) {
			return
		}
	}
}

// result returns the cached result of an expression.
func (u *unit) result(id facts.ID) *cached {
	if u.memo == nil {
		u.memo = make([]cached, len(u.code.Exprs))
	}
	return &u.memo[id]
}

func (u *unit) globalTable() map[word]facts.ID {
	if u.globals == nil {
		u.globals = make(map[word]facts.ID, len(u.code.Globals))
		for _, global := range u.code.Globals {
			u.globals[u.words[global.Word]] = global.Value
		}
	}
	return u.globals
}

// mentions reports whether a module has a name anywhere in its code.
func (u *unit) mentions(name string) bool { return slices.Contains(u.code.Words, name) }

// function is a def or lambda of a unit.
type function struct {
	*facts.FunctionDef
	unit           *unit
	id             functionID
	atom           optional[atomID]       // of the function when it is not bound
	borrowers      []*class               // unrelated classes that use it as a method; see findBorrowed
	stub           *function              // its declaration in the stub
	passesNamesTo  tracked[[]*reflection] // the cache of reflectionsThrough
	result         cached                 // of computeReturned
	isInCycle      bool                   // its result is part of a cycle
	summary        dependency             // what a reader of its result depends on, or 0
	hash, deepHash uint64                 // the caches of identity and fingerprint
}

// takesSelf reports whether a function is a method whose first parameter is an instance.
func (f *function) takesSelf() bool {
	return f.Class >= 0 && f.Flags&(facts.Static|facts.ClassMethod) == 0
}

func (r *resolver) addUnits() {
	r.units = make([]*unit, len(r.program.Modules))
	for i, m := range r.program.Modules {
		r.units[i] = &unit{Module: m, r: r, code: &m.Facts.Code, firstSymbol: r.graph.FirstSymbol[i]}
	}
	r.internModules()
	parallel.Each(len(r.units), func(i int) { r.units[i].prepare() })
	r.unitsByIdentity = make(map[uint64]*unit, len(r.units))
	for _, u := range r.units {
		r.unitsByIdentity[u.identity] = u
		for _, starred := range r.starImports(u) {
			starred.isStarImported = true
		}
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
	u.identity, u.traits, u.functions = hashText(u.Path), traitsOf(u.Module), make([]function, len(code.Functions))
	u.hasPossibleImports = slices.ContainsFunc(u.Edges, func(edge imports.Edge) bool { return edge.Possible != nil })
	for i := range u.Facts.Imports {
		if u.Facts.Imports[i].Name == "*" {
			u.stars = append(u.stars, i)
		}
	}
	for i := range code.Functions {
		u.functions[i] = function{FunctionDef: &code.Functions[i], unit: u}
	}
	for i := range code.Classes {
		u.classes = append(u.classes, newClass(u, &code.Classes[i]))
	}
	u.writtenClasses = slices.Clone(u.classes)
	u.identifyClasses()
	u.flagSymbols()
	u.findCallsOnClasses()
}

// flagSymbols sets the flags that follow from the list of symbols alone.
func (u *unit) flagSymbols() {
	var seen flatMap[bool]
	seen.reserve(len(u.Facts.Symbols))
	for i := range u.Facts.Symbols {
		symbol, flags := &u.Facts.Symbols[i], &u.r.symbolFlags[u.firstSymbol+Symbol(i)]
		isSeen := seen.at(hashText(symbol.QualifiedName) | 1)
		if *isSeen {
			*flags |= repeatedSymbol
		}
		switch *isSeen = true; symbol.Type {
		case facts.Variable:
			*flags |= variableSymbol
		case facts.Function:
			*flags |= functionSymbol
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
	for i := range u.Facts.Symbols {
		id, _ := u.symbol(int32(i))
		if id != u.firstSymbol+Symbol(i) || r.symbolFlags[id]&repeatedSymbol != 0 {
			continue
		}
		name := r.symbolWords[id]
		known := r.editWord(name)
		if known.symbols = append(known.symbols, id); len(known.symbols) == 1 {
			r.symbolNames = append(r.symbolNames, name)
		}
	}
	u.eachStore(func(name word, s store) {
		info := r.editWord(name)
		if info.stores = append(info.stores, s); len(info.stores) == maxStores+1 {
			r.crowded = append(r.crowded, name)
		}
	})
	for _, found := range u.code.Updates {
		info := r.editWord(u.words[found.Word])
		info.updates = append(info.updates, update{u, facts.Operator(found.Operator), found.Operand})
	}
	for f := range u.eachFunction {
		if f.Fixture != 0 {
			r.editWord(u.words[f.Fixture]).fixtures = append(r.editWord(u.words[f.Fixture]).fixtures, f)
		}
		if symbol, ok := u.symbol(f.Symbol); ok && f.Flags&(facts.Property|facts.Accessor) != 0 {
			r.symbolFlags[symbol] |= propertySymbol
		}
		if symbol, ok := u.symbol(f.Symbol); ok && f.Decorator != 0 && u.sourceSymbols == nil {
			r.symbolFlags[symbol] |= takenByDecorator
		}
	}
}

// definition returns a symbol's module and facts.
func (r *resolver) definition(symbol Symbol) (*unit, *facts.Symbol) {
	next, _ := slices.BinarySearch(r.graph.FirstSymbol, symbol+1)
	u := r.units[next-1]
	return u, &u.Facts.Symbols[symbol-u.firstSymbol]
}

func (u *unit) eachStore(visit func(name word, s store)) {
	for _, s := range u.code.Stores {
		visit(u.words[s.Word], store{u, s.Receiver, s.Value})
	}
	u.eachViewOption(visit)
}

type symbolFlags uint8

const (
	propertySymbol symbolFlags = 1 << iota
	takenByDecorator
	variableSymbol
	functionSymbol // outside a class
	repeatedSymbol // an earlier one has the same qualified name
)

func (r *resolver) isProperty(symbol Symbol) bool { return r.symbolFlags[symbol]&propertySymbol != 0 }
