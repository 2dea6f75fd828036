package routing

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// djangoState is what Django knows of a project once it has started.
type djangoState struct {
	settings []*module
	// apps are those that some settings install, and those that the project has if the list is not known in full.
	apps []*app
	// unknownApps is where the list of installed apps has a part that is not known.
	unknownApps place
	site        *instance
	converters  map[string]string
	included    map[*imports.Module]bool
}

// app is a Django app.
type app struct {
	name, label string
	config      *class
	isLibrary   bool
	at          place // of the list that installs it
}

// startDjango does what django.setup() does to routes: it imports the apps' modules that register something, and calls ready().
func (in *interpreter) startDjango(web []*imports.Module) {
	suffix := frameworks.FormatSuffixConverter
	in.django.converters, in.django.included = map[string]string{suffix.Name: suffix.Meaning}, map[*imports.Module]bool{}
	for _, m := range in.program.Modules {
		if m.IsStub() {
			continue
		}
		if strings.Contains(m.Path, "settings") || m.Facts.Web != nil && slices.ContainsFunc(m.Facts.Symbols, func(s facts.Symbol) bool {
			return s.QualifiedName == frameworks.RootURLsSetting || s.QualifiedName == frameworks.InstalledAppsSetting
		}) {
			in.django.settings = append(in.django.settings, in.moduleOf(m))
		}
	}
	if !slices.ContainsFunc(web, hasURLPatterns) {
		return
	}
	in.findApps()
	for _, m := range web {
		if m.Facts.Web.Registers && !hasURLPatterns(m) && in.isLoaded(m) {
			in.runModule(in.moduleOf(m))
		}
	}
	for _, a := range in.django.apps {
		if a.config != nil {
			in.at = place{a.config.module, a.config.line}
			in.call(in.attribute(&instance{class: a.config}, "ready"), arguments{at: in.at})
		}
	}
}

// settings returns the values that the project's settings modules give a name.
func (in *interpreter) settings(name string) (values []value) {
	for _, m := range in.django.settings {
		if m.hasVariable(name) {
			in.at = place{m, m.Facts.Symbols[m.symbols[name]].StartLine}
			if v := in.global(m, name); v != nil && !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	return values
}

// textSetting returns a setting if it is a string on which all settings modules agree. A switch such as DEBUG differs between deployments.
func (in *interpreter) textSetting(name string) value {
	at := in.at
	values := in.settings(name)
	if in.at = at; len(values) == 1 {
		if text, isText := values[0].(string); isText {
			return text
		}
	}
	return unknown{}
}

func (in *interpreter) findApps() {
	lists := in.settings(frameworks.InstalledAppsSetting)
	for _, names := range lists {
		for _, name := range in.itemsOf(names) {
			if dotted, isText := name.(string); isText && isKnown(dotted) {
				in.addApp(dotted)
			} else {
				in.django.unknownApps = in.at
			}
		}
	}
	if lists != nil && in.django.unknownApps.module == nil {
		return
	}
	for _, m := range in.program.Modules {
		if last := pyname.Last(m.Name); m.Facts.Web != nil && (last == "apps" || last == "models") && m.Parent() != nil {
			in.addApp(m.Parent().Name)
		}
	}
	if lists == nil {
		in.addApp(frameworks.AdminModels[0].Name)
	}
}

func (in *interpreter) addApp(dotted string) {
	a := &app{name: dotted, at: in.at}
	switch found := in.load(dotted).(type) {
	case *class:
		a.config = found
	case imports.Place:
		if configs := found.Child("apps").Module(); configs != nil {
			for _, symbol := range configs.Facts.Symbols {
				if c, isClass := in.definition(in.moduleOf(configs), symbol.QualifiedName).(*class); isClass && in.lookUp(c, "name") == dotted && a.config == nil {
					a.config = c
				}
			}
		}
	default:
		a.name, _, _ = strings.Cut(dotted, ".apps.")
		a.isLibrary = true
	}
	if a.label = pyname.Last(a.name); a.config != nil {
		a.name = textOr(in.lookUp(a.config, "name"), pyname.Parent(a.config.module.Module.Name))
		a.label = textOr(in.lookUp(a.config, "label"), pyname.Last(a.name))
	}
	if !slices.ContainsFunc(in.django.apps, func(other *app) bool { return other.name == a.name }) {
		in.django.apps = append(in.django.apps, a)
	}
}

// appOf returns the innermost app that holds a module, or nil.
func (in *interpreter) appOf(module string) (found *app) {
	for _, a := range in.django.apps {
		if (module == a.name || strings.HasPrefix(module, a.name) && module[len(a.name)] == '.') && (found == nil || len(a.name) > len(found.name)) {
			found = a
		}
	}
	return found
}

// isLoaded reports whether Django may import a module as it starts: it lies in an app, and not among that app's tests.
func (in *interpreter) isLoaded(m *imports.Module) bool {
	if a := in.appOf(m.Name); a != nil {
		return !strings.Contains(m.Name[len(a.name):], ".test")
	}
	return m.Entity == "pkg" && pyname.Last(m.Name) != "admin"
}

func (in *interpreter) appConfig(label value) value {
	for _, a := range in.django.apps {
		if a.label == label && a.config != nil {
			return &instance{class: a.config}
		}
	}
	return unknown{}
}

func (in *interpreter) userModel() value {
	at := in.at
	labels := in.settings(frameworks.UserModelSetting)
	if in.at = at; labels == nil {
		return outside(frameworks.DefaultUserModel)
	}
	label, name, _ := strings.Cut(textOf(labels[0]), ".")
	for _, a := range in.django.apps {
		if a.label == label && len(labels) == 1 {
			return in.load(a.name + ".models." + name)
		}
	}
	return unknown{}
}

// isModel reports whether a class is a Django model, by its bases' names or else by its module's.
func (in *interpreter) isModel(v value) bool {
	c, isClass := v.(*class)
	return slices.ContainsFunc(in.librariesOf(v), func(base string) bool {
		return strings.Contains(base, ".models.") && !strings.Contains(base, "(") || isClass && base != "" && strings.Contains(c.module.Module.Name+".", ".models.")
	})
}

// modelOptions returns a model's _meta.
func (in *interpreter) modelOptions(model value) value {
	options := new(instance)
	label, name := in.labelOf(model)
	options.attributes.set("app_label", label)
	options.attributes.set("model_name", strings.ToLower(name))
	options.attributes.set("object_name", name)
	options.attributes.set("label", label+"."+name)
	options.attributes.set("label_lower", label+"."+strings.ToLower(name))
	return options
}

// labelOf returns the label of a model's app, and the model's name.
func (in *interpreter) labelOf(model value) (label, name string) {
	module := ""
	switch model := model.(type) {
	case *class:
		module, name = model.module.Module.Name, pyname.Last(model.name)
		if meta, hasMeta := in.own(model, "Meta").(*class); hasMeta {
			label = textOr(in.own(meta, "app_label"), "")
		}
	case outside:
		module, name = pyname.Parent(string(model)), pyname.Last(string(model))
	default:
		return facts.Wildcard, facts.Wildcard
	}
	if a := in.appOf(module); a != nil {
		return cmp.Or(label, a.label), name
	}
	if holder, _, isInModels := strings.Cut(module+".", ".models."); isInModels {
		return cmp.Or(label, pyname.Last(holder)), name
	}
	return cmp.Or(label, facts.Wildcard), name
}
