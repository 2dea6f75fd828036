package extract

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

func (f *file) importStatement(n *syntax.Node, at place) {
	statement := facts.Import{Global: at.global(), AsScript: at.asScript}
	statement.Line, statement.EndLine = f.span(n)
	add := func(module, name string, alias *syntax.Node) {
		as := f.Name(alias.Child(syntax.AsName))
		f.importOffsets = append(f.importOffsets, alias.Start)
		imported := statement
		imported.Module, imported.Name, imported.As, imported.Kind = module, name, as, at.importKind
		if imported.Kind == facts.Load && (n.Flags&syntax.Lazy != 0 || name != "*" && slices.Contains(f.lazyModules, module)) {
			imported.Kind = facts.Lazy
		}
		f.out.Imports = append(f.out.Imports, imported)
	}
	if n.Kind == syntax.Import {
		for alias := range n.Children(syntax.Names) {
			add(f.Path(alias), "", alias)
		}
		return
	}
	module := strings.Repeat(".", f.Level(n)) + f.Path(n)
	for alias := range n.Children(syntax.Names) {
		name, as := f.Path(alias), f.Name(alias.Child(syntax.AsName))
		if name == "TYPE_CHECKING" && as != "" {
			f.typeCheckFlag = append(f.typeCheckFlag, as)
		}
		add(module, name, alias)
	}
	if n.Child(syntax.Names) == nil { // "from a import", still being typed
		add(module, facts.Wildcard, n)
	}
}
