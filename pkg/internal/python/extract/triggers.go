package extract

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// triggerWords says what a use of each name means.
var triggerWords = []struct {
	kind  facts.TriggerKind
	words []string
}{
	{facts.RequestsAny, frameworks.ServerWords}, {facts.RequestsAny, frameworks.FollowWords}, {facts.MakesRequest, frameworks.FactoryWords},
	{facts.FollowsRedirects, frameworks.FollowingClients}, {facts.Redirects, frameworks.RedirectWords},
	{facts.Renders, frameworks.TemplateWords}, {facts.RendersText, frameworks.StringRenderers}, {facts.Forks, frameworks.ForkWords},
}

// findTriggers records the requests of test clients, and the lines that redirect, render templates or fork.
func (f *file) findTriggers(has func(name string) bool) {
	kinds := map[string]facts.TriggerKind{}
	for _, row := range triggerWords {
		for _, word := range row.words {
			if has(word) && (row.kind != facts.Forks || slices.ContainsFunc(frameworks.ForkPackages, f.hasText)) {
				kinds[word] = row.kind
			}
		}
	}
	hasClient := has(frameworks.RedirectAssertion) || slices.ContainsFunc(f.out.Code.Words, frameworks.IsClientName) ||
		has(frameworks.URLResolver) && slices.Contains(f.out.Code.Words, "func")
	hasTemplateName := slices.ContainsFunc(frameworks.TemplateExtensions, f.hasText)
	if len(kinds) == 0 && !hasClient && !hasTemplateName {
		return
	}
	var requests *requestFinder
	if hasClient {
		requests = newRequestFinder(f)
	}
	var visit func(n, parent, function *syntax.Node)
	visit = func(n, parent, function *syntax.Node) {
		if n.Is(syntax.Name) || n.Is(syntax.Attribute) || n.Is(syntax.Keyword) || n.Is(syntax.Arg) {
			isTurnedOff := n.Is(syntax.Keyword) && f.Text(n.First) == "False"
			if kind := kinds[f.Name(n)]; kind != "" && n.Flags&syntax.Store == 0 && !isTurnedOff {
				f.addTrigger(kind, n, "")
			}
		}
		if hasTemplateName && (n.IsString() || n.Is(syntax.JoinedStr)) {
			f.addTemplatePattern(n, parent)
		}
		if requests != nil {
			requests.see(n, parent, function)
		}
		if n.IsFunction() {
			function = n
		}
		for child := n.First; child != nil; child = child.Next {
			visit(child, n, function)
		}
	}
	visit(f.Root, nil, nil)
}

func (f *file) hasText(text string) bool { return strings.Contains(f.Source, text) }

var formatField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^}]*\}|%(\(\w+\))?[sd]`) })

// addTemplatePattern notes a template's name that has computed parts: f"shop/{kind}.html", "%s.html" or kind + ".html".
func (f *file) addTemplatePattern(n, parent *syntax.Node) {
	text := strings.TrimRight(f.Text(n), `"'`)
	if !slices.Contains(frameworks.TemplateExtensions, path.Ext(text)) {
		return
	}
	pattern := formatField().ReplaceAllString(strings.TrimLeft(text[max(strings.IndexAny(text, `"'`), 0):], `"'`), facts.Wildcard)
	if parent.Is(syntax.BinOp) && parent.Op == syntax.Add && n != parent.First {
		pattern = facts.Wildcard + pattern
	}
	if strings.Contains(pattern, facts.Wildcard) && !strings.ContainsAny(pattern, " \n") {
		f.addTrigger(facts.NamesTemplates, n, pattern)
	}
}

func (f *file) addTrigger(kind facts.TriggerKind, at *syntax.Node, text string) {
	trigger := facts.Trigger{Kind: kind, Line: f.line(at.Start), Text: text}
	if last := len(f.out.Triggers) - 1; last < 0 || f.out.Triggers[last] != trigger {
		f.out.Triggers = append(f.out.Triggers, trigger)
	}
}

// requestFinder finds what a file's test clients request. It follows a URL through the file's variables, attributes and functions:
//
//	def get(self): return self.client.get(self.url + "?page=2")
//	def setUp(self): self.url = reverse("cart")  # so get requests the route "cart"
type requestFinder struct {
	*file
	*origins
	// clients holds the other names that the file gives to a client, as in "with app.test_client() as c".
	clients map[string]bool
}

func newRequestFinder(f *file) *requestFinder {
	r := &requestFinder{f, newOrigins(f), map[string]bool{}}
	for key, values := range r.assigned {
		if slices.ContainsFunc(values, func(value origin) bool { return r.isClient(value.node) }) {
			r.clients[key.name] = true
		}
	}
	return r
}

func (r *requestFinder) isClient(n *syntax.Node) bool {
	if n.Is(syntax.Call) {
		return frameworks.IsClientName(r.Name(n.First))
	}
	return (n.Is(syntax.Name) || n.Is(syntax.Attribute)) && (frameworks.IsClientName(r.Name(n)) || r.clients[r.Name(n)])
}

func (r *requestFinder) see(n, parent, function *syntax.Node) {
	if r.isClient(n) && n.Flags&syntax.Store == 0 && r.isHandedOn(n, parent, function) {
		r.addTrigger(facts.RequestsAny, n, "")
	}
	if !n.Is(syntax.Call) {
		return
	}
	name := r.Name(n.First)
	position, keywords, makesRequest := frameworks.RequestURL(name)
	switch {
	case makesRequest && n.First.Is(syntax.Attribute) && r.isClient(n.First.First):
		url := r.Argument(n, position, keywords[0])
		if url == nil {
			url = r.Argument(n, -1, keywords[1])
		}
		r.request(n, origin{url, function})
	case name == frameworks.RedirectAssertion:
		r.request(n, origin{r.Argument(n, frameworks.RedirectURL.Position, frameworks.RedirectURL.Keyword), function})
	case r.IsName(n.First, frameworks.URLResolver):
		r.request(n, origin{r.Argument(n, 0, "path"), function})
	}
}

// isHandedOn reports whether a client goes to code that may know it by another name, so that its requests are not seen.
func (r *requestFinder) isHandedOn(client, parent, function *syntax.Node) bool {
	switch {
	case parent.Is(syntax.Return), parent.Is(syntax.Yield):
		return !frameworks.IsClientName(r.Name(function))
	case parent.Is(syntax.Keyword):
		return !frameworks.IsClientName(r.Name(parent))
	case parent.Is(syntax.Attribute): // client.get as a value, and not called
		_, _, makesRequest := frameworks.RequestURL(r.Name(parent))
		return makesRequest && parent.Field != syntax.Func
	}
	return client.Field == syntax.Args || client.Field == syntax.Elts || client.Field == syntax.Values && parent.Is(syntax.Dict)
}

func (r *requestFinder) request(call *syntax.Node, url origin) {
	for _, text := range r.textsOf(url) {
		name, suffix, isNamed := strings.Cut(strings.TrimPrefix(text, routeMark), routeMark)
		switch {
		case isNamed && strings.HasPrefix(text, routeMark) && strings.Trim(name, facts.Wildcard) != "" && (suffix == "" || strings.ContainsAny(suffix[:1], "?&#")):
			r.addTrigger(facts.RequestsRoute, call, name)
		case isNamed || strings.HasPrefix(text, facts.Wildcard) || text == "":
			r.addTrigger(facts.RequestsAny, call, "")
		default:
			r.addTrigger(facts.RequestsURL, call, text[:strings.IndexAny(text+"?", "?#")])
		}
	}
}
