// Package extract turns the bytes of one Python file into its facts.
//
// It decodes and parses the file, and then makes four passes:
//
//  1. A walk over the statements lists the symbols, the imports and the references in docstrings.
//  2. Package lower turns the code into expressions and uses.
//  3. If the file computes __all__, a module's name or the arguments of setup(), package constant evaluates them.
//  4. If the file may start another program, register a template tag, declare or request a route, or instruct pytest, those calls are read.
//
// A file with a syntax error still gives the facts that could be recovered,
// and facts.File.Problem says what is wrong with it.
package extract

import (
	"cmp"
	"fmt"
	"strings"

	"codemap/pkg/internal/python/docref"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/lower"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

// Extractor handles one file at a time and reuses its memory. The zero value is ready to use.
type Extractor struct {
	parser  syntax.Parser
	lines   source.Lines
	lowerer lower.Lowerer
	last    facts.File
}

// Extract returns the facts of a file. They are valid until the next call, and may point into data.
func (e *Extractor) Extract(data []byte) *facts.File {
	text, undecodable := source.Decode(data)
	e.lines.Reset(text)
	return e.extractSafely(&e.lines, undecodable)
}

// ExtractNotebook is Extract for a Jupyter notebook.
func (e *Extractor) ExtractNotebook(data []byte) *facts.File {
	notebook, refusal := source.ReadNotebook(data)
	if refusal != nil {
		return &facts.File{Problem: &facts.Problem{Line: refusal.Line, Reason: refusal.Reason}}
	}
	return e.extractSafely(notebook.Lines, nil)
}

func (e *Extractor) extractSafely(lines *source.Lines, undecodable *source.Refusal) (result *facts.File) {
	// A bug that one file triggers must not end the scan.
	defer func() {
		if r := recover(); r != nil {
			result = Unreadable(fmt.Sprint("internal error: ", r))
		}
	}()
	return e.extract(lines, undecodable)
}

// Unreadable returns the facts of a file whose text is not available.
func Unreadable(reason string) *facts.File {
	return &facts.File{Problem: &facts.Problem{Line: 1, Reason: reason, Opaque: true}}
}

func (e *Extractor) extract(lines *source.Lines, undecodable *source.Refusal) *facts.File {
	f := file{Tree: e.parser.Parse(lines.Source()), lines: lines, out: new(facts.File), variables: map[string]bool{}}
	f.out.Symbols, f.out.Imports = e.last.Symbols[:0], e.last.Imports[:0]
	defer func() { e.last = *f.out }()
	f.out.Lines, f.out.NonBlankLines = lines.Count(), lines.NonBlank()
	if undecodable != nil {
		f.out.Problem = &facts.Problem{Line: undecodable.Line, Reason: undecodable.Reason, Opaque: true}
	} else if f.Err != nil {
		f.out.Problem = &facts.Problem{Line: min(f.line(f.Err.Offset), max(f.out.Lines, 1)), Reason: f.Err.Message}
	}
	f.statements(f.Root, place{importKind: facts.Load})
	f.finishSymbols()
	f.out.Code = e.lowerer.Lower(lower.Input{Tree: f.Tree, Lines: f.lines, Symbols: f.out.Symbols, ImportOffsets: f.importOffsets, TypeOnly: f.typeOnly})
	f.out.DottedStrings, f.out.Patches = e.lowerer.DottedStrings, e.lowerer.Patches
	f.computedFacts(&e.lowerer)
	f.findSpawns(e.lowerer.Count)
	if e.lowerer.Count("__path__") > 0 || f.out.ChangesPath {
		f.findPathFolders()
	}
	has := func(name string) bool { return e.lowerer.Count(name) > 0 }
	f.findTemplateNames(has)
	f.findTemplates(has)
	f.findWeb(has)
	f.findTriggers(has)
	f.findPytest(has)
	return f.out
}

// file is the state of one extraction.
type file struct {
	*syntax.Tree
	lines *source.Lines
	out   *facts.File

	variables               map[string]bool // the qualified names of the variables that have a symbol
	typeCheckFlag           []string        // other names for TYPE_CHECKING
	lazyModules             []string        // __lazy_modules__
	moduleGetattr           *syntax.Node
	importOffsets, typeOnly []uint32
	declaredGlobal          []*syntax.Node
}

func (f *file) line(offset uint32) int { return f.lines.Line(offset) }

// span returns the first and last line of n.
func (f *file) span(n *syntax.Node) (first, last int) {
	return f.line(n.Start), f.line(max(n.End, n.Start+1) - 1)
}

// place describes what surrounds a statement.
type place struct {
	class                     string // "Outer.Inner." in a class or its methods
	inFunction                bool
	asScript, inTypeOnlyClass bool
	self                      string // the first parameter of the enclosing method
	importKind                facts.ImportKind
}

func (p place) global() bool { return p.class == "" && !p.inFunction }

// statements visits the statements that are children of n, and those in its clauses.
func (f *file) statements(n *syntax.Node, at place) {
	for c := n.First; c != nil; c = c.Next {
		f.statement(c, at)
	}
}

func (f *file) statement(n *syntax.Node, at place) {
	switch n.Kind {
	case syntax.FunctionDef, syntax.AsyncFunctionDef:
		f.function(n, at)
	case syntax.ClassDef:
		f.class(n, at)
	case syntax.Import, syntax.ImportFrom:
		f.importStatement(n, at)
	case syntax.If:
		f.ifStatement(n, at)
	case syntax.Assign, syntax.AnnAssign, syntax.AugAssign, syntax.TypeAlias:
		f.notePathChange(n.First)
		f.assignment(n, at)
	case syntax.For, syntax.AsyncFor, syntax.WithItem:
		f.targets(n, at)
		f.statements(n, at)
	case syntax.While, syntax.With, syntax.AsyncWith, syntax.Try, syntax.TryStar, syntax.ExceptHandler,
		syntax.Match, syntax.MatchCase, syntax.Bad:
		f.statements(n, at)
	case syntax.Global:
		f.declaredGlobal = append(f.declaredGlobal, n)
	case syntax.Expr:
		if n.First.Kind == syntax.Call {
			f.notePathChange(n.First.First)
			f.out.HasTopLevelCall = f.out.HasTopLevelCall || at.global()
		} else if n.First.IsString() {
			f.docstring(n.First, at)
		}
	}
}

// notePathChange records whether a statement changes how imports work, given what it calls or assigns to: sys.path, sys.modules or a package's path.
func (f *file) notePathChange(subject *syntax.Node) {
	effect := frameworks.CallNamed(f.Name(subject)).Effect
	f.out.ExtendsPath = f.out.ExtendsPath || effect == frameworks.ExtendsPackage
	f.out.ReplacesItself = f.out.ReplacesItself || strings.HasPrefix(f.Text(subject), "sys.modules[__name__]")
	f.out.ChangesPath = f.out.ChangesPath || strings.HasPrefix(f.Text(subject), "sys.path") || effect == frameworks.ChangesSearchPath
}

// docstring records the references to code in a string that is a statement of its own.
func (f *file) docstring(n *syntax.Node, at place) {
	for piece := n.First; piece != nil; piece = piece.Next {
		refs := docref.InDocstring(f.Text(piece))
		if refs == nil {
			continue
		}
		line, column := f.lines.Position(piece.Start)
		for _, ref := range refs {
			if ref.Line == 1 {
				ref.Column += column
			}
			ref.Line, ref.Class = ref.Line+line-1, cmp.Or(ref.Class, strings.TrimSuffix(at.class, "."))
			f.out.DocRefs = append(f.out.DocRefs, ref)
		}
	}
}
