package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/view"
)

// isOwnSetting reports whether the symbol was a setting for which Django has no default.
func (r *removal) isOwnSetting() bool {
	if !frameworks.IsSettingName(r.name) || frameworks.IsDjangoSetting(r.name) {
		return false
	}
	sites, _ := r.Before.OutsideSites(frameworks.SettingsObject + "." + r.name)
	return slices.ContainsFunc(sites, func(site view.Site) bool { return site.Role == facts.Defines && site.Owner == r.id })
}

// readsAttribute tells settings.NAME from a string, and from a bare name, which dangles by itself.
func (r *removal) readsAttribute(use index.Use) bool {
	lines := r.Before.File(use.Owner.Module).Lines
	return use.Role != facts.Mocks && lines != nil && use.Column > 1 && strings.HasPrefix(lines.Text(use.Line)[min(use.Column-2, len(lines.Text(use.Line))):], ".")
}
