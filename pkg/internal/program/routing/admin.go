package routing

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// registration is one call of a router's register.
type registration struct {
	at place
	// subject is a model or a prefix, and handler its admin class or viewset.
	subject, handler, name value
	isConditional          bool
}

func (in *interpreter) register(r *router, added registration) {
	if r.isListed {
		in.addGap(added.at, "it registers with a router whose patterns were read before", index.RouteGap{})
	}
	models, isList := added.subject.(*list)
	if !isList {
		models = listOf(added.subject)
	}
	for _, added.subject = range models.items {
		// The order of modules is not Python's, so a library's model may be registered again before it is unregistered.
		if r.Style == frameworks.AdminStyle && !isUnknown(added.subject) {
			r.registrations = slices.DeleteFunc(r.registrations, func(other registration) bool { return other.subject == added.subject })
		}
		r.registrations = append(r.registrations, added)
	}
}

func (in *interpreter) unregister(r *router, model value) {
	models, isList := model.(*list)
	if !isList {
		models = listOf(model)
	}
	for i := range r.registrations {
		r.registrations[i].isConditional = r.registrations[i].isConditional || slices.Contains(models.items, r.registrations[i].subject)
	}
	r.registrations = slices.DeleteFunc(r.registrations, func(other registration) bool { return in.doubt == 0 && slices.Contains(models.items, other.subject) })
}

// defaultSite returns admin.site, with the models that Django's own apps register.
func (in *interpreter) defaultSite() *instance {
	if in.django.site != nil {
		return in.django.site
	}
	row, _ := frameworks.Find(frameworks.Routers, frameworks.AdminSiteClass)
	in.django.site = new(instance)
	r := in.newRouter(in.django.site, row, in.at)
	for _, known := range frameworks.AdminModels {
		for _, model := range known.Meaning {
			switch a := in.appOf(known.Name); {
			case a == nil || a.name != known.Name:
			case model != frameworks.DefaultUserModel:
				in.register(r, registration{subject: outside(model)})
			case in.userModel() == outside(model):
				in.register(r, registration{subject: outside(model), handler: outside(frameworks.UserAdminClass)})
			}
		}
	}
	return in.django.site
}

// adminDecorator implements @admin.register.
func (in *interpreter) adminDecorator(given arguments) value {
	site := given.keywords.lookUp("site")
	if !isGiven(site) {
		site = in.defaultSite()
	}
	return &native{func(decorated arguments) value {
		if r := routerOf(site); r != nil {
			in.register(r, registration{at: given.at, subject: listOf(given.positional...), handler: decorated.nth(0), isConditional: in.doubt > 0})
		} else {
			in.addGap(given.at, "its admin site could not be worked out", index.RouteGap{})
		}
		return decorated.nth(0)
	}}
}

func siteName(r *router) string { return cmp.Or(r.name, frameworks.AdminNamespace) }

// sitePatterns implements AdminSite.get_urls. at is the line that asks for them.
func (in *interpreter) sitePatterns(r *router, at place) value {
	patterns := in.adminEntries(r.object, at, frameworks.AdminRoutes, "")
	var labels []string
	for _, registered := range r.registrations {
		label, name := in.labelOf(registered.subject)
		admin := &instance{router: &router{Router: &frameworks.Router{Style: frameworks.ModelAdminStyle}, at: cmp.Or(registered.at, at), registrations: []registration{registered}}}
		admin.class, _ = registered.handler.(*class)
		admin.router.object = admin
		admin.attributes.set("model", registered.subject)
		admin.attributes.set("opts", in.modelOptions(registered.subject))
		admin.attributes.set("admin_site", r.object)
		group := in.newEntry(admin.router.at, djangoPath, label+"/"+strings.ToLower(name)+"/")
		group.children, group.isConditional = in.attribute(admin, "urls"), registered.isConditional
		if isGiven(registered.handler) && slices.ContainsFunc(in.librariesOf(registered.handler), func(base string) bool { return !strings.HasPrefix(base, "django.") }) {
			group.doubt = "its admin class has a base from another library, which may add routes"
		}
		if patterns.items = append(patterns.items, group); !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	if r.object == in.django.site && in.mayHaveOtherAdmins() {
		group := in.newEntry(at, djangoPath, "")
		group.children, group.doubt = new(list), "an installed app that is not in the project may register models with the admin site"
		patterns.items = append(patterns.items, group)
	}
	last := frameworks.LastAdminRoutes
	if labels == nil {
		last = last[1:]
	}
	patterns.items = append(patterns.items, in.adminEntries(r.object, at, last, strings.Join(labels, "|")).items...)
	return patterns
}

func (in *interpreter) mayHaveOtherAdmins() bool {
	return in.django.unknownApps.module != nil || slices.ContainsFunc(in.django.apps, func(a *app) bool {
		isListed := slices.ContainsFunc(frameworks.AdminModels, func(row frameworks.Row[[]string]) bool { return row.Name == a.name })
		return a.isLibrary && !isListed && !strings.HasPrefix(a.name, "django.")
	})
}

// modelPatterns implements ModelAdmin.get_urls.
func (in *interpreter) modelPatterns(r *router) value {
	registered, rows := r.registrations[0], frameworks.ModelAdminRoutes
	if in.derivesFrom(registered.handler, frameworks.UserAdminClass) {
		rows = append([]frameworks.LibraryRoute{frameworks.UserAdminRoute}, rows...)
	}
	label, name := in.labelOf(registered.subject)
	patterns := in.adminEntries(r.object, r.at, rows, label+"_"+strings.ToLower(name))
	_, model := in.describe(registered.subject)
	for i, item := range patterns.items {
		if e := item.(*entry); strings.Contains(rows[i].Name, "{}") {
			e.namedAfter = model
		}
	}
	return patterns
}

// adminEntries makes some of the admin's routes. Those of a project's class are served by that class.
func (in *interpreter) adminEntries(owner *instance, at place, rows []frameworks.LibraryRoute, filler string) *list {
	patterns := new(list)
	for _, row := range rows {
		e := in.libraryEntry(at, row, filler)
		if owner.class != nil && strings.Contains(row.Handler, ".admin.") {
			e.handler = &view{handler: owner.class, actions: []string{pyname.Last(row.Handler)}}
		}
		patterns.items = append(patterns.items, e)
	}
	return patterns
}
