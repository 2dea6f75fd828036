package breakage

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/fileref"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// lostRoute is the kind of a line that names a route which is gone.
const lostRoute index.DanglingKind = "route"

// addLostRoutes reports the lines that still ask for the URL of a name that no route has any more.
func (b *finder) addLostRoutes() {
	if len(b.Files) == 0 || index.Count(b.Before.Index, index.Routes) == 0 || b.hasSameRoutes() {
		return
	}
	named := map[string][]index.FileSite{}
	for _, route := range index.All(b.Before.Index, index.Routes) {
		if route.Name != "" && !strings.Contains(route.Name, index.UnknownPart) {
			named[route.Name] = append(named[route.Name], route.NamedAt...)
		}
	}
	routes := index.All(b.After.Index, index.Routes)
	for _, route := range routes {
		delete(named, route.Name)
	}
	// A file that does not parse may seem to have lost its routes.
	if len(named) == 0 || slices.ContainsFunc(b.Files, func(file *File) bool {
		return file.NewModule >= 0 && b.After.Summary(file.NewModule).Status != index.StatusOK
	}) {
		return
	}
	gaps := b.newRouteGaps()
	for _, name := range slices.Sorted(maps.Keys(named)) {
		isUnsure := slices.ContainsFunc(gaps, func(gap index.RouteGap) bool { return strings.HasPrefix(name, gap.Namespace) }) ||
			slices.ContainsFunc(routes, func(route index.Route) bool { return mayBeNamed(&route, name) }) ||
			slices.ContainsFunc(named[name], func(site index.FileSite) bool { return site.Role == facts.NamesInString })
		for _, file := range b.filesNaming(named[name]) {
			b.addRouteNames(file, name, isUnsure)
		}
	}
}

// hasSameRoutes reports whether both sides have the same text for each route, which saves decoding them.
func (b *finder) hasSameRoutes() bool {
	before, after := index.Read(b.Before.Index, index.Routes), index.Read(b.After.Index, index.Routes)
	isSame := before.Len() == after.Len()
	for i := 0; isSame && i < before.Len(); i++ {
		isSame = bytes.Equal(before.Raw(i), after.Raw(i))
	}
	return isSame
}

// mayBeNamed reports whether a route whose name is only partly known may have some name.
func mayBeNamed(route *index.Route, name string) bool {
	if first := strings.Index(route.Name, index.UnknownPart); first >= 0 {
		return strings.HasPrefix(name, route.Name[:first]) && strings.HasSuffix(name, route.Name[strings.LastIndex(route.Name, index.UnknownPart)+len(index.UnknownPart):])
	}
	return route.IsLoose && route.Name != "" && (strings.HasSuffix(name, ":"+route.Name) || strings.HasSuffix(name, "."+route.Name))
}

// newRouteGaps returns the lines that may add named routes unseen, and that were followed or absent before.
func (b *finder) newRouteGaps() []index.RouteGap {
	had := map[string]bool{}
	for _, gap := range index.All(b.Before.Index, index.RouteGaps) {
		had[b.Before.Path(gap.Module)+" "+b.Before.LineText(gap.Module, gap.Line)] = true
	}
	return slices.DeleteFunc(index.All(b.After.Index, index.RouteGaps), func(gap index.RouteGap) bool {
		return gap.IsNameKnown || had[b.After.Path(gap.Module)+" "+b.After.LineText(gap.Module, gap.Line)]
	})
}

func (b *finder) addRouteNames(file int, name string, isUnsure bool) {
	reason, lines := "there is no route named "+name, b.After.File(file).Lines
	if c := b.codeOf(b.After, file); c != nil {
		for _, path := range c.stringsEqualTo(name) {
			at := slices.IndexFunc(frameworks.RouteNamers, func(namer frameworks.RouteNamer) bool { return namer.Name == c.calleeOf(path) })
			if parent := path.up().node(); at >= 0 && (parent.First.Next == path.node() || c.Name(parent) == frameworks.RouteNamers[at].Argument.Keyword) {
				b.add(b.useAt(file, c.Lines.Line(path.node().Start), lostRoute, name, isUnsure || !b.importsAny(file, frameworks.RouteNamers[at].Packages)), reason)
			} else if parent.Kind == syntax.Assign && strings.ContainsAny(name, ":.") { // a setting, or an attribute of a view
				b.add(b.useAt(file, c.Lines.Line(path.node().Start), lostRoute, name, true), reason)
			}
		}
	} else if lines != nil && workspace.IsTemplate(b.After.Path(file)) && strings.Contains(lines.Source(), name) {
		// With "as", Django's tag gives an empty string and raises nothing.
		stored := regexp.MustCompile(`^[^%}]*\sas\s+\w+\s*%}`)
		for _, ref := range fileref.InTemplate(lines.Source()) {
			if (ref.Kind == fileref.RouteName || ref.Kind == fileref.Endpoint && !ref.MayBeData) && ref.Text == name {
				b.report(view.ModuleCode(file), lines.Line(uint32(ref.Offset)), string(lostRoute), reason, isUnsure || stored.MatchString(lines.Source()[ref.Offset:]))
			}
		}
	}
}

// importsAny reports whether a module imports from one of some packages. It does if there are none.
func (b *finder) importsAny(module int, packages []string) bool {
	return packages == nil || importsFrom(b.After, module, packages)
}

func importsFrom(v *view.View, module int, packages []string) bool {
	return slices.ContainsFunc(index.Get(v.Index, index.Imports, module), func(edge index.Edge) bool {
		top, _, _ := strings.Cut(edge.Module, ".")
		return edge.Kind != facts.TypeOnly && slices.Contains(packages, top)
	})
}
