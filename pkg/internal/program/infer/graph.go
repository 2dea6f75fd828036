package infer

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
)

// Symbol numbers the symbols of all modules in order. If a module defines a qualified name twice, both use the first one's number.
type Symbol int32

// Graph is the result of Resolve: the targets of every group of sites, and what is known of each symbol and module.
type Graph struct {
	// Resolved says, by module, whose uses the graph holds. It is nil if it holds those of all.
	// What any other module adds to the index is as it was, but for the numbers of modules, symbols and files.
	Resolved []bool
	// These say whether the graph holds the uses in configuration, templates and Cython, those in pages of documentation, and the routes.
	ResolvedFiles, ResolvedPages, ResolvedRoutes bool
	// State is for the next run. It follows Earlier.State if ExtendsState is set, and otherwise replaces that.
	State        []byte
	ExtendsState bool
	// WhyAll says why all modules were resolved although there was an earlier run.
	WhyAll string

	// FirstSymbol has the number of each module's first symbol, and then the total.
	FirstSymbol []Symbol
	Groups      []Group
	// Namesakes has the lists of targets that groups share, each sorted. The first is empty.
	Namesakes      [][]Target
	Symbols        []SymbolInfo
	Modules        []ModuleInfo
	FileNames      []index.FileName
	BrokenDocLinks []index.BrokenDocLink
	Routes         []index.Route
	RouteGaps      []index.RouteGap
}

// Group is the sites that spell one name and have the same targets.
type Group struct {
	Name      string   // as written; "" for syntax
	Targets   []Target // these take precedence over the same symbol among the namesakes
	Namesakes int      // a position in Graph.Namesakes
	Outside   []string // dotted names in other distributions
	// Unknown is set for calls of a value that could be any function.
	Unknown bool
	// MayLoad is set if a target may lie in a module that nothing imports by name.
	MayLoad bool
	// HasKnownReceiver is set if the receiver has known types, and only a hint, a test's mock or a bound leaves room for the namesakes.
	HasKnownReceiver bool
}

// Target is a symbol and the way that a group reaches it.
type Target struct {
	Symbol Symbol
	How    facts.How
}

// Site is one place where a name is used, or where syntax calls a special method.
type Site struct {
	Module int32
	// Owner is the position in the module of the symbol whose code it is, or facts.NoSymbol.
	Owner int32
	// InBody is set inside a function, rather than in code that runs on import.
	InBody       bool
	Role         facts.Role
	Line, Column int32
}

// Use returns the site as the index holds it.
func (s Site) Use() index.Use {
	return index.Use{Owner: index.SymbolID{Module: int(s.Module), Position: int(s.Owner)}, InBody: s.InBody, Line: int(s.Line), Column: int(s.Column), Role: s.Role}
}

// SymbolInfo gives a symbol's place in the class hierarchy, and the ways in which code may reach it without naming it.
type SymbolInfo struct {
	// Parents holds a class's bases, or the members that a member overrides.
	Parents []Symbol
	MRO     []Symbol // all of a class's bases, in the order that Python searches them
	// Outside names the bases of other distributions: a class's own, or those whose member it may override.
	Outside      []string
	UnknownBase  bool
	OutsideUse   index.OutsideUse
	HasReadBases bool
	IsProperty   bool
	// These are as in index.SymbolUsage.
	SubclassesListed, HasCreationHook bool
	CalledBy                          string
	// Decorator is the line of a decorator that takes it as a value, or 0.
	Decorator int
}

// ModuleInfo holds a module's re-exports and indirect dependencies, and its records for the index.
type ModuleInfo struct {
	Reexports map[string][]Definition
	Indirect  []Indirect

	Uses      index.UseList // of the module itself, by a name or in a string
	Exported  []index.SymbolID
	FileUses  []index.FileUse
	Spawns    []index.Spawn
	Patches   []index.Patch
	DocLinks  []index.DocLink
	Danglings []index.Dangling
}

// Definition is a symbol, or a module if Symbol is facts.NoSymbol.
type Definition struct {
	Module int
	Symbol int32 // position in the module
}

// Indirect says that a module gets a name of Origin by way of another module.
type Indirect struct {
	Origin, Via int
	Name        string
	Line        int
}
