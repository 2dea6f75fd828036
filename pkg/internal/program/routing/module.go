package routing

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

// module is a module of the project, with as much of it as has been needed.
type module struct {
	*imports.Module
	scope scope
	// symbols gives the first position of each qualified name.
	symbols map[string]int
	// defined holds the classes and functions that were found without running it, by qualified name.
	defined map[string]value
	hasRun  bool

	parser *syntax.Parser
	// These are set by parse.
	*syntax.Tree
	lines       *source.Lines
	definitions map[int]*syntax.Node // the defs and classes outside functions, by line
}

// imported is an import that has not been read yet. Reading it may run a module.
type imported struct {
	module   *module
	position int
}

func (in *interpreter) moduleOf(m *imports.Module) *module {
	if in.modules[m.ID] == nil {
		found := &module{Module: m, parser: &in.parser, symbols: make(map[string]int, len(m.Facts.Symbols)), defined: map[string]value{}}
		for i, symbol := range slices.Backward(m.Facts.Symbols) {
			found.symbols[symbol.QualifiedName] = i
		}
		found.scope = scope{module: found, variables: map[string]value{}}
		in.modules[m.ID] = found
	}
	return in.modules[m.ID]
}

// parse reports whether the module's statements are available.
func (m *module) parse() bool {
	if m.Tree == nil && m.Facts.Web != nil {
		m.Tree, m.lines, m.definitions = m.parser.ParseAnother(m.Facts.Web.Source), source.NewLines(m.Facts.Web.Source), map[int]*syntax.Node{}
		m.Root.Walk(func(n *syntax.Node) bool {
			if n.IsFunction() || n.Kind == syntax.ClassDef {
				m.definitions[m.lineOf(n)] = n
			}
			return !n.IsFunction() && !n.Kind.IsExpression()
		})
	}
	return m.Tree != nil
}

func (m *module) lineOf(n *syntax.Node) int { return m.lines.Line(n.Start) }

func (m *module) name(n *syntax.Node) string { return m.Tree.Name(n) }

func (m *module) symbolID(qualifiedName string) (index.SymbolID, bool) {
	position, exists := m.symbols[qualifiedName]
	return index.SymbolID{Module: m.ID, Position: position}, exists
}

func (m *module) hasVariable(qualifiedName string) bool {
	position, exists := m.symbols[qualifiedName]
	return exists && m.Facts.Symbols[position].Type == facts.Variable
}

// runModule steps through a module's own code, once.
func (in *interpreter) runModule(m *module) {
	if !m.hasRun && m.parse() {
		m.hasRun = true
		at, doubt := in.at, in.doubt
		in.doubt = 0
		in.block(m.Root, syntax.Body, &m.scope)
		in.at, in.doubt = at, doubt
	}
}

// global returns a module's variable, or nil.
func (in *interpreter) global(m *module, name string) value {
	if m.hasVariable(name) {
		in.runModule(m)
	}
	if v := m.scope.variables[name]; v != nil {
		return in.read(v)
	}
	if v := in.definition(m, name); v != nil {
		return v
	}
	if !in.enter() {
		return unknown{}
	}
	defer in.leave()
	if m.hasVariable(name) && m.Tree == nil {
		return in.memberFromFacts(m, m.Facts.Code.Globals, name)
	}
	for i := range m.Facts.Imports {
		if statement := &m.Facts.Imports[i]; statement.Global && statement.Binds() == name {
			return in.read(imported{m, i})
		}
	}
	if sources := m.StarSources(name); len(sources) > 0 {
		return in.global(in.moduleOf(sources[0]), name)
	}
	return nil
}

// definition returns the class or function that has a qualified name, or nil.
func (in *interpreter) definition(m *module, qualifiedName string) value {
	position, exists := m.symbols[qualifiedName]
	if exists && m.defined[qualifiedName] == nil {
		switch symbol := &m.Facts.Symbols[position]; symbol.Type {
		case facts.Class:
			m.defined[qualifiedName] = &class{module: m, name: qualifiedName, line: symbol.StartLine, around: &m.scope}
		case facts.Function, facts.Method:
			m.defined[qualifiedName] = &function{module: m, name: qualifiedName, line: symbol.StartLine, around: &m.scope}
		}
	}
	return m.defined[qualifiedName]
}

// read returns what a variable holds, following an import.
func (in *interpreter) read(v value) value {
	from, isImport := v.(imported)
	if !isImport {
		return v
	}
	if !in.enter() {
		return unknown{}
	}
	defer in.leave()
	statement := &from.module.Facts.Imports[from.position]
	origin, submodule := from.module.Imported(from.position)
	if statement.Name == "" && statement.As == "" {
		origin = in.program.Locate(from.module.Module, statement.Binds())
	}
	switch holder := moduleValue(origin); {
	case statement.Name == "":
		return holder
	case submodule.Exists() && origin.Module() == from.module.Module: // "from . import views" in a package's own file
		return submodule
	default:
		return in.attribute(holder, statement.Name)
	}
}

