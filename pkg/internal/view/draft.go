package view

import (
	"slices"

	"codemap/pkg/internal/index"
)

// draftFlag lets scan-index write a draft if there is no index.
const draftFlag = "--draft"

// AllowDraft lets the view answer from a draft while there is no index. A question that reads what the draft lacks
// is asked again once the index has been built.
func (v *View) AllowDraft() { v.allowsDraft = true }

// HasDraft reports whether the project has a draft, fresh or not.
func (v *View) HasDraft() bool {
	return slices.ContainsFunc(index.Locations(v.Tree.Path), func(location index.Location) bool { return index.IsIndex(location.DraftPath()) })
}

func (v *View) isDraft() bool { return v.opened != nil && v.Index.Header.Draft != nil }

// findDraft opens the first draft there is, and compares it with the project.
func (v *View) findDraft(locations []index.Location) {
	for _, location := range locations {
		if reader := location.OpenDraft(); reader != nil {
			v.consider(reader, true)
			return
		}
	}
}

// isNeverNamed reports whether a draft knows that FileUses has nothing for a target.
func (v *View) isNeverNamed(id index.SymbolID) bool {
	return v.isDraft() && id.Position == index.ModuleCode && !slices.Contains(v.Index.Header.Draft.MayBeNamed, id.Module)
}
