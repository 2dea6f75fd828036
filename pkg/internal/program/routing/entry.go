package routing

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// entry is a route, or a group of them, as one line declares it.
type entry struct {
	at place
	segment
	name    string // for a group, its namespace
	methods []string
	handler value
	// children is a list of entries or a router. It is nil for a route.
	children value
	// hasOwnPrefix is set if the group's pattern takes the place of its router's prefix.
	hasOwnPrefix  bool
	isConditional bool
	// isMount is set if the group takes every path below its own, even one for which it has no route.
	isMount bool
	// isCopy is set if the group copies a router's entries, of which there were then as many as copied.
	isCopy bool
	copied int
	// doubt says why the entry may stand for routes that are not known.
	doubt string

	isEndpoint            bool
	namedAfter, pathAfter []index.SymbolID
	// isListed is shared by an entry and its copies.
	isListed *bool
}

func (in *interpreter) newEntry(at place, style patternStyle, pattern string) *entry {
	in.entries++
	return &entry{at: at, segment: segment{style, pattern}, isConditional: in.doubt > 0, isListed: new(bool)}
}

func (in *interpreter) libraryEntry(at place, row frameworks.LibraryRoute, filler string) *entry {
	e := in.newEntry(at, djangoPath, strings.Replace(row.Pattern, "{}", filler, 1))
	if e.name, e.handler, e.methods = strings.Replace(row.Name, "{}", filler, 1), outside(row.Handler), strings.Fields(row.Methods); row.IsRegexp {
		e.style = djangoRegexp
	}
	return e
}

// attribute returns an attribute of Django's URLPattern or URLResolver, or nil.
func (e *entry) attribute(name string) value {
	if name == "name" && e.children == nil && e.name != "" {
		return e.name
	}
	return unknown{}
}

