package modules

import (
	"bytes"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// untracedUsers returns the lines that get names in ways too many to follow. Any of those may come from the target.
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
