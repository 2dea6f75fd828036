package extract

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

func (f *file) function(n *syntax.Node, at place) {
	if !at.inFunction {
		kind := facts.Function
		if at.class != "" {
			kind, at.self = facts.Method, f.selfParameter(n)
		} else if f.Name(n) == "__getattr__" {
			f.moduleGetattr = n
		}
		f.addDefinition(n, at.class, kind)
		if at.importKind == facts.TypeOnly && !at.inTypeOnlyClass {
			f.typeOnly = append(f.typeOnly, n.Start)
		}
	} else if slices.ContainsFunc(n.Parameters(), func(p *syntax.Node) bool { return f.Name(p) == at.self }) {
		at.self = ""
	}
	at.inFunction = true
	if at.importKind == facts.Load {
		at.importKind = facts.Lazy
	}
	f.statements(n, at)
}

// selfParameter returns the name under which a method gets its instance or class.
func (f *file) selfParameter(def *syntax.Node) string {
	for decorator := range def.Children(syntax.Decorators) {
		if f.IsName(decorator, "staticmethod") {
			return ""
		}
	}
	if list := def.Child(syntax.Args); list != nil && list.First != nil &&
		(list.First.Field == syntax.Args || list.First.Field == syntax.PosOnlyArgs) {
		return f.Name(list.First)
	}
	return ""
}

func (f *file) class(n *syntax.Node, at place) {
	if !at.inFunction {
		f.addDefinition(n, at.class, facts.Class)
		at.class, at.inTypeOnlyClass = at.class+f.Name(n)+".", at.importKind == facts.TypeOnly
	}
	f.statements(n, at)
}

func (f *file) addDefinition(n *syntax.Node, class string, kind facts.SymbolType) {
	symbol := facts.Symbol{QualifiedName: class + f.Name(n), Type: kind}
	if decorator := n.Child(syntax.Decorators); decorator != nil {
		symbol.DecoratorLine = f.line(decorator.Start)
	}
	if first := n.Child(syntax.Body); first.Is(syntax.Expr) && first.First.IsString() {
		symbol.Documented = strings.Trim(f.Text(first.First), "\"' \t\r\n") != ""
	}
	symbol.StartLine, symbol.EndLine = f.span(n)
	f.out.Symbols = append(f.out.Symbols, symbol)
}

func (f *file) assignment(n *syntax.Node, at place) {
	if n.Kind != syntax.AugAssign {
		f.targets(n, at)
	}
	if !at.global() || n.First.Kind != syntax.Name {
		return
	}
	switch name, value := f.Name(n.First), n.Child(syntax.Value); {
	case name == "__path__":
		f.out.ExtendsPath = true
	case name == "__lazy_modules__":
		f.lazyModules, _ = f.stringList(value)
	case value != nil && value.Kind != syntax.Constant && f.IsTypeCheckFlag(value, f.typeCheckFlag):
		f.typeCheckFlag = append(f.typeCheckFlag, name)
	}
}

// targets adds the variables that a statement assigns.
func (f *file) targets(statement *syntax.Node, at place) {
	if at.inFunction && at.self == "" {
		return
	}
	for c := statement.First; c != nil; c = c.Next {
		if c.Flags&syntax.Store == 0 {
			continue
		}
		extent := statement
		if statement.Kind == syntax.For || statement.Kind == syntax.AsyncFor {
			extent = c
		}
		c.Walk(func(n *syntax.Node) bool {
			if n.Kind == syntax.Name && !at.inFunction || n.Kind == syntax.Attribute && at.inFunction && f.IsName(n.First, at.self) {
				f.addVariable(at.class+f.Name(n), extent)
			}
			return n.Kind == syntax.Tuple || n.Kind == syntax.List || n.Kind == syntax.Starred
		})
	}
}

// addVariable adds the symbol for a variable, unless an earlier assignment has.
func (f *file) addVariable(qualifiedName string, extent *syntax.Node) {
	if f.variables[qualifiedName] {
		return
	}
	f.variables[qualifiedName] = true
	symbol := facts.Symbol{QualifiedName: qualifiedName, Type: facts.Variable}
	symbol.StartLine, symbol.EndLine = f.span(extent)
	f.out.Symbols = append(f.out.Symbols, symbol)
}

// finishSymbols adds the variables that only a global statement declares, and sorts the symbols.
// It drops a variable that has the name of a def or class, as after "f = wrap(f)" or an assignment to a property.
func (f *file) finishSymbols() {
	isImported := map[string]bool{}
	for i := 0; f.declaredGlobal != nil && i < len(f.out.Imports); i++ {
		isImported[f.out.Imports[i].Binds()] = true
	}
	for _, statement := range f.declaredGlobal {
		for name := range statement.Children(syntax.Part) {
			if !isImported[f.Name(name)] {
				f.addVariable(f.Name(name), statement)
			}
		}
	}
	for _, symbol := range f.out.Symbols {
		if symbol.Type != facts.Variable {
			delete(f.variables, symbol.QualifiedName)
		}
	}
	f.out.Symbols = slices.DeleteFunc(f.out.Symbols, func(s facts.Symbol) bool {
		return s.Type == facts.Variable && !f.variables[s.QualifiedName]
	})
	slices.SortStableFunc(f.out.Symbols, func(a, b facts.Symbol) int { return cmp.Compare(a.StartLine, b.StartLine) })
}
