package coverage

import (
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

// statements finds the lines that coverage.py counts: the first of each statement that compiles to code and is not excluded.
type statements struct {
	*syntax.Tree
	lines *source.Lines
	// All three are by line. first is the line on which its statement starts, or 0.
	first            []int
	matched, counted []bool
}

func findStatements(tree *syntax.Tree, lines *source.Lines, exclusions []*regexp.Regexp) *statements {
	size := lines.Count() + 2
	s := &statements{tree, lines, make([]int, size), make([]bool, size), make([]bool, size)}
	for _, pattern := range exclusions {
		for _, match := range pattern.FindAllStringIndex(tree.Source, -1) {
			// A pattern that starts with \s* also takes the blank lines above.
			for line := s.line(uint32(match[0])); line <= s.line(uint32(max(match[0], match[1]-1))); line++ {
				s.matched[line] = true
			}
		}
	}
	s.block(tree.Root, syntax.Body, context{counts: true})
	return s
}

type context struct{ counts, inFunction bool }

func (s *statements) line(offset uint32) int { return s.lines.Line(offset) }

// logicalLine notes a statement or header between two offsets, and reports whether it is excluded.
func (s *statements) logicalLine(start, end uint32, counts bool) (excluded bool) {
	from, to := s.line(start), s.line(end)
	for line := from; line <= to; line++ {
		if s.first[line] == 0 {
			s.first[line] = s.first[from]
		}
		if s.first[line] == 0 {
			s.first[line] = line
		}
	}
	excluded = slices.Contains(s.matched[s.first[from]:to+1], true)
	s.counted[s.first[from]] = (s.counted[s.first[from]] || counts) && !excluded
	return excluded
}

// block walks the statements in a field, and reports whether every path through them returns, raises or jumps.
func (s *statements) block(owner *syntax.Node, field syntax.Field, at context) (ends bool) {
	hasDocstring := field == syntax.Body && (owner.Kind == syntax.Module || owner.Kind == syntax.ClassDef || owner.IsFunction())
	for n := range owner.Children(field) {
		inner := at
		inner.counts = at.counts && !ends && (!hasDocstring || n.Kind != syntax.Expr || !n.First.IsString())
		ends, hasDocstring = s.statement(n, inner) || ends, false
	}
	return ends
}

func (s *statements) statement(n *syntax.Node, at context) (ends bool) {
	if n.Child(syntax.Body) != nil || n.Kind == syntax.Match {
		return s.compound(n, at)
	}
	isSilent := n.Kind == syntax.Global || n.Kind == syntax.Nonlocal ||
		n.Kind == syntax.AnnAssign && at.inFunction && n.Child(syntax.Value) == nil && n.First.Kind == syntax.Name
	s.logicalLine(n.Start, n.End-1, at.counts && !isSilent)
	isFalse := func() bool {
		value, known := s.truthOf(n.First)
		return known && !value
	}
	return n.Kind == syntax.Return || n.Kind == syntax.Raise || n.Kind == syntax.Break || n.Kind == syntax.Continue || n.Kind == syntax.Assert && isFalse()
}

// colon returns the offset of the first colon from an offset on, outside comments.
func (s *statements) colon(from uint32) uint32 {
	for i := int(from); i < len(s.Source); i++ {
		switch s.Source[i] {
		case ':':
			return uint32(i)
		case '#':
			i += strings.IndexAny(s.Source[i:]+"\n", "\r\n")
		}
	}
	return from
}

// header notes a compound statement's decorators and first logical line, and reports whether they exclude its body.
func (s *statements) header(n *syntax.Node, counts bool) (excluded bool) {
	start, end := n.Start, max(n.Start, n.NameEnd)
	if n.Kind == syntax.MatchCase {
		start = n.First.Start
	}
	for c := n.First; c != nil && !c.IsInSuite(); c = c.Next {
		c.Walk(func(inner *syntax.Node) bool {
			end = max(end, inner.End)
			return !inner.Kind.IsExpression()
		})
	}
	end = s.colon(end)
	if decorator := n.Child(syntax.Decorators); decorator != nil {
		excluded = slices.Contains(s.matched[s.line(decorator.Start):s.line(end)+1], true)
	}
	for decorator := range n.Children(syntax.Decorators) {
		s.logicalLine(decorator.Start, decorator.End-1, counts && !excluded)
	}
	return s.logicalLine(start, end, counts && !excluded) || excluded
}

// clause walks an else or finally, which is excluded by its own line.
func (s *statements) clause(n *syntax.Node, field syntax.Field, at context) (ends bool) {
	for before := n.First; before != nil && before.Next != nil; before = before.Next {
		if first := before.Next; first.Field == field && before.Field != field && !strings.HasPrefix(s.Source[first.Start:], "elif") {
			at.counts = at.counts && !s.matched[s.line(s.colon(before.End))]
		}
	}
	return s.block(n, field, at)
}

func (s *statements) compound(n *syntax.Node, at context) (ends bool) {
	body := at
	body.counts = !s.header(n, at.counts) && at.counts
	switch n.Kind {
	case syntax.FunctionDef, syntax.AsyncFunctionDef, syntax.ClassDef:
		body.inFunction = n.IsFunction()
		s.block(n, syntax.Body, body)
	case syntax.If, syntax.While:
		value, known := s.truthOf(n.First)
		body.counts, at.counts = body.counts && (!known || value), at.counts && (!known || !value)
		bodyEnds, elseEnds := s.block(n, syntax.Body, body), s.clause(n, syntax.OrElse, at)
		if n.Kind == syntax.While {
			return (known && value || elseEnds) && !breaks(n)
		}
		return (bodyEnds || known && !value) && (elseEnds || known && value)
	case syntax.For, syntax.AsyncFor:
		s.block(n, syntax.Body, body)
		return s.clause(n, syntax.OrElse, at) && !breaks(n)
	case syntax.Try, syntax.TryStar:
		ends = s.block(n, syntax.Body, body)
		ends = s.clause(n, syntax.OrElse, context{at.counts && !ends, at.inFunction}) || ends
		for handler := range n.Children(syntax.Handlers) {
			ends = s.compound(handler, at) && ends
		}
		return s.clause(n, syntax.FinalBody, at) || ends
	case syntax.Match:
		return s.cases(n, body)
	case syntax.ExceptHandler, syntax.MatchCase:
		return s.block(n, syntax.Body, body)
	default: // a context manager may swallow what is raised
		s.block(n, syntax.Body, body)
	}
	return false
}

func (s *statements) cases(match *syntax.Node, at context) (ends bool) {
	allEnd := true
	for n := range match.Children(syntax.Cases) {
		allEnd = s.compound(n, at) && allEnd
		takesAll := n.First.Kind == syntax.MatchAs && n.First.First == nil && n.Child(syntax.Guard) == nil
		// A final "case _:" is excluded if its whole body is.
		if first := s.line(n.Child(syntax.Body).Start); takesAll && !slices.Contains(s.counted[first:s.line(n.End-1)+1], true) {
			s.counted[s.first[s.line(n.First.Start)]] = false
		}
		ends = allEnd && takesAll
	}
	return ends
}

// truthOf returns the value of a condition that the compiler knows.
func (s *statements) truthOf(test *syntax.Node) (value, known bool) {
	switch {
	case test.Kind == syntax.UnaryOp && test.Op == syntax.Not:
		value, known = s.truthOf(test.First)
		return !value, known
	case test.Kind == syntax.Constant:
		return !slices.Contains([]string{"False", "None", "0", `""`, "''"}, s.Text(test)), true
	}
	return true, s.IsName(test, "__debug__")
}

// breaks reports whether a loop has a break of its own.
func breaks(loop *syntax.Node) (found bool) {
	for statement := range loop.Children(syntax.Body) {
		statement.Walk(func(n *syntax.Node) bool {
			found = found || n.Kind == syntax.Break
			isLoop := n.Kind == syntax.While || n.Kind == syntax.For || n.Kind == syntax.AsyncFor
			return !n.Kind.IsExpression() && (!isLoop || n.Child(syntax.OrElse) != nil)
		})
	}
	return found
}
