package routing

import (
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

func hasURLPatterns(m *imports.Module) bool {
	return m.Facts.Web != nil &&
		slices.ContainsFunc(m.Facts.Code.Globals, func(global facts.Member) bool { return m.Facts.Code.Words[global.Word] == frameworks.URLPatterns })
}

// path implements Django's path and re_path.
func (in *interpreter) path(style patternStyle, given arguments) value {
	e, served, name := in.newEntry(given.at, style, textOf(given.named(0, "route"))), given.named(1, "view"), given.named(3, "name")
	included, isGroup := served.(*list)
	switch {
	case isGroup && len(included.items) == 3 && !included.hasHole():
		e.children, e.name = included.items[0], textOr(included.items[2], "")
	case isGroup:
		e.children = unknown{}
	case strings.HasSuffix(textOfOutside(served), "urls"):
		e.children = served
	default:
		// Only a view can have a name, so without one an unknown value may as well be a group.
		if e.handler, e.name = orUnknown(served), textOr(name, ""); isUnknown(served) && !isGiven(name) {
			e.doubt = "its view could not be worked out, and may include other routes"
		}
	}
	return e
}

// include implements Django's include, which returns the patterns, their app's name and their namespace.
func (in *interpreter) include(given arguments) value {
	patterns, namespace := given.named(0, "arg"), given.named(1, "namespace")
	var appName value = none{}
	if pair, isTuple := patterns.(*list); isTuple && pair.isTuple && len(pair.items) >= 2 && !isEntry(pair.items[1]) {
		patterns, appName = pair.items[0], pair.items[1]
	}
	if _, isText := patterns.(string); isText {
		patterns = in.load(patterns)
	}
	switch from := patterns.(type) {
	case imports.Place:
		if from.Module() != nil {
			in.django.included[from.Module()] = true
		}
		if patterns = in.attribute(from, frameworks.URLPatterns); in.lookUp(from, frameworks.AppNameVariable) != nil {
			appName = in.lookUp(from, frameworks.AppNameVariable)
		}
	case outside:
		if known, name := in.libraryPatterns(from, given.at); known != nil {
			if patterns = known; name != "" {
				appName = name
			}
		}
	}
	if !isGiven(namespace) {
		namespace = appName
	}
	return &list{items: []value{orUnknown(patterns), appName, namespace}, isTuple: true}
}

func isEntry(v value) bool {
	_, is := v.(*entry)
	return is
}

// libraryPatterns returns the patterns of a library's module, or nil if they are not known.
func (in *interpreter) libraryPatterns(name outside, at place) (patterns *list, appName string) {
	for _, row := range frameworks.URLModules {
		if row.Name == string(name) {
			patterns, appName = new(list), row.Meaning.AppName
			for _, route := range row.Meaning.Routes {
				patterns.items = append(patterns.items, in.libraryEntry(at, route, ""))
			}
		}
	}
	return patterns, appName
}

// languagePatterns implements i18n_patterns.
func (in *interpreter) languagePatterns(given arguments) value {
	group := in.newEntry(given.at, djangoRegexp, "^(?P<language>[a-z]{2,3}(-[a-zA-Z0-9]+)*)/")
	if given.named(-1, "prefix_default_language") == false {
		group.text = "^(" + group.text[1:] + ")?"
	}
	group.children = listOf(given.positional...)
	return listOf(group)
}

// folderPatterns implements static, which gives its route only if DEBUG is set.
func (in *interpreter) folderPatterns(prefix value, at place) value {
	if strings.Contains(textOf(prefix), "//") {
		return new(list)
	}
	e := in.libraryEntry(at, frameworks.FolderRoute, "")
	e.text, e.isConditional = "^"+regexp.QuoteMeta(strings.TrimLeft(textOf(prefix), "/"))+e.text, true
	return listOf(e)
}

// listDjango adds the routes of each root module, and then those of the modules that nothing includes.
func (in *interpreter) listDjango(web []*imports.Module) {
	roots := in.rootModules(web)
	for _, root := range roots {
		in.listModule(root, mount{})
	}
	var others []*module
	for _, other := range web {
		if hasURLPatterns(other) && !slices.Contains(roots, in.moduleOf(other)) {
			m := in.moduleOf(other)
			in.global(m, frameworks.URLPatterns)
			others = append(others, m)
		}
	}
	for _, isIncluded := range [...]bool{false, true} {
		for _, m := range others {
			if in.django.included[m.Module] == isIncluded {
				in.listModule(m, mount{isLoose: true})
			}
		}
	}
}

func (in *interpreter) listModule(m *module, where mount) {
	in.at = place{m, 1}
	if position, exists := m.symbols[frameworks.URLPatterns]; exists {
		in.at.line = m.Facts.Symbols[position].StartLine
	}
	items := in.itemsOf(in.global(m, frameworks.URLPatterns))
	where.app, where.at, where.segments = m.Module.Name, in.at, []segment{{djangoPath, "/"}}
	if where.isLoose {
		if items = slices.DeleteFunc(items, func(item value) bool { return isEntry(item) && *item.(*entry).isListed }); !slices.ContainsFunc(items, isEntry) &&
			(in.django.included[m.Module] || len(items) == 0) {
			return
		}
		if where.segments[0].text += facts.Wildcard; isGiven(in.global(m, frameworks.AppNameVariable)) {
			where.namespace = textOf(in.global(m, frameworks.AppNameVariable)) + ":"
		}
		in.addGap(where.at, "nothing was seen to include these patterns, so their prefix is not known", index.RouteGap{App: where.app, IsLoose: true, IsNameKnown: true})
	}
	in.listEntries(items, where)
}

// rootModules returns the modules that ROOT_URLCONF names: first in settings, and then as a keyword, as in override_settings.
func (in *interpreter) rootModules(web []*imports.Module) (roots []*module) {
	add := func(name value) {
		found, isModule := in.load(name).(imports.Place)
		if isModule && found.Module() != nil && !slices.Contains(roots, in.moduleOf(found.Module())) {
			roots = append(roots, in.moduleOf(found.Module()))
		}
	}
	for _, name := range in.settings(frameworks.RootURLsSetting) {
		add(name)
	}
	for _, other := range web {
		code := &other.Facts.Code
		if word := slices.Index(code.Words, frameworks.RootURLsSetting); word > 0 {
			for _, e := range code.Exprs {
				if e.Op == facts.OpKeyword && int(e.A) == word {
					in.at = place{in.moduleOf(other), 1}
					add(in.fromFacts(in.at.module, facts.ID(e.B)))
				}
			}
		}
	}
	return roots
}
