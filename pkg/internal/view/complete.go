package view

import (
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
)

// Complete returns the modules or symbols that start with a prefix, from the index as it is.
func (v *View) Complete(prefix string, symbols bool) (targets []string, err error) {
	defer index.Recover(&err)
	v.AllowDraft()
	if _, err := v.find(); err != nil {
		return nil, err
	}
	if module, start, isPlaced := strings.Cut(prefix, "::"); isPlaced {
		for _, id := range v.FindModule(module, false) {
			for _, symbol := range v.Module(id).Symbols {
				if strings.HasPrefix(symbol.QualifiedName, start) {
					targets = append(targets, module+"::"+symbol.QualifiedName)
				}
			}
		}
		return lists.SortedSet(targets), nil
	}
	for _, module := range v.Summaries() {
		if strings.HasPrefix(module.Name, prefix) && !strings.ContainsAny(module.Name, "\n\t") {
			targets = append(targets, module.Name)
		}
	}
	if symbols && prefix != "" {
		for _, hit := range v.MatchNames(prefix, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
			targets = append(targets, hit.Name)
		}
	}
	return lists.SortedSet(targets), nil
}
