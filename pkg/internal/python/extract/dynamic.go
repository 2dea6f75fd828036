package extract

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/python/constant"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// importModule handles import_module(name, package).
func (c *computedFinder) importModule(call *syntax.Node, evaluate evaluator) constant.Value {
	var modules []constant.Value
	anchor := constant.Pattern(evaluate(c.Argument(call, 1, "package")))
	for _, name := range constant.Alternatives(evaluate(c.Argument(call, 0, "name"))) {
		module := resolveRelative(constant.Pattern(name), anchor)
		c.addDynamicImport(call, module)
		modules = append(modules, constant.Ref{Module: module})
	}
	return constant.Either(modules...)
}

// resolveRelative resolves a relative name against a package, as far as the file tells.
func resolveRelative(name, anchor string) string {
	rest := strings.TrimLeft(name, ".")
	level := len(name) - len(rest)
	if level == 0 || anchor == facts.PackageName || anchor == facts.ModuleName && level > 1 {
		return name
	}
	for ; level > 1; level-- {
		dot := strings.LastIndexByte(anchor, '.')
		if dot < 0 {
			return facts.Wildcard + "." + rest
		}
		anchor = anchor[:dot]
	}
	return strings.TrimSuffix(anchor+"."+rest, ".")
}

// builtinImport handles __import__(name, globals, locals, fromlist, level).
func (c *computedFinder) builtinImport(call *syntax.Node, evaluate evaluator) constant.Value {
	dots := ""
	if level := c.Argument(call, 4, "level"); level != nil {
		if count, err := strconv.ParseUint(c.Text(level), 10, 8); err == nil {
			dots = strings.Repeat(".", int(count))
		}
	}
	var modules []constant.Value
	for _, name := range constant.Alternatives(evaluate(c.Argument(call, 0, "name"))) {
		module := dots + constant.Pattern(name)
		c.addDynamicImport(call, module)
		modules = append(modules, constant.Ref{Module: module})
		for _, item := range constant.ContentsOf(evaluate(c.Argument(call, 3, "fromlist"))).Strings {
			if imported := (facts.DynamicImport{Module: module + "." + item, Line: c.line(call.Start), IfPresent: true}); !c.seen[imported] && !strings.Contains(module, facts.Wildcard) {
				c.seen[imported], c.out.DynamicImports = true, append(c.out.DynamicImports, imported)
			}
		}
	}
	if c.Argument(call, 3, "fromlist") == nil {
		return nil // it returns the top package then
	}
	return constant.Either(modules...)
}

// attach handles lazy_loader.attach(__name__, submodules, submod_attrs).
func (c *computedFinder) attach(call *syntax.Node, evaluate evaluator) constant.Value {
	outer := c.via
	c.via = "lazy_getattr"
	for _, name := range constant.ContentsOf(evaluate(c.Argument(call, frameworks.LazySubmodules.Position, frameworks.LazySubmodules.Keyword))).Strings {
		c.addDynamicImport(call, "."+name)
	}
	attributes := constant.Entries(evaluate(c.Argument(call, frameworks.LazyAttributes.Position, frameworks.LazyAttributes.Keyword)))
	for _, module := range slices.Sorted(maps.Keys(attributes)) {
		c.addDynamicImport(call, "."+module)
		for _, name := range constant.ContentsOf(attributes[module]).Strings {
			c.out.LazyNames = append(c.out.LazyNames, facts.LazyName{Name: name, Target: facts.Ref{Module: "." + module, Path: name}})
		}
	}
	c.via = outer
	return nil
}

func (c *computedFinder) addDynamicImport(call *syntax.Node, module string) {
	const longestModuleName = 1000
	if module == "" || len(module) > longestModuleName {
		module = facts.Wildcard
	}
	imported := facts.DynamicImport{Module: module, Line: c.line(call.Start)}
	if c.seen[imported] {
		return
	}
	c.seen[imported] = true
	if !c.Argument(call, 0, "name").IsString() {
		imported.Via = c.via
	}
	c.out.DynamicImports = append(c.out.DynamicImports, imported)
}

