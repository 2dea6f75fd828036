package change

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

var raisedBy = map[index.DanglingKind][]string{
	index.MissingModule: {"ImportError", "ModuleNotFoundError"}, index.MissingImport: {"ImportError"}, index.MissingName: {"NameError"},
	index.MissingAttribute: {"AttributeError"}, index.MissingPatch: {"AttributeError", "ImportError", "ModuleNotFoundError"}, index.MisfitCall: {"TypeError"},
}

// IsExpected reports whether the code around a dangling use reckons with its failing:
// it catches or expects that very error, or asks for the name first.
func IsExpected(tree *syntax.Tree, lines *source.Lines, use *index.Dangling) bool {
	isImport := use.Kind == index.MissingModule || use.Kind == index.MissingImport
	names := func(n *syntax.Node, wanted ...string) (found bool) {
		n.Walk(func(inner *syntax.Node) bool {
			found = found || slices.Contains(wanted, tree.Name(inner))
			return !found
		})
		return found
	}
	// "except Exception" around a call hides its failure rather than expecting it; around an import it is an idiom.
	catches := func(handler *syntax.Node) bool {
		caught := handler.Child(syntax.Type)
		return names(caught, raisedBy[use.Kind]...) || isImport && (caught == nil || names(caught, "Exception", "BaseException"))
	}
	expects := func(call *syntax.Node) bool {
		return call.Is(syntax.Call) && (strings.Contains(strings.ToLower(tree.Name(call.First)), "raises") || tree.Name(call.First) == "suppress") &&
			slices.ContainsFunc(slices.Collect(call.Children(syntax.Args)), func(n *syntax.Node) bool {
				return n.Kind != syntax.Lambda && (names(n, raisedBy[use.Kind]...) || names(n, "Exception"))
			})
	}
	asks := func(test *syntax.Node) bool {
		return names(test, "hasattr", "getattr", "dir", "globals", "find_spec") && strings.Contains(tree.Text(test), use.Name[strings.LastIndexByte(use.Name, '.')+1:])
	}
	holds := func(n *syntax.Node) bool {
		return lines.Line(n.Start) <= use.Line && use.Line <= lines.Line(max(n.End, 1)-1)
	}
	expected := false
	tree.Root.Walk(func(n *syntax.Node) bool {
		if n != tree.Root && (expected || !holds(n)) {
			return false
		}
		switch n.Kind {
		case syntax.Try, syntax.TryStar:
			expected = slices.ContainsFunc(slices.Collect(n.Children(syntax.Body)), holds) && slices.ContainsFunc(slices.Collect(n.Children(syntax.Handlers)), catches)
		case syntax.With, syntax.AsyncWith:
			expected = slices.ContainsFunc(slices.Collect(n.Children(syntax.Items)), func(item *syntax.Node) bool { return expects(item.First) })
		case syntax.Call:
			expected = expects(n)
		case syntax.If, syntax.IfExp:
			expected = asks(n.Child(syntax.Test))
		case syntax.BoolOp:
			expected = asks(n.First)
		case syntax.FunctionDef, syntax.AsyncFunctionDef:
			expected = slices.ContainsFunc(slices.Collect(n.Children(syntax.Decorators)), func(d *syntax.Node) bool { return names(d, "xfail", "XFAIL", "expectedFailure") })
		}
		return true
	})
	return expected
}
