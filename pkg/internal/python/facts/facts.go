// Package facts defines what is known about one Python file from its bytes alone.
//
// A [File] lists the file's symbols and imports, and holds its [Code]: the
// expressions and uses that package lower makes, whose documentation shows an
// example. Package extract produces a File, and packages imports and infer read it.
//
// Facts are cached by the hash of a file's content, so nothing here may depend on
// the file's path or on other files. [File.Encode] and [Decode] implement the cache's format.
package facts

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// These characters stand in a module name for text that the file does not determine.
const (
	Wildcard    = "\x00" // anything
	ModuleName  = "\x01" // __name__
	PackageName = "\x02" // __package__
)

// File holds the facts of one file.
type File struct {
	// Problem is set if the file did not parse. The other facts are then what could be recovered.
	Problem *Problem

	Lines, NonBlankLines int
	MainGuard            bool // has an `if __name__ == "__main__"`
	HasTopLevelCall      bool // has a top-level statement that is just a call, as a script does
	ReplacesItself       bool // assigns to sys.modules[__name__]
	ChangesPath          bool // adds to sys.path
	ExtendsPath          bool // sets __path__, as a pkgutil-style namespace package does

	Symbols        []Symbol // in source order
	Imports        []Import // in source order
	DynamicImports []DynamicImport
	LazyNames      []LazyName
	// PathFolders holds the folders that it adds to its __path__, relative to its own. A part that is computed is Wildcard.
	PathFolders []string
	// FrontFolders holds, in the same form, those that it puts on sys.path ahead of others.
	FrontFolders []string
	// LoadedAs holds the names that the files which it loads by path may get in sys.modules.
	LoadedAs      []string
	DottedStrings []string // those that could name a module
	Exports       *Exports // nil without __all__
	Setup         *Setup   // nil without a call of setuptools' setup()

	MainGuards []LineRange
	Plugins    []string // pytest_plugins
	Pytest     *Pytest  // nil if there is nothing to say
	Patches    []Patch
	Spawns     []Spawn
	Triggers   []Trigger
	DocRefs    []DocRef

	TemplateNames []TemplateName
	Templates     []Template
	Web           *Web // nil if it has nothing to do with routes

	Code Code
}

// LineRange is a first and a last line.
type LineRange [2]int

// Problem says why a file is degraded.
type Problem struct {
	Line   int
	Reason string
	// Opaque is set if the file's text could not be read, so that it may mention anything.
	Opaque bool
}

// SymbolType is the kind of a symbol.
type SymbolType string

// The kinds of symbols.
const (
	Class    SymbolType = "class"
	Function SymbolType = "function"
	Method   SymbolType = "method"
	Variable SymbolType = "variable"
)

// Symbol is a definition outside any function, or an attribute that a method sets on self.
type Symbol struct {
	QualifiedName      string
	Type               SymbolType
	StartLine, EndLine int
	DecoratorLine      int  // of the first decorator; 0 without one
	Documented         bool // has a docstring
}

// SymbolAt returns the position of the function around a line, else of the variable or class, else NoSymbol.
func (f *File) SymbolAt(line int) int {
	found := NoSymbol
	for i, s := range f.Symbols {
		if cmp.Or(s.DecoratorLine, s.StartLine) <= line && line <= s.EndLine {
			if found = i; s.Type != Class {
				break
			}
		}
	}
	if found == NoSymbol {
		return found
	}
	return slices.IndexFunc(f.Symbols, func(s Symbol) bool { return s.QualifiedName == f.Symbols[found].QualifiedName })
}

// MangledName returns the last part of a qualified name as Python stores it: "C.__x" is "_C__x".
func MangledName(qualifiedName string) string {
	dot := strings.LastIndexByte(qualifiedName, '.')
	name := qualifiedName[dot+1:]
	if dot < 0 || !pyname.IsClassPrivate(name) {
		return name
	}
	if class := strings.TrimLeft(qualifiedName[strings.LastIndexByte(qualifiedName[:dot], '.')+1:dot], "_"); class != "" {
		return "_" + class + name
	}
	return name
}

// ImportKind says when an import runs.
type ImportKind string

// The kinds of imports.
const (
	Load     ImportKind = "load"      // when the module is imported
	Lazy     ImportKind = "lazy"      // in a function, or on first use
	TypeOnly ImportKind = "type-only" // never: only type checkers follow it
	Dynamic  ImportKind = "dynamic"   // through a call, such as import_module
)

// Import is one name of an import statement.
type Import struct {
	Module        string // with its leading dots, if relative
	Name          string // "" in "import a.b"; "*"; Wildcard if a broken statement names nothing
	As            string
	Kind          ImportKind
	Line, EndLine int  // of the statement
	Global        bool // binds a name of the module
	AsScript      bool // under a main guard
}

// Binds returns the variable that the import sets.
func (i *Import) Binds() string {
	switch {
	case i.As != "":
		return i.As
	case i.Name != "":
		return i.Name
	}
	top, _, _ := strings.Cut(i.Module, ".")
	return top
}

// DynamicImport is one module that a call may import.
type DynamicImport struct {
	Module string // may be relative, and may hold placeholders
	Via    string // "" for a literal, "constant" or "lazy_getattr"
	Line   int
	// IfPresent is set for a name in __import__'s fromlist, which may be an attribute and not a module.
	IfPresent bool
}

// Ref names something in another module.
type Ref struct {
	Module string // as in DynamicImport
	Path   string // dotted attributes; empty for the module itself
}

// LazyName is a name that a module's __getattr__ serves (PEP 562).
type LazyName struct {
	Name   string
	Target Ref
}

// Exports is a module's __all__.
type Exports struct {
	Names    []string
	Included []Ref // other modules' __all__
	Open     bool  // computed in a way that may add any public name
}

// Setup holds the constant arguments of setup().
type Setup struct {
	Name        string
	PackageDirs []PackageDir
	Packages    []string
	Requires    []string
	EntryPoints []EntryPoint
	Scripts     []string // paths
	Extensions  []string // the names of compiled modules
}

// PackageDir says that a folder holds a package, or all packages if Package is "".
type PackageDir struct{ Package, Dir string }

// EntryPoint is an entry point as packaging metadata gives it.
type EntryPoint struct {
	Group, Name string
	Target      string // "module" or "module:attribute"
	Line        int
}
