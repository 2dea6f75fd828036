package rename

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/mentions"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/python/syntax"
)

// isThroughSettings reports whether a use means an attribute of the settings object. A setting's definition does too.
func (p *symbolPlanner) isThroughSettings(u use) bool {
	return u.how.IsResolved() && slices.Contains(u.group.Outside, frameworks.SettingsObject+"."+p.oldName)
}

func (p *symbolPlanner) isSetting() bool { return slices.ContainsFunc(p.uses, p.isThroughSettings) }

// checkSetting refuses, until forced, to rename a setting that code outside the project may read.
func (p *symbolPlanner) checkSetting() {
	if !p.isSetting() {
		return
	}
	packages := p.usedLibraries()
	isRead := slices.ContainsFunc(p.uses, func(u use) bool {
		return p.isThroughSettings(u) && u.Role != facts.Defines && u.Role != facts.Writes && u.Role != facts.Mocks && p.view.Summary(u.Owner.Module).Entity != "test"
	})
	switch reader := frameworks.SettingReader(p.oldName, packages); {
	case frameworks.IsDjangoSetting(p.oldName):
		p.stop("overrides_outside", foundByOldName, p.definedAt(p.target, reader+" reads this setting"))
	case reader != "":
		p.stop("overrides_outside", foundByOldName, p.definedAt(p.target, reader+" may read this setting"))
	case !isRead:
		p.stop("overrides_outside", foundByOldName, p.definedAt(p.target, "the project never reads this setting, so a library may"))
	default:
		p.Advisories = append(p.Advisories, p.definedAt(p.target, "a setting: libraries, and settings modules outside the project, keep the old name"))
	}
	if reader := frameworks.SettingReader(p.newName, packages); reader != "" {
		p.stop("would_override", foundByNewName, p.definedAt(p.target, reader+" may then read this setting"))
	}
}

// usedLibraries returns the top-level packages of other distributions that the project imports, or that its settings list.
func (p *planner) usedLibraries() (packages []string) {
	add := func(dotted string) {
		top, _, _ := strings.Cut(dotted, ".")
		if pyname.IsDotted(top) && !slices.Contains(packages, top) && !stdlib.Has(top) && p.view.ModuleNamed(top) < 0 && p.view.ModuleNamed(dotted) < 0 {
			packages = append(packages, top)
		}
	}
	for _, key := range index.All(p.view.Index, index.Keys) {
		if key.ID >= 0 && !p.view.IsModule(key.ID) {
			add(key.Key)
		}
	}
	sites, _ := p.view.OutsideSites(frameworks.SettingsObject + "." + frameworks.InstalledApps)
	for _, site := range sites {
		if site.Role != facts.Defines {
			continue
		}
		d := p.module(site.Owner.Module)
		d.syntax().Root.Walk(func(n *syntax.Node) bool {
			if (n.Kind == syntax.Assign || n.Kind == syntax.AugAssign || n.Kind == syntax.AnnAssign) && !frameworks.ListsPackages(d.syntax().Name(n.First)) {
				return false
			}
			if n.IsString() && n.Field == syntax.Elts {
				add(d.syntax().StringValue(n))
			}
			return true
		})
	}
	return packages
}

// checkSettingStrings refuses, until forced, to leave a string that is compared with a setting's name. It returns the other hits.
// A settings module often has the name as that of a variable of the environment, which stays.
//
//	if kwargs["setting"] == "PAGE_LIMIT": reset()
func (p *symbolPlanner) checkSettingStrings(hits []mentions.Hit) []mentions.Hit {
	if !p.isSetting() {
		return hits
	}
	return slices.DeleteFunc(hits, func(hit mentions.Hit) bool {
		defines := slices.ContainsFunc(p.family, func(id index.SymbolID) bool { return p.view.Path(id.Module) == hit.Path })
		isName := isWholeString(&hit) && (!defines || p.isListed(&hit)) && !strings.Contains(strings.ToLower(hit.Before), "env")
		if isName {
			p.stop("computed_getattr", "text is likely to reach it by its old name", Remark{hit.Path, hit.Line, "a string is the setting's name", shorten(hit.Text)})
		}
		return isName
	})
}

// isListed reports whether a hit in Python is an item of a list or a tuple.
func (p *planner) isListed(hit *mentions.Hit) (found bool) {
	d := p.open(hit.Path)
	offset := uint32(d.offset(hit.Line, hit.Column))
	d.syntax().Root.Walk(func(n *syntax.Node) bool {
		found = found || n.IsString() && n.Field == syntax.Elts && n.Start <= offset && offset < n.End
		return !found
	})
	return found
}

// isWholeString reports whether a hit is all that a string in Python holds.
func isWholeString(hit *mentions.Hit) bool {
	return hit.Kind == mentions.String && hit.After != "" && strings.ContainsAny(hit.After[:1], `"'`) && strings.HasSuffix(hit.Before, hit.After[:1])
}
