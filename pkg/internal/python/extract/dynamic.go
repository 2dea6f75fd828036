package extract

import (
	"strconv"
	"strings"

	"codemap/pkg/internal/python/constant"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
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

// locate handles resolve_name("a.b:c") and locate("a.b.c"). Without a colon, any start of the name may be the module.
func (c *computedFinder) locate(call *syntax.Node, evaluate evaluator) constant.Value {
	for _, name := range constant.Alternatives(evaluate(c.Argument(call, 0, "name"))) {
		module, _, _ := strings.Cut(constant.Pattern(name), ":")
		for ; module != ""; module = pyname.Parent(module) {
			if imported := (facts.DynamicImport{Module: module, Line: c.line(call.Start), IfPresent: true}); !c.seen[imported] {
				c.seen[imported], c.out.DynamicImports = true, append(c.out.DynamicImports, imported)
			}
		}
	}
	return nil
}

// resolveRelative resolves import_module's relative name against its package
// argument. The name stays relative if that argument is the file's own package.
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
		return nil // without a fromlist, __import__("a.b") returns a
	}
	return constant.Either(modules...)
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