// moduleValue returns a module. A framework counts as a library even in its own repository.
func moduleValue(origin imports.Source) value {
	if top, _, _ := strings.Cut(origin.Name, "."); !origin.Exists() || slices.Contains(frameworks.WebPackages, top) {
		return outside(origin.Name)
	}
	return origin.Place
}

func (in *interpreter) moduleAttribute(at imports.Place, name string) value {
	child := in.program.Submodule(at, name)
	if at.Module() != nil {
		m := in.moduleOf(at.Module())
		if name == "__name__" {
			return m.Module.Name
		}
		if v := in.global(m, name); v != nil && (!isUnknown(v) || !child.Exists()) {
			return v
		}
	}
	if child.Exists() {
		return child
	}
	return nil
}

// load returns what a dotted name in a string means.
func (in *interpreter) load(name value) value {
	dotted, isText := name.(string)
	if !isText || !isKnown(dotted) || dotted == "" {
		return unknown{}
	}
	if m := in.at.module; dotted == m.Module.Name {
		return m.Place()
	}
	parts := strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' || r == ':' })
	for size := len(parts); size > 0; size-- {
		written := dotted[:len(dotted)-len(strings.TrimLeft(dotted, "."))] + strings.Join(parts[:size], ".")
		if found := moduleValue(in.program.Locate(in.at.module.Module, written)); isKnown(found) || size == 1 {
			for _, part := range parts[size:] {
				found = in.attribute(found, part)
			}
			return found
		}
	}
	return unknown{}
}

// importStatement binds the names of an import. A module that adds to routers runs now, which keeps its routes in Python's order.
func (in *interpreter) importStatement(n *syntax.Node, s *scope) {
	m, line := s.module, s.module.lineOf(n)
	first, _ := slices.BinarySearchFunc(m.Facts.Imports, line, func(i facts.Import, line int) int { return i.Line - line })
	for i := first; i < len(m.Facts.Imports) && m.Facts.Imports[i].Line == line; i++ {
		origin, submodule := m.Imported(i)
		for _, other := range [...]*imports.Module{origin.Module(), submodule.Module()} {
			if other != nil && other.Facts.Web != nil && other.Facts.Web.HasRouter && !hasURLPatterns(other) {
				in.runModule(in.moduleOf(other))
			}
		}
		if statement := &m.Facts.Imports[i]; statement.Name != "*" {
			s.variables[statement.Binds()] = imported{m, i}
		}
	}
}

func (in *interpreter) memberFromFacts(m *module, members []facts.Member, name string) value {
	for _, member := range members {
		if m.Facts.Code.Words[member.Word] == name && member.Flags&facts.OnSelf == 0 {
			return in.fromFacts(m, member.Value)
		}
	}
	return unknown{}
}

// fromFacts evaluates an expression of a module's facts. That is enough for a base class, and for a constant in a module whose text is not kept.
func (in *interpreter) fromFacts(m *module, id facts.ID) value {
	if !in.enter() {
		return unknown{}
	}
	defer in.leave()
	code := &m.Facts.Code
	switch e := code.Exprs[id]; e.Op {
	case facts.OpNone:
		return none{}
	case facts.OpString:
		return code.Words[e.A]
	case facts.OpText:
		return code.Texts[e.A].Value
	case facts.OpDottedString:
		return code.Texts[e.B].Value
	case facts.OpGlobal, facts.OpOuter, facts.OpStarred:
		return in.variable(&m.scope, code.Words[e.A])
	case facts.OpImport:
		return in.read(imported{m, int(e.A)})
	case facts.OpClass:
		if symbol := code.Classes[e.A].Symbol; symbol != facts.NoSymbol {
			return orUnknown(in.definition(m, m.Facts.Symbols[symbol].QualifiedName))
		}
	case facts.OpVariable:
		if int32(e.A) != facts.NoSymbol && m.Facts.Web != nil {
			return orUnknown(in.global(m, m.Facts.Symbols[e.A].QualifiedName))
		}
		return in.fromFacts(m, facts.ID(e.B))
	case facts.OpDeclared:
		return in.fromFacts(m, facts.ID(e.B))
	case facts.OpForward, facts.OpDecorated:
		return in.fromFacts(m, facts.ID(e.A))
	case facts.OpSubscript:
		if generic, isClass := in.fromFacts(m, facts.ID(e.A)).(*class); isClass {
			return generic
		} else if generic, isOutside := in.fromFacts(m, facts.ID(e.A)).(outside); isOutside {
			return generic
		}
	case facts.OpPhi:
		return in.either(in.fromFacts(m, facts.ID(e.A)), in.fromFacts(m, facts.ID(e.B)))
	case facts.OpAttribute:
		return in.attribute(in.fromFacts(m, facts.ID(e.A)), code.Words[e.B])
	case facts.OpCall:
		if facts.ID(e.B) == facts.Nothing {
			return in.call(in.fromFacts(m, facts.ID(e.A)), arguments{at: in.at})
		}
	}
	return unknown{}
}

func orUnknown(v value) value {
	if v == nil {
		return unknown{}
	}
	return v
}
