package routing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// Find returns a program's routes, and the lines that may add to them in ways that were not followed.
func Find(program *imports.Program) (routes []index.Route, gaps []index.RouteGap) {
	var web []*imports.Module
	steps, hasRoutes := baseSteps, false
	for _, m := range program.Modules {
		if found := m.Facts.Web; found != nil && !m.IsStub() {
			web, steps = append(web, m), steps+stepsPerLine*m.Facts.Lines
			hasRoutes = hasRoutes || found.HasRouter || found.Declarations != nil || hasURLPatterns(m)
		}
	}
	if !hasRoutes || !slices.ContainsFunc(web, importsFramework) {
		return nil, nil
	}
	in := &interpreter{
		program: program, modules: make([]*module, len(program.Modules)), called: map[place]bool{},
		registered: map[registryKey][]value{}, marks: map[*function]*dict{}, ruledOut: map[*syntax.Node]*module{}, listed: map[place]bool{},
		handlers: map[value]*description{}, seen: map[index.RouteKey]bool{}, mounts: map[string][]string{},
	}
	in.at = place{in.moduleOf(web[0]), 1}
	// A bug that one project triggers must not end the scan.
	defer func() {
		if r := recover(); r != nil {
			in.addGap(in.at, fmt.Sprint("internal error: ", r), index.RouteGap{})
			routes, gaps = in.routes, in.gaps
		}
	}()
	// Each stage has its own budget, so that one costly module does not hide every route.
	for _, stage := range []func([]*imports.Module){in.startDjango, in.startApps, in.listDjango, func([]*imports.Module) { in.listApps() }} {
		in.steps = steps
		stage(web)
	}
	in.listUnreached(web)
	return in.routes, in.gaps
}

func importsFramework(m *imports.Module) bool {
	for i := range m.Facts.Imports {
		if top, _, _ := strings.Cut(m.Facts.Imports[i].Module, "."); slices.Contains(frameworks.WebPackages, top) {
			return true
		}
	}
	return false
}

// startApps runs the modules that make or fill a router, and then the factories that nothing has called.
func (in *interpreter) startApps(web []*imports.Module) {
	for _, m := range web {
		if m.Facts.Web.HasRouter {
			in.runModule(in.moduleOf(m))
		}
	}
	for _, other := range web {
		for _, line := range other.Facts.Web.Factories {
			if m := in.moduleOf(other); !in.called[place{m, line}] && m.definitions[line] != nil {
				in.at = place{m, line}
				factory := &function{module: m, name: m.name(m.definitions[line]), line: line, around: &m.scope}
				in.callFunction(factory, arguments{keywords: dict{isOpen: true}, at: in.at})
			}
		}
	}
}

// listUnreached adds a gap for each declaration that led to no route.
func (in *interpreter) listUnreached(web []*imports.Module) {
	for n, m := range in.ruledOut {
		for _, line := range m.Facts.Web.Declarations {
			if m.lineOf(n) <= line && line <= m.lines.Line(max(n.End, 1)-1) {
				in.listed[place{m, line}] = true
			}
		}
	}
	for _, m := range web {
		for _, line := range m.Facts.Web.Declarations {
			if at := (place{in.moduleOf(m), line}); !in.listed[at] {
				in.addGap(at, "it declares a route that was not seen to reach an app", index.RouteGap{})
			}
		}
	}
	if in.exhaustedAt.module != nil {
		in.addGap(in.exhaustedAt, "the code that builds the routes takes too many steps", index.RouteGap{})
	}
	slices.SortStableFunc(in.gaps, func(a, b index.RouteGap) int { return cmp.Or(a.Module-b.Module, a.Line-b.Line) })
	in.gaps = slices.Compact(in.gaps)
}

func (in *interpreter) addGap(at place, reason string, gap index.RouteGap) {
	gap.Module, gap.Line, gap.Reason = at.module.ID, at.line, reason
	in.gaps = append(in.gaps, gap)
}
