package extract

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/python/constant"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// setup handles setuptools' setup().
func (c *computedFinder) setup(call *syntax.Node, evaluate evaluator) constant.Value {
	arguments := map[string]constant.Value{}
	for keyword := range call.Children(syntax.Keywords) {
		if name := c.Name(keyword); name != "" {
			arguments[name] = evaluate(keyword.First)
		} else {
			maps.Copy(arguments, constant.Entries(evaluate(keyword.First)))
		}
	}
	setup := &facts.Setup{
		Packages:    constant.ContentsOf(arguments[frameworks.SetupPackages]).Strings,
		Requires:    constant.ContentsOf(arguments[frameworks.SetupRequires]).Strings,
		EntryPoints: c.entryPoints(arguments[frameworks.SetupEntryPoints], c.line(call.Start)),
		Scripts:     constant.ContentsOf(arguments[frameworks.SetupScripts]).Strings,
		Extensions:  c.extensions(),
	}
	if name, known := constant.String(arguments[frameworks.SetupName]); known {
		setup.Name = name
	}
	extras := constant.Entries(arguments[frameworks.SetupExtras])
	for _, extra := range slices.Sorted(maps.Keys(extras)) {
		setup.Requires = append(setup.Requires, constant.ContentsOf(extras[extra]).Strings...)
	}
	dirs := constant.Entries(arguments[frameworks.SetupPackageDirs])
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		if dir, known := constant.String(dirs[name]); known {
			setup.PackageDirs = append(setup.PackageDirs, facts.PackageDir{Package: name, Dir: dir})
		}
	}
	c.out.Setup = setup
	return nil
}

// extensions returns the names of the compiled modules that the file declares, as in Extension("shop._speedups", ...).
func (c *computedFinder) extensions() (names []string) {
	c.Root.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.Call && strings.HasSuffix(c.Name(n.First), frameworks.SetupExtension) {
			if name := c.Argument(n, 0, frameworks.SetupName); name.IsString() {
				names = append(names, c.StringValue(name))
			}
		}
		return true
	})
	return names
}

// entryPoints reads a dictionary of groups, or one string with a [section] for each.
func (c *computedFinder) entryPoints(value constant.Value, callLine int) (points []facts.EntryPoint) {
	add := func(group, text string) {
		for line := range strings.Lines(text) {
			name, target, isEntry := strings.Cut(strings.TrimSpace(line), "=")
			if !isEntry {
				if strings.HasPrefix(name, "[") {
					group = strings.Trim(name, "[]")
				}
				continue
			}
			point := facts.EntryPoint{Group: group, Name: strings.TrimSpace(name), Target: strings.TrimSpace(target), Line: callLine}
			if offset := strings.Index(c.Source, strings.TrimSpace(line)); offset >= 0 {
				point.Line = c.line(uint32(offset))
			}
			points = append(points, point)
		}
	}
	if text, known := constant.String(value); known {
		add("", text)
	}
	groups := constant.Entries(value)
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		if text, known := constant.String(groups[group]); known {
			add(group, text)
		}
		for _, text := range constant.ContentsOf(groups[group]).Strings {
			add(group, text)
		}
	}
	return points
}
