package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/syntax"
)

// script is what loading a module does with other modules, and when it binds each name.
type script struct {
	steps []step
	// boundAfter holds the number of steps that have run when a name is first bound.
	boundAfter map[string]int
	stars      []int // the positions of the star imports
	// isDynamic is set if it may bind names in other ways, as through globals().
	isDynamic bool
}

// step loads a module, takes a name from it, or reads a chain of attributes on it.
type step struct {
	kind   stepKind
	module int // -1 outside the project
	names  []string
	line   int
	// isConditional is set if it may not run, and isCaught if its failure is handled.
	isConditional, isCaught bool
}

type stepKind uint8

const (
	loads stepKind = iota
	takes
	takesAll
	reads
)

// script lists the steps. A name counts as bound even if that is under a condition.
func (m *importer) script() *script {
	s, isPostponed := &script{boundAfter: map[string]int{}}, m.postponesAnnotations()
	bind := func(name string, after int) {
		if _, isBound := s.boundAfter[name]; !isBound {
			s.boundAfter[name] = after
		}
	}
	if s.isDynamic = m.Err != nil || strings.Contains(m.Source, "globals()") || strings.Contains(m.Source, "sys.modules["); strings.Contains(m.Source, "global ") {
		m.Root.Walk(func(n *syntax.Node) bool {
			for name := n.First; n.Kind == syntax.Global && name != nil; name = name.Next {
				bind(m.Name(name), 0)
			}
			return !n.Kind.IsExpression()
		})
	}
	m.walkRunning(nodePath{m.Root}, func(path nodePath) bool {
		n, parent := path.node(), path.up().node()
		if m.runsLater(n, parent) || isPostponed && (n.Field == syntax.Annotation || n.Field == syntax.Returns) {
			return false
		}
		for _, next := range m.stepsAt(path) {
			if next.kind == takesAll {
				s.stars = append(s.stars, len(s.steps))
			}
			next.line = m.Lines.Line(n.Start)
			next.isConditional, next.isCaught = m.circumstances(path)
			s.steps = append(s.steps, next)
		}
		if name := m.boundBy(n); name != "" && n.Kind != syntax.Arg {
			if m.note(path); path.scope() == nil {
				bind(name, len(s.steps))
			}
		}
		return n.Kind != syntax.Attribute || m.Dotted(n) == ""
	})
	return s
}

// runsLater reports whether a node does not run when its module is imported.
func (c *code) runsLater(n, parent *syntax.Node) bool {
	if n.Field == syntax.Body && parent.Kind == syntax.If {
		return parent.First.Kind == syntax.Compare && parent.First.Op == syntax.Eq && strings.Contains(c.Text(parent.First), "__main__")
	}
	return n.Field == syntax.Body && (parent.IsFunction() || parent.Kind == syntax.Lambda) || n.Kind == syntax.GeneratorExp ||
		n.Field == syntax.TypeParams || n.Field == syntax.Value && parent.Kind == syntax.TypeAlias
}

func (m *importer) stepsAt(path nodePath) []step {
	switch n, parent := path.node(), path.up().node(); {
	case n.Kind == syntax.Alias && parent.Flags&syntax.Lazy != 0:
	case n.Kind == syntax.Alias && parent.Kind == syntax.Import:
		if module := m.source(parent, n); module >= 0 {
			return []step{{kind: loads, module: module}}
		}
	case n.Kind == syntax.Alias && m.Text(n) == "*":
		return []step{{kind: takesAll, module: m.source(parent, parent)}}
	case n.Kind == syntax.Alias:
		if module := m.source(parent, parent); module >= 0 {
			return []step{{kind: takes, module: module, names: []string{m.Path(n)}}}
		}
	case n.Kind == syntax.Attribute:
		names := strings.Split(m.Dotted(n), ".")
		if n.Flags&syntax.Store != 0 {
			names = names[:len(names)-1]
		}
		if len(names) > 1 {
			if module, ok := m.variables[names[0]]; ok {
				return []step{{kind: reads, module: module, names: names[1:]}}
			}
		}
	}
	return nil
}

func (c *code) circumstances(path nodePath) (isConditional, isCaught bool) {
	for i, n := range path[1:] {
		switch parent := path[i]; parent.Kind {
		case syntax.If, syntax.IfExp:
			_, known := c.RunTimeValue(parent.Child(syntax.Test), nil)
			isConditional = isConditional || n.Field != syntax.Test && !known
		case syntax.Try, syntax.TryStar:
			isCaught = isCaught || n.Field == syntax.Body && parent.Child(syntax.Handlers) != nil
			isConditional = isConditional || n.Field == syntax.Handlers || n.Field == syntax.OrElse
		case syntax.With:
			isCaught = isCaught || n.Field == syntax.Body && strings.Contains(c.Text(parent.First), "suppress")
		case syntax.For, syntax.While, syntax.Match, syntax.BoolOp, syntax.ListComp, syntax.SetComp, syntax.DictComp:
			isConditional = isConditional || n != parent.First && n.Field != syntax.Iter || n.Field == syntax.Elt
		}
	}
	// Annotations are not evaluated from Python 3.14 on.
	return isConditional || len(path.annotation()) > 0, isCaught
}

// loadsAlike reports whether two versions of a module take the same steps, and bind no name later than before.
func loadsAlike(earlier, now *script, isSameModule func(earlier, now int) bool) bool {
	for name, after := range now.boundAfter {
		if before, was := earlier.boundAfter[name]; was && before < after {
			return false
		}
	}
	return slices.EqualFunc(earlier.steps, now.steps, func(x, y step) bool {
		return x.kind == y.kind && x.isCaught == y.isCaught && x.isConditional == y.isConditional && slices.Equal(x.names, y.names) && isSameModule(x.module, y.module)
	})
}
