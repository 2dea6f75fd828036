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
	if !isWeb && !slices.ContainsFunc(frameworks.RouterCalls, has) && !has("mount") && !has("router") && !w.hasRouteDecorator() {
		return
	}
	w.visit(f.Root, nil)
	if isWeb || w.web.HasRouter {
		w.web.Source = w.withoutTests()
		f.out.Web = new(w.web)
	}
}

// hasRouteDecorator reports whether some decorator is a call of a method that has the name of a route's.
func (w *webFinder) hasRouteDecorator() bool {
	code := &w.out.Code
	for i := range code.Functions {
		for decorator := range code.Items(code.Functions[i].Decorators) {
			if call := code.Exprs[decorator]; call.Op == facts.OpCall && code.Exprs[call.A].Op == facts.OpAttribute &&
				slices.Contains(frameworks.RouteDecorators, code.Words[code.Exprs[call.A].B]) {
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

// isRouteDecorator tells @app.patch("/cart") from @mock.patch("shop.cart").
func (w *webFinder) isRouteDecorator(call *syntax.Node) bool {
	if call.Kind != syntax.Call || call.Field != syntax.Decorators || call.First.Kind != syntax.Attribute || !slices.Contains(frameworks.RouteDecorators, w.Name(call.First)) {
		return false
	}
	if first := call.Child(syntax.Args); first.IsString() {
		return w.StringValue(first) == "" || w.StringValue(first)[0] == '/'
	}
	return !frameworks.IsTestTool(pyname.Last(w.Dotted(call.First.First))) && !strings.Contains(w.Text(call.First), "mock")
}

func (w *webFinder) noteCall(call, function *syntax.Node) {
	name := w.Name(call.First)
	w.web.Registers = w.web.Registers || function == nil && strings.Contains(name, frameworks.RegistersWord)
	isMethod := call.First.Kind == syntax.Attribute
	if first := call.Child(syntax.Args); isMethod && (slices.Contains(frameworks.RouterCalls, name) || w.isRouteDecorator(call) ||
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
