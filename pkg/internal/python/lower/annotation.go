package lower

import (
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// typingForms take types as their arguments even outside an annotation, as in an alias.
var typingForms = map[string]bool{
	"Optional": true, "Union": true, "List": true, "Dict": true, "Tuple": true, "Type": true, "Callable": true,
	"Sequence": true, "Iterable": true, "Iterator": true, "Mapping": true, "Annotated": true,
}

// annotation returns the value of a type expression. Since annotations may be
// evaluated late, a global name in one means what it is when the module has run.
func (l *Lowerer) annotation(n *syntax.Node) facts.ID {
	earlier := l.inAnnotation
	l.inAnnotation = true
	value := l.expression(n, facts.Annotates)
	l.inAnnotation = earlier
	return value
}

// instanceOf returns an instance of the type that an annotation names, or facts.Nothing if there is no annotation.
func (l *Lowerer) instanceOf(annotation *syntax.Node) facts.ID {
	if annotation == nil {
		return facts.Nothing
	}
	class := 0
	if l.scope.class != nil {
		class = l.scope.class.position + 1
	}
	return node(l, facts.OpInstance, l.annotation(annotation), class)
}

// typeArguments walks what stands in the brackets of a generic type. The arguments of Literal and the extras of Annotated are values, not types.
func (l *Lowerer) typeArguments(form string, index *syntax.Node) facts.ID {
	switch {
	case form == "Literal":
		return l.expression(index, facts.Reads)
	case form == "Annotated" && index.Kind == syntax.Tuple && index.First != nil:
		height := len(l.stack)
		for extra := index.First.Next; extra != nil; extra = extra.Next {
			l.push(l.expression(extra, facts.Passes))
		}
		extras := l.list(height)
		// A forward means what its first operand does, so the second can keep the extras for the frameworks that read them.
		return l.appendExpr(facts.Expr{Op: facts.OpForward, A: uint32(l.annotation(index.First)), B: uint32(extras)})
	}
	return l.annotation(index)
}

// quotedAnnotation parses a type that is written in a string.
func (l *Lowerer) quotedAnnotation(n *syntax.Node) facts.ID {
	text, isPlain := l.plainText(n)
	if !isPlain || strings.TrimSpace(text) == "" {
		return facts.Anything
	}
	if l.quoteDepth == len(l.quoted) {
		l.quoted = append(l.quoted, new(syntax.Parser))
	}
	tree := l.quoted[l.quoteDepth].Parse("(" + text + ")")
	if tree.Err != nil || tree.Root.First.Kind != syntax.Expr || tree.Root.First.Next != nil {
		return facts.Anything
	}
	outer, shift := l.Tree, l.quoteOffset
	l.Tree, l.quoteOffset = tree, shift+n.First.Start-1
	l.quoteDepth++
	value := l.annotation(tree.Root.First.First)
	l.quoteDepth--
	l.Tree, l.quoteOffset = outer, shift
	return value
}
