package modules

import (
	"bytes"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// untracedUsers returns the import lines whose re-exports were too many to follow. Any of their names may come from the target.
func untracedUsers(v *view.View, target int) (sites []possibleSite) {
	records := index.Read(v.Index, index.IndirectUsers)
	for module := range records.Len() {
		if module == target || !bytes.Contains(records.Raw(module), []byte(`"`+index.Untraced+`"`)) {
			continue
		}
		for _, use := range records.Get(module) {
			if use.Name == index.Untraced {
				sites = append(sites, possibleSite{module, target, use.Line})
			}
		}
	}
	return sites
}