// taken returns the entries of a router that a group has. The order in which modules run is not sure,
// so only what the group's own module adds too late is left out.
func (in *interpreter) taken(group *entry, items []value, m mount) []value {
	if !group.isCopy || group.copied >= len(items) {
		return items
	}
	kept := slices.Clone(items[:group.copied])
	for _, item := range items[group.copied:] {
		if late, is := item.(*entry); is && late.at.module == group.at.module {
			in.listed[late.at] = true
			in.addGapIn(m, late.at, "it adds to a router that is included already, which has no effect before FastAPI 0.137")
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}

// mount is where some entries lie in an app.
type mount struct {
	app       string
	segments  []segment
	namespace string // ends with its separator
	// at is the line that includes the entries.
	at            place
	isConditional bool
	// unknownAt is the first line on the way whose prefix or namespace has an unknown part.
	unknownAt place
	// isLoose is set if nothing includes the entries, so that the unknown start of their paths has its gap already.
	isLoose bool
	// isInCopy is set for the entries of a router that is copied. Its mounts are not.
	isInCopy bool
	// around holds the lists and routers on the way, to stop at a cycle.
	around []value
}

// inside returns the mount of a group's entries.
func (m mount) inside(group *entry, separator string) mount {
	m.segments, m.around = append(slices.Clip(m.segments), group.segment), append(slices.Clip(m.around), group.children)
	if m.at, m.isConditional = group.at, m.isConditional || group.isConditional; group.name != "" {
		m.namespace += group.name + separator
	}
	m.notePart(group.text+group.name, group.at)
	return m
}

func (m *mount) notePart(text string, at place) {
	if !isKnown(text) && !m.isLoose {
		m.unknownAt = cmp.Or(m.unknownAt, at)
	}
}

// listEntries adds the routes of a list.
func (in *interpreter) listEntries(items []value, m mount) {
	for _, item := range items {
		switch item := item.(type) {
		case *entry:
			in.listEntry(item, m)
		case hole:
			in.addGapIn(m, item.place, "it adds routes that could not be worked out")
		case unknown:
			in.addGapIn(m, cmp.Or(item.place, m.at), "it adds routes that could not be worked out")
		default:
			in.addGapIn(m, m.at, "it adds routes that could not be worked out")
		}
	}
}

func (in *interpreter) listEntry(e *entry, m mount) {
	if !in.spend(1 + len(m.segments)) {
		return
	}
	*e.isListed, in.listed[e.at] = true, true
	if e.doubt != "" {
		in.addGapIn(m.inside(e, ":"), e.at, e.doubt)
	}
	switch children := e.children.(type) {
	case nil:
		in.listRoute(e, m)
	case *list:
		if !slices.Contains(m.around, e.children) {
			in.listEntries(children.items, m.inside(e, ":"))
		}
	default:
		if r := routerOf(children); r == nil {
			in.addGapIn(m.inside(e, ":"), e.at, "it includes routes that could not be worked out")
		} else if !slices.Contains(m.around, e.children) {
			in.listRouter(r, e, m)
		}
	}
	if e.isMount && !e.isConditional && !m.isConditional && !m.isInCopy {
		if below := in.compile(append(slices.Clip(m.segments), e.segment, segment{starlettePath, "/{path:path}"}), true); !below.isUnsure {
			in.mounts[m.app] = append(in.mounts[m.app], below.regexp)
		}
	}
}

// addGapIn adds a gap for routes that would come next in a mount.
func (in *interpreter) addGapIn(m mount, at place, reason string) {
	gap := index.RouteGap{Regexp: in.compile(m.segments, false).regexp}
	if gap.Namespace, _, _ = strings.Cut(m.namespace, facts.Wildcard); len(m.segments) > 0 && m.segments[0].style <= djangoRegexp {
		gap.App, gap.Position = m.app, len(in.routes)
	}
	in.addGap(at, reason, gap)
}

func (in *interpreter) listRoute(e *entry, m mount) {
	if e.handler == nil {
		return
	}
	pattern := in.compile(append(slices.Clip(m.segments), e.segment), true)
	route := index.Route{
		App: m.app, Methods: e.methods, Pattern: pattern.text, Regexp: pattern.regexp, Unsure: pattern.isUnsure, Rank: pattern.rank, PassesOn: e.style > djangoRegexp,
		Conditional: m.isConditional || e.isConditional, Module: e.at.module.ID, Line: e.at.line, NamedAfter: e.namedAfter, PathAfter: e.pathAfter,
		Behind: slices.Clip(in.mounts[m.app]),
	}
	if e.name != "" {
		route.Name = visible(m.namespace + e.name)
	}
	served := in.handlers[e.handler]
	if served == nil {
		served = &description{methods: in.methodsOf(e.handler)}
		served.name, served.targets = in.describe(e.handler)
		in.handlers[e.handler] = served
	}
	if route.Handler, route.Targets = served.name, served.targets; len(route.Methods) == 0 {
		route.Methods = served.methods
	}
	if slices.ContainsFunc(route.Methods, func(method string) bool { return !isKnown(method) }) {
		route.Methods = nil
	}
	route.IsEndpoint = e.isEndpoint && route.Targets != nil
	route.IsLoose, route.IsRepeat = m.isLoose, in.seen[route.Key()]
	in.routes, in.seen[route.Key()] = append(in.routes, route), true

	gap := index.RouteGap{Regexp: route.Regexp, App: m.app, Position: len(in.routes) - 1, IsNameKnown: e.name == "" || isKnown(m.namespace+e.name)}
	switch {
	case !gap.IsNameKnown:
		gap.Namespace, _, _ = strings.Cut(m.namespace+e.name, facts.Wildcard)
		in.addGap(cmp.Or(m.unknownAt, e.at), "a part of a route's name could not be worked out", gap)
	case m.unknownAt.module != nil || !isKnown(e.text) && !m.isLoose:
		in.addGap(cmp.Or(m.unknownAt, e.at), "a part of a route's pattern could not be worked out", gap)
	case route.Handler == index.UnknownPart && e.doubt == "":
		in.addGap(e.at, "its handler could not be worked out", gap)
	}
}

// visible shows the wildcards of a text.
func visible(text string) string {
	for strings.Contains(text, facts.Wildcard+facts.Wildcard) {
		text = strings.ReplaceAll(text, facts.Wildcard+facts.Wildcard, facts.Wildcard)
	}
	return strings.ReplaceAll(text, facts.Wildcard, index.UnknownPart)
}
