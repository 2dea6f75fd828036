package infer

import (
	"slices"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
)

// Each round carries hints through at least one more call. No round starts after
// roundBudget evaluations, so a very large project gets fewer and time stays linear.
const (
	maxRounds   = 4
	roundBudget = 400_000
)

// resolver holds the state of one call of Resolve.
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
	singles []value                   // by atom: the value that holds just that atom
	traits  []traits                  // by value
	pseudos table[pseudo]
	places  table[imports.Place]
	values  sets[atomID]
	refs    sets[uint32]
	known   // values and words that are needed all the time

	classes          []*class
	functions        []*function
	outsideModules   map[string]bool
	calledMethods    map[string]string  // see frameworks.CalledMethods
	aliases          map[string][]store // what is put into sys.modules, by a name that no file has
	setters          []*function
	subclassListings []store // the receivers of __subclasses__

	symbolNames []word // the words that have symbols
	// reflectsBlindly is set if some getattr knows neither its receiver nor its name.
	reflectsBlindly bool
	lastSeenIn      []optional[int32] // by refs: the module in which indirectFinder saw them last

	installed installed
	fakes     fakes
	models    models
	dispatch  dispatch
	routes    routes

	keywords []word // of the call that is being checked

	epoch epoch
	// provisional is set if the result being computed depends on a hint or a cycle, so that a later round may change it.
	provisional        bool
	depth, evaluations int

	// These are the caches of remember, rememberFor and rewrite.
	attributes, specials, operators, instances flatMap[cached]
	operations                                 [len(facts.Operators)]flatMap[cached]
	results                                    [resultKinds][]cached
	rewritten                                  flatMap[optional[value]]
}

// Earlier is what earlier runs left for this one.
type Earlier struct {
	// State holds their Graph.State, one after another.
	State []byte
}

// Resolve resolves the uses of a program, and hands the sites to sink in the order of modules.
// Given an earlier run, it may leave out the modules whose results are still the same.
func Resolve(program *imports.Program, _ *Earlier, sink func(group int, site Site)) *Graph {
	r := newResolver(program)

	// 1. Attributes cannot be looked up until every class knows its bases and subclasses.
	r.findSettings()
	r.buildHierarchy()
	r.findModels()

	// 2. Arguments flow to parameters, and from there into the next calls.
	for round := range maxRounds {
		if r.epoch++; round == 0 {
			r.addSignalHints()
		}
		if !r.propagateHints() || r.evaluations > roundBudget {
			break
		}
	}

	// 3. Values are now final. Resolve the strings that getattr is given, and then every use.
	r.epoch++
	r.markFunctions()
	r.markListed()
	e := newEmitter(r, sink)
	e.reflectAll()
	r.findFakes()
	e.findModelUses()
	e.findDispatches()
	e.findRoutes()
	loaders := newLoaders(r)
	for _, u := range r.units {
		e.emitUnit(u)
		e.emitLoads(u)
		e.emitStringsForLibraries(u)
		e.emitModelUses(u)
		e.emitDispatches(u)
		e.emitRouteUses(u)
		r.listNamed(u)
		loaders.listLoads(u)
	}

	// 4. Possible targets come last, since they depend on which functions and modules any code uses as a value.
	e.finishGroups()

	r.describeSymbols()
	r.listReexports()
	r.resolveDocs()
	e.resolveFiles()
	r.graph.ResolvedFiles, r.graph.ResolvedPages, r.graph.ResolvedRoutes = true, true, true
	return r.graph
}

func newResolver(program *imports.Program) *resolver {
	r := &resolver{
		program: program, graph: new(Graph), installed: installed{Set: openLibraries(program)},
		outsideModules: map[string]bool{}, aliases: map[string][]store{}, values: newSets[atomID](), refs: newSets[uint32](), epoch: hierarchyEpoch,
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
		r.noteAliases(u)
	}
	return r
}

func (r *resolver) symbolCount() Symbol { return r.graph.FirstSymbol[len(r.units)] }
