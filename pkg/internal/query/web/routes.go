// Package web holds the queries about a web application.
package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func Routes() *command.Command {
	return &command.Command{
		Name: "routes", Guesses: []string{"urls", "endpoints"}, Operands: "[PATH-OR-NAME]", Summary: "List a web application's routes, or find the one that serves a URL or has a name",
		Details: "It knows Django, Django REST framework, Flask, FastAPI and Starlette. An operand that starts with / or is a URL is matched as the framework would. " +
			"Any other is a route's name, with or without its namespace, or a handler. " + index.UnknownPart + " marks a part that could not be worked out, " +
			"and unfollowed lists the lines that may add routes.",
		Example: "/api/devices/7/", Result: new(routesResult), New: command.With[routesOptions],
	}
}

type routesOptions struct {
	limit int
}

func (o *routesOptions) Bind(f command.Flags) { f.Limit(&o.limit, 100) }

type routesResult struct {
	command.Versioned
	Routes          []routeRow      `json:"routes"`
	Total           int             `json:"total"`
	Unfollowed      []unfollowedRow `json:"unfollowed"`
	UnfollowedCount int             `json:"unfollowed_count"`
	view.Assessment

	isMatch bool
}

type routeRow struct {
	Methods []string `json:"methods"`
	Pattern string   `json:"pattern"`
	Name    string   `json:"name"`
	Handler string   `json:"handler"`
	Path    string   `json:"path"`
	Line    int      `json:"line"`
	Apps    []string `json:"apps"`
	// Conditional is set if the route exists only under some condition, and Possible if it only may be the one that was asked for.
	Conditional bool `json:"conditional,omitempty"`
	Possible    bool `json:"possible,omitempty"`
}

// unfollowedRow is a line that may add routes, or that has an unknown part.
type unfollowedRow struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	Text   string `json:"text"`
}

// anyMethod stands for the methods of a route that takes all, or whose methods are not known.
const anyMethod = "*"

func (o *routesOptions) Run(v *view.View, operands []string) (command.Result, error) {
	all := table{index.All(v.Index, index.Routes), index.All(v.Index, index.RouteGaps)}
	c := view.Completeness{Method: "static-ast", NotCovered: []string{"middleware", "routes-made-while-serving", "code-outside-the-project"}}
	var found selection
	switch wanted := append(operands, "")[0]; {
	case wanted == "":
		found = all.everything()
	case isURL(wanted):
		if found = all.serving(pathOf(wanted)); found.matches == nil && all.serving(pathOf(wanted)+"/").matches != nil {
			c.Hint = "a route matches with a slash at the end, to which the framework may redirect"
		}
	default:
		found = all.named(wanted)
	}
	rows := rowsOf(v, found.matches)
	result := &routesResult{Routes: view.Truncate(rows, o.limit, &c), Total: len(rows), Unfollowed: []unfollowedRow{}, isMatch: len(operands) > 0}
	gaps := slices.CompactFunc(found.gaps, func(a, b index.RouteGap) bool { return a.Module == b.Module && a.Line == b.Line })
	for _, gap := range view.Truncate(gaps, o.limit, &c) {
		result.Unfollowed = append(result.Unfollowed, unfollowedRow{v.Path(gap.Module), gap.Line, gap.Reason, v.LineText(gap.Module, gap.Line)})
	}
	if result.UnfollowedCount = len(gaps); len(gaps) > 0 {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "unfollowed", Remedy: "some routes could not be worked out; the lines in unfollowed are all that is left to read", Plain: "the unfollowed lines may add routes"})
	}
	if slices.ContainsFunc(rows, func(row routeRow) bool { return row.Possible }) {
		c.Remedies = append(c.Remedies, view.Remedy{Reason: "possible_sites", Remedy: "a route only may fit; read the lines of those that are marked possible", Plain: "the possible routes may not fit"})
	}
	words := slices.Concat(frameworks.WebPackages, frameworks.RouterCalls, []string{frameworks.URLPatterns, "route", "router"})
	c.Unparsed = v.Unparsed(nil, view.Mentioning(words...))
	v.CheckUnseenUses(&c, append(slices.Clone(frameworks.RouterCalls), frameworks.URLPatterns, "APIRouter", "Blueprint")...)
	result.Assessment = v.Assess(c)
	return result, nil
}

// rowsOf gives one row to a route that several apps share.
func rowsOf(v *view.View, matches []match) (rows []routeRow) {
	positions := map[index.RouteKey]int{}
	for _, m := range matches {
		if at, isRepeat := positions[m.Key()]; isRepeat {
			if !slices.Contains(rows[at].Apps, m.App) {
				rows[at].Apps = append(rows[at].Apps, m.App)
			}
			rows[at].Conditional = rows[at].Conditional && m.Conditional
			continue
		}
		row := routeRow{m.Methods, m.Pattern, m.Name, m.Handler, v.Path(m.Module), m.Line, []string{m.App}, m.Conditional, m.isPossible}
		if len(row.Methods) == 0 {
			row.Methods = []string{anyMethod}
		}
		positions[m.Key()], rows = len(rows), append(rows, row)
	}
	return rows
}

func (r *routesResult) Rows() render.Rows { return command.RowsOf(r.Routes).Under("routes") }

func (r *routesResult) Text(t *render.Text) {
	t.IfNone(len(r.Routes), "no route")
	isShown, mergesRepeats := map[string]bool{}, r.isMatch && !t.ShowsAll()
	for _, row := range r.Routes {
		// One line may match under several prefixes. The grouped format gives the first, which is the one that serves.
		key := fmt.Sprint(row.Path, row.Line, row.Handler, row.Methods)
		if mergesRepeats && isShown[key] {
			continue
		}
		isShown[key] = true
		text := strings.Join(row.Methods, ",") + " " + row.Pattern + " -> " + row.Handler
		if row.Name != "" {
			text += "  [" + row.Name + "]"
		}
		if mark := cmp.Or(markIf(row.Possible, "possible"), markIf(row.Conditional, "conditional")); mark != "" {
			text += "  (" + mark + ")"
		}
		t.Step(row.Path, row.Line, text)
	}
	if mergesRepeats && len(isShown) < len(r.Routes) {
		t.Folded("%d more on these lines, with other prefixes", len(r.Routes)-len(isShown))
	}
	if len(r.Unfollowed) > 0 {
		t.Heading("unfollowed%s", markIf(t.IsGrouped(), command.OutOf(len(r.Unfollowed), r.UnfollowedCount)+":"))
	}
	for _, row := range r.Unfollowed {
		t.Site(row.Path, row.Line, row.Text, row.Reason)
	}
}

func markIf(applies bool, mark string) string {
	if applies {
		return mark
	}
	return ""
}
