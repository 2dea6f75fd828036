package lower

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

// Input is a parsed file and what has been extracted from it.
type Input struct {
	Tree    *syntax.Tree
	Lines   *source.Lines
	Symbols []facts.Symbol
	// ImportOffsets has, for each of the file's imports, where its name starts.
	ImportOffsets []uint32
	// TypeOnly has the offsets of the defs that only type checkers see.
	TypeOnly []uint32
}

// Lowerer handles one file at a time and reuses its memory. The zero value is ready to use.
type Lowerer struct {
	// DottedStrings holds the last file's strings that could be dotted names.
	DottedStrings []string
	// Patches holds the last file's patches. A Computed one has no Path yet: ComputedTargets has the expression for it, in the same order.
	Patches         []facts.Patch
	ComputedTargets []*syntax.Node

	*syntax.Tree
	lines                   *source.Lines
	importOffsets, typeOnly []uint32
	code                    facts.Code

	counts    []uint32         // by word: how often the file writes it
	words     []wordSlot       // a hash table
	symbols   map[string]int32 // by qualified name
	slots     []facts.ID       // a hash table of the interned expressions
	visible   []*variable      // by word: the innermost variable of that name
	variables []variable       // allocated in blocks, and reused for the next file
	scopes    []scope          // likewise
	undoLog   []change         // the old values of variables, for branch
	stack     []facts.ID       // the items of the lists that are being built

	scope        *scope
	owner        facts.Run
	ownCalls     int    // how many calls of the module's own functions its top-level code has made so far
	patchAlias   string // the name under which patch is imported
	modulesAlias string // the same for sys.modules
	hasWalrus    bool
	inExports    bool         // in a statement that changes __all__
	choices      *syntax.Node // the container that is written out on the right of the last "in"
	inAnnotation bool
	// formatted is the receiver of the latest call of format, and consumed the latest generator expression that a call uses up.
	formatted, consumed *syntax.Node
	lastDictionary      writtenDictionary
	// quoted has a parser for each depth of annotations in strings. quoteOffset is where the current one starts in the file.
	quoted      []*syntax.Parser
	quoteDepth  int
	quoteOffset uint32
}

// Lower returns the code of a file. It is valid until the next call.
func (l *Lowerer) Lower(in Input) facts.Code {
	l.reset(in)
	module := l.enter(moduleScope, "")
	l.declareBlock(l.Root)
	l.block(l.Root, syntax.Body)
	for _, v := range module.variables {
		if value := l.phi(v.current, v.boundElsewhere); value != facts.Nothing {
			l.code.Globals = append(l.code.Globals, facts.Member{Word: v.word, Value: value})
		}
	}
	return l.code
}

// Count returns how often the file that was lowered last writes a name.
func (l *Lowerer) Count(name string) int {
	if word := l.wordSlotOf(name).word; word != 0 {
		return int(l.counts[word])
	}
	return 0
}

func (l *Lowerer) reset(in Input) {
	l.Tree, l.lines, l.importOffsets, l.typeOnly = in.Tree, in.Lines, in.ImportOffsets, in.TypeOnly
	c := &l.code
	l.counts = append(l.counts[:0], 0)
	*c = facts.Code{
		Words: append(c.Words[:0], ""),
		Exprs: append(c.Exprs[:0], facts.Expr{Op: facts.OpNothing}, facts.Expr{Op: facts.OpAnything}, facts.Expr{Op: facts.OpNone}),
		Uses:  c.Uses[:0], Runs: c.Runs[:0], Globals: c.Globals[:0], Classes: c.Classes[:0], Members: c.Members[:0],
		Functions: c.Functions[:0], Params: c.Params[:0], Stores: c.Stores[:0], Updates: c.Updates[:0], Aliases: c.Aliases[:0], Texts: c.Texts[:0],
	}
	// Clearing a map takes time in proportion to its largest size, so a large one is replaced instead.
	if l.symbols == nil || len(l.symbols) > 512 {
		l.symbols = map[string]int32{}
	}
	clear(l.symbols)
	l.resizeWords(1024)
	l.variables, l.scopes = l.variables[:0], l.scopes[:0]
	for i, symbol := range slices.Backward(in.Symbols) {
		l.symbols[symbol.QualifiedName] = int32(i)
	}
	size := 256
	for size < min(len(l.Source)/4, 1<<16) {
		size *= 2
	}
	l.resizeSlots(size)
	l.visible, l.undoLog, l.stack = append(l.visible[:0], nil), l.undoLog[:0], l.stack[:0]
	l.ownCalls, l.patchAlias, l.modulesAlias, l.formatted, l.consumed = 0, "", "", nil, nil
	l.scope, l.owner = nil, facts.Run{Symbol: facts.NoSymbol}
	l.choices = nil
	l.hasWalrus, l.inExports, l.inAnnotation = strings.Contains(l.Source, ":="), false, false
	l.quoteDepth, l.quoteOffset, l.DottedStrings = 0, 0, l.DottedStrings[:0]
	l.Patches, l.ComputedTargets = l.Patches[:0], l.ComputedTargets[:0]
}

func (l *Lowerer) symbol(qualifiedName string) int32 {
	if position, ok := l.symbols[qualifiedName]; ok {
		return position
	}
	return facts.NoSymbol
}
