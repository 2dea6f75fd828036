package extract

import (
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

func (f *file) ifStatement(n *syntax.Node, at place) {
	isMainGuard := at.global() && f.isMainGuard(n.First)
	f.out.MainGuard = f.out.MainGuard || isMainGuard
	taken, known := f.RunTimeValue(n.First, f.typeCheckFlag)
	for c := n.First.Next; c != nil; c = c.Next {
		branch := at
		branch.asScript = at.asScript || isMainGuard && c.Field == syntax.Body
		if isMainGuard && c.Field == syntax.Body && (c.Next == nil || c.Next.Field != syntax.Body) {
			_, last := f.span(c)
			f.out.MainGuards = append(f.out.MainGuards, facts.LineRange{f.line(n.Start), last})
		}
		if known && taken != (c.Field == syntax.Body) {
			branch.importKind = facts.TypeOnly
		}
		f.statement(c, branch)
	}
}

func (f *file) isMainGuard(test *syntax.Node) bool {
	if test.Kind == syntax.BoolOp {
		for operand := range test.Children(syntax.Values) {
			if f.isMainGuard(operand) {
				return true
			}
		}
	}
	if test.Kind != syntax.Compare || test.Op != syntax.Eq && test.Op != syntax.In {
		return false
	}
	name, value := test.First, test.First.Next
	if f.IsName(value, "__name__") {
		name, value = value, name
	}
	return f.IsName(name, "__name__") && strings.Contains(f.Text(value), "__main__")
}
