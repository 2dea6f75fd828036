package infer

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// labels finds models by their labels, such as "shop.Order".
type labels struct {
	// byName holds the models that are not abstract, by their names in lower case.
	byName map[string][]*model
	apps   map[string]bool
	// configured holds the labels that AppConfig classes give, by package.
	configured map[string]string
	// userRows is an instance of the user model.
	userRows value
}

// findLabels gives each model the label of its app.
func (r *resolver) findLabels() {
	m, configured := &r.models, map[string]string{}
	for _, c := range r.classes {
		if slices.ContainsFunc(c.outside, func(base string) bool { return strings.HasSuffix(base, frameworks.AppConfigSuffix) }) {
			if name := r.onlyText(r.classVariable(c, frameworks.AppNameOption)); name != "" {
				configured[name] = cmp.Or(r.onlyText(r.classVariable(c, frameworks.AppLabelAttribute)), configured[name], pyname.Last(name))
			}
		}
	}
	m.byName, m.apps, m.configured = map[string][]*model{}, map[string]bool{}, configured
	for _, each := range m.list {
		each.app = cmp.Or(r.onlyText(r.classVariable(r.optionsOf(each.class), frameworks.AppLabelOption)), appLabel(each.unit.Name, configured))
		if m.apps[each.app] = true; !each.isAbstract {
			m.byName[each.lowerName()] = append(m.byName[each.lowerName()], each)
		}
	}
	m.userRows = r.findUserRows()
}

func (m *model) name() string { return m.unit.code.Words[m.Word] }

func (m *model) lowerName() string { return strings.ToLower(m.name()) }

// appLabel returns the label of the app that a module lies in: the nearest package with an AppConfig or with a module "models".
func appLabel(module string, configured map[string]string) string {
	for name := module; name != ""; name = pyname.Parent(name) {
		if label := configured[name]; label != "" {
			return label
		}
		if app := pyname.Parent(name); pyname.Last(name) == frameworks.ModelsModule && app != "" {
			return cmp.Or(configured[app], pyname.Last(app))
		}
	}
	return pyname.Last(cmp.Or(pyname.Parent(module), module))
}

// labelled returns the models of a name in an app. If the project is not known to have that app,
// it returns those of the name in any app, and isSure is false.
func (r *resolver) labelled(app, name string) (found []*model, isSure bool) {
	r.read(labelKey.ofText(strings.ToLower(name)))
	all := r.models.byName[strings.ToLower(name)]
	for _, each := range all {
		if each.app == app {
			found = append(found, each)
		}
	}
	if found != nil || frameworks.IsContribLabel(app) {
		return found, true
	}
	if r.isApp(app) && !slices.ContainsFunc(all, func(m *model) bool { return !strings.Contains(m.unit.Name, frameworks.ModelsModule) }) {
		return nil, true
	}
	return all, false
}

// labelledFrom returns the models that a label means in a field of a model. A name alone is looked up in the app of each heir.
func (r *resolver) labelledFrom(owner *model, label string) (found []*model, isSure bool) {
	if app, name, hasApp := strings.Cut(label, "."); hasApp {
		return r.labelled(app, name)
	}
	if owner == nil {
		return nil, false
	}
	apps := []string{owner.app}
	if heirs := r.heirs(owner); heirs != nil {
		apps = apps[:0]
		for _, heir := range heirs {
			apps = append(apps, heir.app)
		}
	}
	slices.Sort(apps)
	isSure = true
	for _, app := range slices.Compact(apps) {
		some, sure := r.labelled(app, label)
		found, isSure = append(found, some...), isSure && sure
	}
	return found, isSure
}

func (r *resolver) rowsOfModels(found []*model, isSure bool) (rows value) {
	if !isSure || found == nil {
		return open
	}
	for _, each := range found {
		rows = r.union(rows, r.rowOf(each.class))
	}
	return rows
}

// rowsNamedBy returns the instances of the model that an expression gives as a class, a label or the setting for users.
func (r *resolver) rowsNamedBy(w written, owner *model) (rows value) {
	if w.isMissing() || r.onlyKind(w.value(r), classKind) != empty {
		return r.rowsOfClasses(w.value(r))
	}
	if w.readsUserSetting() {
		return r.userRows()
	}
	r.sources(w, func(source written, _ bool) {
		switch text, isText := source.text(); {
		case isText && text.Value == frameworks.OwnModel && owner != nil:
			rows = r.union(rows, r.rowOf(owner.class))
		case isText:
			rows = r.union(rows, r.rowsOfModels(r.labelledFrom(owner, text.Value)))
		case source.readsUserSetting():
			rows = r.union(rows, r.userRows())
		default:
			rows = r.union(rows, r.rowsOfClasses(source.value(r)))
		}
	})
	return r.orOpen(rows)
}

func (w written) readsUserSetting() bool {
	return w.expr().Op == facts.OpAttribute && w.unit.code.Words[w.expr().B] == frameworks.UserSetting
}

// findUserRows returns an instance of each model that some settings make the user model.
func (r *resolver) findUserRows() (rows value) {
	setting := r.intern(frameworks.UserSetting)
	for _, u := range r.units {
		if !slices.Contains(u.words, setting) {
			continue
		}
		r.sources(written{u, u.global(setting)}, func(source written, _ bool) {
			// getattr(settings, "AUTH_USER_MODEL", "auth.User") only passes the setting on.
			if text, isText := source.text(); isText {
				if found, isSure := r.labelledFrom(nil, text.Value); found != nil || !isSure {
					rows = r.union(rows, r.rowsOfModels(found, isSure))
				}
			} else if source.expr().Op != facts.OpReflect && !source.readsUserSetting() {
				rows = r.union(rows, open)
			}
		})
	}
	if rows == empty {
		rows = r.one(objectAtom(r.intern(frameworks.DefaultUser), 0, empty, empty))
	}
	// Settings that the index does not hold may name any other model of users.
	for _, each := range r.models.list {
		if !each.isAbstract && slices.ContainsFunc(each.outside, frameworks.IsUserBase) &&
			!r.has(rows, func(a atom) bool { return a.kind == instanceKind && each.derivesFrom(r.classes[a.class()]) }) {
			return r.union(rows, open)
		}
	}
	return rows
}

// classesOfRows returns the models that some rows are instances of.
func (r *resolver) classesOfRows(rows value, flags atomFlags) value {
	return r.mapAtoms(r.orOpen(rows), func(a atom) value {
		switch a.kind {
		case instanceKind:
			return r.one(classAtom(a.class(), flags))
		case objectKind:
			return r.one(outsideAtom(a.outsideName()))
		}
		return open
	})
}

// rowsByLabel returns the instances of the model that get_model("app.Model") or get_model("app", "Model") gives.
func (r *resolver) rowsByLabel(given arguments) value {
	first, second := given.written(0, frameworks.AppLabelOption), given.written(1, frameworks.ModelNameKeyword)
	if second.isMissing() {
		return r.rowsNamedBy(first, nil)
	}
	if app, name := r.onlyText(first), r.onlyText(second); app != "" && name != "" {
		return r.rowsOfModels(r.labelled(app, name))
	}
	return open
}
