package extract

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// webFinder notes what a file has to do with routes.
type webFinder struct {
	*file
	web facts.Web
	// imported gives the dotted names of what the file imports from web frameworks.
	imported map[string]string
	tests    []*syntax.Node
}

// findWeb keeps the text of a file that imports a web framework, or that declares routes on what it gets from another file.
func (f *file) findWeb(has func(name string) bool) {
	w := webFinder{file: f}
	for i := range f.out.Imports {
		statement := &f.out.Imports[i]
		if top, _, _ := strings.Cut(statement.Module, "."); slices.Contains(frameworks.WebPackages, top) {
			if w.imported == nil {
				w.imported = map[string]string{}
			}
			if w.imported[statement.Binds()] = top; statement.Name != "" || statement.As != "" {
				w.imported[statement.Binds()] = strings.TrimSuffix(statement.Module+"."+statement.Name, ".")
			}
		}
	}
	isWeb := w.imported != nil || has(frameworks.URLPatterns) || has(frameworks.InstalledAppsSetting) || has(frameworks.RootURLsSetting)
	isWeb = isWeb || w.holdsPrefix()
	if !isWeb && !slices.ContainsFunc(frameworks.RouterCalls, has) && !has("mount") && !has("router") && !has("route") && !w.hasRouteDecorator() {
		return
	}
	w.visit(f.Root, nil)
	if isWeb || w.web.HasRouter {
		slices.Sort(w.web.Declarations)
		w.web.Source = w.withoutTests()
		f.out.Web = new(w.web)
	}
}

// holdsPrefix reports whether the file may compute the start of a path for another: it defines settings, or has PREFIX = f"/api/{VERSION}".
func (w *webFinder) holdsPrefix() bool {
	for n := w.Root.First; n != nil; n = n.Next {
		if n.Kind == syntax.ImportFrom && strings.Contains(w.Text(n), frameworks.SettingsClass) {
			return true
		} else if n.Kind != syntax.Assign && n.Kind != syntax.AnnAssign {
			continue
		}
		if value := n.Child(syntax.Value); value.Is(syntax.JoinedStr) || value.Is(syntax.BinOp) {
			if start := value.First; start.IsString() && strings.HasPrefix(w.StringValue(start), "/") || start != nil && start.Next.IsString() && strings.HasPrefix(w.StringValue(start.Next), "/") {
				return true
			}
		}
	}
	return false
}

// hasRouteDecorator reports whether some decorator is given a path, or calls a method that has the name of a route's.
func (w *webFinder) hasRouteDecorator() bool {
	code := &w.out.Code
	for i := range code.Functions {
		for decorator := range code.Items(code.Functions[i].Decorators) {
			call := code.Exprs[decorator]
			if call.Op != facts.OpCall {
				continue
			}
			callee, first := code.Exprs[call.A], code.Exprs[code.Argument(facts.ID(call.B), 0, 0)]
			if callee.Op == facts.OpAttribute && slices.Contains(frameworks.RouteDecorators, code.Words[callee.B]) ||
				first.Op == facts.OpText && strings.HasPrefix(code.Texts[first.A].Value, "/") {
				return true
			}
		}
	}
	return false
}

// visit looks at the children of n. function is the outermost def around them, or nil.
func (w *webFinder) visit(n, function *syntax.Node) {
	for c := n.First; c != nil; c = c.Next {
		around := function
		if around == nil && n.IsFunction() && c.Field == syntax.Body {
			around = n
		}
		if c.Kind == syntax.Call {
			w.noteCall(c, around)
		} else if c.Field == syntax.Decorators && around == nil && strings.Contains(w.Name(c), frameworks.RegistersWord) {
			w.web.Registers = true
		}
		if c.IsFunction() && frameworks.IsTestFunction(w.Name(c)) && !w.isDecoratedAsRoute(c) && (n.Kind == syntax.ClassDef || strings.Contains(w.Text(c), "assert")) {
			w.tests = append(w.tests, c)
		} else if c.First != nil {
			w.visit(c, around)
		}
	}
}

func (w *webFinder) isDecoratedAsRoute(def *syntax.Node) bool {
	return slices.ContainsFunc(slices.Collect(def.Children(syntax.Decorators)), w.isRouteDecorator)
}

// isRouteDecorator tells @app.patch("/cart") from @mock.patch("shop.cart"). A project's own decorator counts if it is given a path.
func (w *webFinder) isRouteDecorator(call *syntax.Node) bool {
	if call.Kind != syntax.Call || call.First.Next == nil {
		return false
	}
	name, first := w.Name(call.First), call.Child(syntax.Args)
	isMethod := call.First.Kind == syntax.Attribute && slices.Contains(frameworks.RouteDecorators, name)
	switch {
	case call.Field != syntax.Decorators && (!isMethod || !strings.HasSuffix(name, "route")):
		return false
	case first.IsString():
		return w.StringValue(first) == "" && isMethod || strings.HasPrefix(w.StringValue(first), "/")
	case call.Field != syntax.Decorators:
		return first.Is(syntax.JoinedStr) || first.Is(syntax.BinOp)
	}
	return isMethod && !frameworks.IsTestTool(pyname.Last(w.Dotted(call.First.First))) && !strings.Contains(w.Text(call.First), "mock")
}

func (w *webFinder) noteCall(call, function *syntax.Node) {
	name := w.Name(call.First)
	w.web.Registers = w.web.Registers || function == nil && strings.Contains(name, frameworks.RegistersWord)
	isMethod := call.First.Kind == syntax.Attribute
	if first := call.Child(syntax.Args); w.isRouteDecorator(call) || isMethod && (slices.Contains(frameworks.RouterCalls, name) ||
		name == "mount" && first.IsString() && strings.HasPrefix(w.StringValue(first), "/")) {
		w.web.Declarations, w.web.HasRouter = append(w.web.Declarations, w.line(call.Start)), true
		return
	}
	w.web.HasRouter = w.web.HasRouter || isMethod && name == frameworks.RegistersWord && strings.HasSuffix(w.Name(call.First.First), "router")
	root := call.First
	for root.Kind == syntax.Attribute {
		root = root.First
	}
	if root.Kind != syntax.Name || w.imported[w.Name(root)] == "" {
		return
	}
	dotted := w.imported[w.Name(root)] + strings.TrimPrefix(w.Dotted(call.First), w.Name(root))
	if _, isRouter := frameworks.Find(frameworks.Routers, dotted); isRouter {
		if w.web.HasRouter = true; function != nil {
			w.web.Factories = append(w.web.Factories, w.line(function.Start))
		}
	}
	switch meaning, _ := frameworks.Find(frameworks.RouteCalls, dotted); meaning {
	case frameworks.MakesPath, frameworks.MakesRegexpPath:
		w.web.Declarations = append(w.web.Declarations, w.line(call.Start))
	case frameworks.MakesRoute, frameworks.MakesSocketRoute, frameworks.MakesMount:
		w.web.Declarations, w.web.HasRouter = append(w.web.Declarations, w.line(call.Start)), true
	}
}

func (w *webFinder) withoutTests() string {
	var text strings.Builder
	done := uint32(0)
	for _, test := range w.tests {
		if body := test.Child(syntax.Body); body != nil && body.Child(syntax.Decorators) == nil && body.Start >= done && test.End >= body.Start {
			text.WriteString(w.Source[done:body.Start] + "pass")
			text.WriteString(strings.Repeat("\n", w.line(test.End-1)-w.line(body.Start)))
			done = test.End
		}
	}
	if done == 0 {
		return w.Source
	}
	return text.String() + w.Source[done:]
}
