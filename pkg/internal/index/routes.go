package index

import "strings"

// The sections about a web application's routes.
var (
	// Routes has each app's routes, in the order that they were declared.
	Routes    = Section[Route]{"routes"}
	RouteGaps = Section[RouteGap]{"route_gaps"}
)

// UnknownPart stands in a route's pattern or name for a part that could not be worked out.
const UnknownPart = "<?>"

// NoMethod is the only method of a route whose view refuses all.
const NoMethod = "NONE"

// Route leads from some URLs to a handler.
type Route struct {
	// App is the root module of URL patterns, or the place where the app is made.
	App     string   `json:"app"`
	Methods []string `json:"methods,omitempty"` // none if it takes any, or they are not known
	Pattern string   `json:"pattern"`
	Name    string   `json:"name,omitempty"`
	// Regexp matches the paths that it may serve. Unsure is set if it matches others too.
	Regexp string `json:"regexp"`
	Unsure bool   `json:"unsure,omitempty"`
	// Rank decides between an app's routes that match one path: the lowest wins, and then the first.
	Rank string `json:"rank,omitempty"`
	// PassesOn is set if a request with another method goes on to the next route that matches.
	PassesOn bool `json:"passes_on,omitempty"`
	// Behind has the regular expressions of the mounts that come before it. A path that fits one never gets to it.
	Behind []string `json:"behind,omitempty"`
	// Conditional is set if it is declared under a condition that could not be decided.
	Conditional bool `json:"conditional,omitempty"`
	// IsLoose is set if nothing was seen to include it, and IsRepeat if another app has had the very same route before.
	IsLoose  bool `json:"is_loose,omitempty"`
	IsRepeat bool `json:"is_repeat,omitempty"`

	Handler string `json:"handler"`
	// Targets are the function or class that serves it, and the methods that a viewset or an admin class has for it.
	Targets []SymbolID `json:"targets,omitempty"`
	Module  int        `json:"module"`
	Line    int        `json:"line"`

	// IsEndpoint is set if Name ends with the name of its first target, since no other was given.
	IsEndpoint bool `json:"is_endpoint,omitempty"`
	// NamedAfter holds the symbols from whose names the framework computes Name, and PathAfter the same for Pattern.
	NamedAfter []SymbolID `json:"named_after,omitempty"`
	PathAfter  []SymbolID `json:"path_after,omitempty"`
	// NamedAt has the places that write Name, in Python and in templates. Of the routes with one name and handler, only the first has them.
	NamedAt []FileSite `json:"named_at,omitempty"`
}

// LiteralStart returns what all the paths that fit a route's regular expression start with, as far as that is plain to see.
func LiteralStart(expression string) string {
	rest, isAnchored := strings.CutPrefix(expression, "^")
	if end := strings.IndexAny(rest, `\.+*?()|[]{}^$`); isAnchored && end > 0 {
		return rest[:end-1]
	}
	return ""
}

// RouteKey tells a route from all but its repeats.
type RouteKey struct {
	pattern, name, handler, methods string
	module, line                    int
}

// Key returns what a route has in common with its repeats.
func (r *Route) Key() RouteKey {
	return RouteKey{r.Pattern, r.Name, r.Handler, strings.Join(r.Methods, " "), r.Module, r.Line}
}

// RouteGap is a line that may add routes, or decide a part of one, in a way that was not followed.
type RouteGap struct {
	Module int    `json:"module"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	// Regexp matches the paths that those routes may serve, and Namespace starts their names.
	Regexp    string `json:"regexp,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// IsNameKnown is set if it hides no name, and only a part of a pattern.
	IsNameKnown bool `json:"is_name_known,omitempty"`
	// IsLoose is set if the gap is that nothing includes the routes of App.
	IsLoose bool `json:"is_loose,omitempty"`
	// Otherwise App is set if the routes come after the first Position of Routes, which are then tried first.
	App      string `json:"app,omitempty"`
	Position int    `json:"position,omitempty"`
}