// lazyNames steps through a module's __getattr__ once for each name that it tests for (PEP 562).
func (c *computedFinder) lazyNames(interpreter *constant.Interpreter, module *constant.Scope) {
	parameters := c.moduleGetattr.Parameters()
	if len(parameters) == 0 {
		return
	}
	c.via = "lazy_getattr"
	names := c.namesTestedFor(c.Name(parameters[0]), func(n *syntax.Node) constant.Value { return interpreter.Evaluate(n, module) })
	for _, name := range names {
		for _, value := range interpreter.Call(c.moduleGetattr, module, constant.Text(name)) {
			if ref, ok := value.(constant.Ref); ok && !strings.Contains(ref.Module, facts.Wildcard) {
				c.out.LazyNames = append(c.out.LazyNames, facts.LazyName{Name: name, Target: facts.Ref(ref)})
			}
		}
	}
	if c.servesOtherNames(names) {
		interpreter.Call(c.moduleGetattr, module)
	}
}

// servesOtherNames reports whether __getattr__ has an import that the names it tests for did not explain.
func (c *computedFinder) servesOtherNames(tested []string) bool {
	return len(tested) == 0 || slices.ContainsFunc(c.calls, func(call *syntax.Node) bool {
		return !c.reached[call] && c.moduleGetattr.Start <= call.Start && call.End <= c.moduleGetattr.End
	})
}

// namesTestedFor collects the strings that __getattr__ compares its parameter with or looks it up in.
func (c *computedFinder) namesTestedFor(parameter string, evaluate evaluator) (names []string) {
	add := func(value constant.Value) {
		if text, known := constant.String(value); known {
			names = append(names, text)
		}
		names = append(names, constant.ContentsOf(value).Strings...)
	}
	c.moduleGetattr.Walk(func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Compare && c.IsName(n.First, parameter):
			add(evaluate(n.First.Next))
		case n.Kind == syntax.Subscript && c.IsName(n.Child(syntax.Index), parameter):
			add(evaluate(n.First))
		case n.Kind == syntax.Call && n.First.Kind == syntax.Attribute && c.IsName(n.Child(syntax.Args), parameter):
			add(evaluate(n.First.First))
		case n.Kind == syntax.For && n.Child(syntax.Iter).Kind == syntax.Call && c.Name(n.Child(syntax.Iter).First) == "items":
			// "for module, names in TABLE.items(): if name in names"
			for _, value := range constant.Entries(evaluate(n.Child(syntax.Iter).First.First)) {
				names = append(names, constant.ContentsOf(value).Strings...)
			}
		}
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// pytestPlugins handles the modules that a conftest has pytest import.
func (c *computedFinder) pytestPlugins() {
	if c.count(frameworks.PluginsVariable) == 0 {
		return
	}
	for n := range c.Root.Children(syntax.Body) {
		if n.Kind != syntax.Assign || !c.IsName(n.First, frameworks.PluginsVariable) {
			continue
		}
		n.Child(syntax.Value).Walk(func(item *syntax.Node) bool {
			if item.IsString() && c.StringValue(item) != "" {
				c.out.DynamicImports = append(c.out.DynamicImports, facts.DynamicImport{Module: c.StringValue(item), Line: c.line(item.Start)})
				c.out.Plugins = append(c.out.Plugins, c.StringValue(item))
			}
			return item.Kind == syntax.List || item.Kind == syntax.Tuple
		})
	}
}

// patchPaths fills in the patches whose targets are computed, as in patch(f"{MODULE}.name").
func (c *computedFinder) patchPaths(targets []*syntax.Node, evaluate evaluator) {
	for i := range c.out.Patches {
		patch := &c.out.Patches[i]
		if !patch.Computed {
			continue
		}
		target := targets[0]
		patch.Path, targets = constant.Pattern(evaluate(target)), targets[1:]
		ending := patch.Path[max(strings.LastIndexByte(patch.Path, '.'), 0):]
		if text := strings.TrimRight(c.Text(target), `"'`); strings.HasSuffix(text, ending) && strings.HasPrefix(ending, ".") {
			line, column := c.lines.Position(target.Start + uint32(len(text)-len(ending)+1))
			patch.NameLine, patch.NameColumn = line, column+1
		}
	}
}
