package infer

import (
	"sync"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// resolver holds the state of one worker in a call of Resolve.
type resolver struct {
	tracker
	solver

	program *imports.Program
	units   []*unit
	graph   *Graph

	wordIDs    flatMap[optional[word]] // by the hash of the text
	byWord     []*wordInfo
	unusedWord wordInfo
	spareWords []wordInfo // allocated together
	texts      []string
	wordHashes []uint64

	atoms            []atom
	atomHashes       []uint64                  // their identities
	atomFingerprints []uint64                  // the cache of atomFingerprint
	atomIDs          flatMap[optional[atomID]] // by the hash of the atom
	singles          []value                   // by atom: the value that holds just that atom
	traits           []traits                  // by value
	ordered          []atomID                  // like values.arena, but with each value's atoms in the order of their identities
	pseudos          table[pseudo]
	places           table[imports.Place]
	values           sets[atomID]
	refs             sets[uint32]
	known            // values and words that are needed all the time

	classes         []*class
	functions       []*function
	unitsByIdentity map[uint64]*unit
	byLastName      map[string][]*unit // the cache of unitsNamed
	outsideModules  map[string]bool
	calledMethods   map[string]string  // see frameworks.CalledMethods
	aliases         map[string][]store // what is put into sys.modules, by a name that no file has
	crowded         []word             // the names that have more than maxStores assignments
	loaders         []Symbol           // see findLoaders
	declaredInDocs  map[string]bool    // the last part of each name that a directive defines

	symbolNames  []word // the words that have symbols
	symbolWords  []word // by symbol: its last name
	symbolFlags  []symbolFlags
	symbolHashes []uint64          // the cache of symbolIdentity
	lastSeenIn   []optional[int32] // by refs: the module in which indirectFinder saw them last
	stars        starCaches

	installed installed
	fakes     trackedMap[annotatedType, *arrivals] // the cache of fakesOf
	fakeRefs  trackedMap[typeMember, refs]         // the cache of membersOfFakes
	models    models
	dispatch  dispatch
	routes    routes
	templates templates

	keywords []word // of the call that is being checked

	jobs      []*job
	project   projectJobs
	tables    offers
	setupHash uint64
	earlier   *storedState // nil if all jobs run
	removed   []*storedJob // those whose modules are gone
	job       *job         // the one that is running
	stage     stage
	// turn counts the stages that jobs have run. A cache that records no reads holds for one turn.
	turn         uint32
	table        contributions
	hints        hints
	refsPayloads []optional[payloadID] // by refs

	// These are the caches of remember, rememberFor and rewrite.
	attributes, specials, operators, instances flatMap[sharedID]
	operations                                 [len(facts.Operators)]flatMap[sharedID]
	results                                    [resultKinds][]sharedID
	rewritten                                  flatMap[optional[value]]
}

// Earlier is what earlier runs left for this one.
type Earlier struct {
	// State holds their Graph.State, one after another.
	State []byte
	// IsTrial is set if nothing will build on this run, so that it need not make a state.
	IsTrial bool
}

// Resolve resolves the uses of a program, and hands the sites to sink in the order of modules.
// Given an earlier run, it may leave out the modules whose results are still the same.
func Resolve(program *imports.Program, earlier *Earlier, sink func(group int, site Site)) *Graph {
	t := newTeam(program, earlier == nil)
	t.workers[0].startFrom(earlier)
	t.runJobs()
	return t.finish(sink, earlier == nil || !earlier.IsTrial)
}

// setUp makes the tables that every job needs. It sees no hints, and runs in full every time.
func setUp(program *imports.Program) *emitter {
	r := &resolver{
		program: program, graph: new(Graph), outsideModules: map[string]bool{}, aliases: map[string][]store{},
		values: newSets[atomID](), refs: newSets[uint32](),
		tracker: tracker{ends: []uint32{0}}, solver: solver{epoch: hierarchyEpoch, cycleStart: noCycle, loopStart: noCycle},
	}
	var router sync.WaitGroup
	router.Go(r.findRoutes)
	r.openLibraries()
	r.registerAll()

	// Attributes cannot be looked up until every class knows its bases and subclasses.
	r.findSettings()
	r.buildHierarchy()
	r.findModels()
	r.findFieldKeywords()

	r.calledMethods = frameworks.CalledMethods(r.isOutsideModule)
	r.dispatch.hasTasks = r.importsTasks()
	r.findOverriders()
	r.findLoaders()
	r.findTemplates()
	r.findDeclaredInDocs()
	r.shapeClasses()
	r.digestModules()
	router.Wait()

	e := &emitter{resolver: r}
	e.listJobs()
	return e
}

func (r *resolver) registerAll() {
	modules := r.program.Modules
	r.wordIDs.reserve(len(modules) * 32)
	r.intern("")
	r.prepareKnown()
	r.graph.FirstSymbol = make([]Symbol, len(modules)+1)
	for i, m := range modules {
		r.graph.FirstSymbol[i+1] = r.graph.FirstSymbol[i] + Symbol(len(m.Facts.Symbols))
	}
	symbols := int(r.graph.FirstSymbol[len(modules)])
	r.symbolWords, r.symbolFlags, r.symbolHashes = make([]word, symbols), make([]symbolFlags, symbols), make([]uint64, symbols)
	r.addUnits()
	r.refs.reserve(symbols)
	r.numberOwnRefs()
	r.graph.Symbols, r.graph.Modules = make([]SymbolInfo, symbols), make([]ModuleInfo, len(r.units))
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
}

func (r *resolver) symbolCount() Symbol { return r.graph.FirstSymbol[len(r.units)] }
