package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

// guards looks at the code around a dangling use. The use is expected to fail if that code catches or asserts the
// error, or tests for the name first. It is a fallback if it runs only on another version or platform, or after a failed import.
func guards(tree *syntax.Tree, lines *source.Lines, use *index.Dangling) (expected, isFallback bool) {
	raised := ruleFor(use.Kind).raises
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
		return names(caught, raised...) || isImport && (caught == nil || names(caught, "Exception", "BaseException"))
	}
	expects := func(call *syntax.Node) bool {
		return call.Is(syntax.Call) && (strings.Contains(strings.ToLower(tree.Name(call.First)), "raises") || tree.Name(call.First) == "suppress") &&
			slices.ContainsFunc(slices.Collect(call.Children(syntax.Args)), func(n *syntax.Node) bool {
				return n.Kind != syntax.Lambda && (names(n, raised...) || names(n, "Exception"))
			})
	}
	holds := func(n *syntax.Node) bool {
		return lines.Line(n.Start) <= use.Line && use.Line <= lines.Line(max(n.End, 1)-1)
	}
	expected = asksFor(tree, pyname.Last(use.Name))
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
		case syntax.If:
			isFallback = isFallback || names(n.First, "version_info", "__version__", "platform")
		case syntax.ExceptHandler:
			isFallback = isFallback || names(n.Child(syntax.Type), "ImportError", "ModuleNotFoundError")
		case syntax.FunctionDef, syntax.AsyncFunctionDef:
			expected = slices.ContainsFunc(slices.Collect(n.Children(syntax.Decorators)), func(d *syntax.Node) bool { return names(d, "xfail", "XFAIL", "expectedFailure") })
		}
		return true
	})
	return expected, isFallback
}

// asksFor reports whether a file anywhere tests if a name exists.
func asksFor(tree *syntax.Tree, name string) (asks bool) {
	isName := func(n *syntax.Node) bool { return n.IsString() && strings.HasSuffix("."+tree.StringValue(n), "."+name) }
	tree.Root.Walk(func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Compare && (n.Op == syntax.In || n.Op == syntax.NotIn):
			asks = asks || isName(n.First) && n.First.Next.Is(syntax.Call) && slices.Contains([]string{"dir", "globals", "vars"}, tree.Name(n.First.Next.First))
		case n.Kind != syntax.Call:
		case tree.Name(n.First) == "hasattr", tree.Name(n.First) == "getattr" && tree.Argument(n, 2, "") != nil:
			asks = asks || isName(tree.Argument(n, 1, ""))
		case tree.Name(n.First) == "find_spec", tree.Name(n.First) == "importorskip":
			asks = asks || isName(tree.Argument(n, 0, ""))
		}
		return !asks
	})
	return asks
}
