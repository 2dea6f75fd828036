package extract

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/constant"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/lower"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// callHandler records what a call means. evaluate gives the values of its arguments.
type callHandler func(call *syntax.Node, evaluate evaluator) constant.Value

type evaluator = func(*syntax.Node) constant.Value

// computedFinder finds the facts that take evaluation: __all__, dynamic imports,
// lazily served names and the arguments of setup().
type computedFinder struct {
	*file
	handlers map[*syntax.Node]callHandler
	calls    []*syntax.Node // the keys of handlers, in source order
	reached  map[*syntax.Node]bool
	seen     map[facts.DynamicImport]bool
	via      string // the facts.DynamicImport.Via of the imports that are found now
	count    func(word string) int
}

func (f *file) computedFacts(lowered *lower.Lowerer) {
	c := computedFinder{file: f, count: lowered.Count, via: "constant"}
	c.findCalls()
	literalExports, hasExports := c.literalExports()
	f.out.Exports = literalExports
	needsModule := f.moduleGetattr != nil || len(lowered.ComputedTargets) > 0 || hasExports && literalExports == nil || slices.ContainsFunc(c.calls, hasComputedArgument)
	c.reached, c.seen = map[*syntax.Node]bool{}, map[facts.DynamicImport]bool{}
	interpreter := constant.New(f.Tree, c.calls, func(call *syntax.Node, evaluate evaluator) constant.Value {
		c.reached[call] = true
		return c.handlers[call](call, evaluate)
	})
	if needsModule {
		module := interpreter.RunModule(f.moduleGetattr)
		if hasExports && f.out.Exports == nil {
			f.out.Exports = exportsOf(module.Lookup("__all__"))
		}
		if f.moduleGetattr != nil {
			c.lazyNames(interpreter, module)
		}
		c.patchPaths(lowered.ComputedTargets, func(n *syntax.Node) constant.Value { return interpreter.Evaluate(n, module) })
	}
	c.via = "constant"
	for _, call := range c.calls {
		if !c.reached[call] {
			c.handlers[call](call, func(n *syntax.Node) constant.Value {
				if n.IsString() { // known even when the interpreter's budget is spent
					return constant.Text(f.StringValue(n))
				}
				return interpreter.Evaluate(n, new(constant.Scope))
			})
		}
	}
	slices.SortStableFunc(f.out.DynamicImports, func(a, b facts.DynamicImport) int { return a.Line - b.Line })
}

// hasComputedArgument reports whether a call's arguments mention a variable. If none does, the module need not be interpreted.
func hasComputedArgument(call *syntax.Node) (found bool) {
	for argument := call.First.Next; argument != nil; argument = argument.Next {
		argument.Walk(func(n *syntax.Node) bool {
			found = found || n.Kind == syntax.Name
			return !found
		})
	}
	return found
}

// findCalls finds the calls that have a handler. Few files have any, so it checks the file's words and imports before it walks the tree.
func (c *computedFinder) findCalls() {
	origins := map[string]string{"__import__": "__import__"}
	mentioned := c.count("__import__")+c.count("import_module")+c.count("run_module")+c.count("resolve_name")+c.count("pydoc") > 0 ||
		slices.ContainsFunc(frameworks.ImportFunctions(), func(name string) bool { return c.count(name) > 0 })
	for i := range c.out.Imports {
		top, _, _ := strings.Cut(c.out.Imports[i].Module, ".")
		mentioned = mentioned || frameworks.HasDeclaringCalls(top)
	}
	if !mentioned {
		return
	}
	for i := range c.out.Imports {
		imported := &c.out.Imports[i]
		if imported.Name == "" && imported.As == "" {
			origins[imported.Binds()] = imported.Binds()
		} else {
			origins[imported.Binds()] = strings.TrimSuffix(imported.Module+"."+imported.Name, ".")
		}
	}
	c.handlers = map[*syntax.Node]callHandler{}
	origin := func(n *syntax.Node) string {
		dotted := c.Dotted(n)
		variable, _, _ := strings.Cut(dotted, ".")
		if start, ok := origins[variable]; ok {
			return start + dotted[len(variable):]
		}
		return ""
	}
	c.Root.Walk(func(n *syntax.Node) bool {
		function := origin(n)
		switch isImporter := strings.HasSuffix(function, "import_module") && n.Flags == 0; {
		case n.Kind == syntax.Assign && n.First.Kind == syntax.Name && c.handlerFor(origin(n.First.Next)) != nil:
			origins[c.Name(n.First)] = origin(n.First.Next)
			return false
		case n.Kind == syntax.Call && c.handlerFor(origin(n.First)) != nil:
			c.handlers[n], c.calls = c.handlerFor(origin(n.First)), append(c.calls, n)
		case isImporter && n.Field != syntax.Func: // as in map(import_module, names)
			c.out.DynamicImports = append(c.out.DynamicImports, facts.DynamicImport{Module: facts.Wildcard, Line: c.line(n.Start)})
		}
		return true
	})
}

func (c *computedFinder) handlerFor(function string) callHandler {
	switch effect := frameworks.CallNamed(function).Effect; {
	case effect == frameworks.DeclaresProject:
		return c.setup
	case effect == frameworks.AttachesLazyNames:
		return c.attach
	case effect == frameworks.ImportsModule, function == "runpy.run_module":
		return c.importModule
	case frameworks.LocatesByName(function):
		return c.locate
	}
	switch pyname.Last(function) {
	case "import_module":
		return c.importModule
	case "__import__":
		return c.builtinImport
	}
	return nil
}
