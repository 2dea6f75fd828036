package query

import (
	"strings"

	"codemap/pkg/internal/index"
)

// Complete returns the modules or symbols that start with a prefix, from the index as it is.
func (s *Session) Complete(prefix string, symbols bool) (targets []string, err error) {
	defer index.Recover(&err)
	if _, err := s.find(); err != nil {
		return nil, err
	}
	if module, start, isPlaced := strings.Cut(prefix, "::"); isPlaced {
		for _, id := range s.findModule(module, false) {
			for _, symbol := range s.module(id).Symbols {
				if strings.HasPrefix(symbol.QualifiedName, start) {
					targets = append(targets, module+"::"+symbol.QualifiedName)
				}
			}
		}
		return sortedSet(targets), nil
	}
	for _, module := range s.allSummaries() {
		if strings.HasPrefix(module.Name, prefix) && !strings.ContainsAny(module.Name, "\n\t") {
			targets = append(targets, module.Name)
		}
	}
	if symbols && prefix != "" {
		for _, hit := range s.matchNames(prefix, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
			targets = append(targets, hit.name)
		}
	}
	return sortedSet(targets), nil
}
