package query

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/pyname"
)

const (
	mostSuggestions = 3
	leastSimilarity = 0.6
)

// suggest returns the few candidates that are most like a wrong name, the best first.
func suggest(wrong string, candidates []string) (best []string) {
	type scored struct {
		name  string
		score float64
	}
	var near []scored
	for _, name := range candidates {
		if score := likeness(wrong, name); score >= leastSimilarity {
			near = append(near, scored{name, score})
		}
	}
	slices.SortStableFunc(near, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	for _, match := range near {
		if len(best) < mostSuggestions && !slices.Contains(best, match.name) {
			best = append(best, match.name)
		}
	}
	return best
}

// likeness rates a name, or as many of its last parts as the wrong name has.
func likeness(wrong, name string) float64 {
	const longest, partialMatch = 300, 0.98
	if len(wrong) > longest || len(name) > longest {
		return 0
	}
	wrong, name = strings.ToLower(wrong), strings.ToLower(name)
	tail := len(name)
	for parts := strings.Count(wrong, ".") + strings.Count(wrong, "/"); parts >= 0 && tail >= 0; parts-- {
		tail = strings.LastIndexAny(name[:tail], "./:")
	}
	if tail < 0 {
		return similarity(wrong, name)
	}
	return max(similarity(wrong, name), partialMatch*similarity(wrong, name[tail+1:]))
}

// similarity is twice the longest common subsequence over the sum of the lengths; 0 if it cannot reach the threshold.
func similarity(a, b string) float64 {
	total := float64(len(a) + len(b))
	if total == 0 || float64(2*min(len(a), len(b))) < leastSimilarity*total {
		return 0
	}
	row := make([]int, len(b)+1)
	for i := range len(a) {
		diagonal := 0
		for j := range len(b) {
			above := row[j+1]
			if row[j+1] = max(above, row[j]); a[i] == b[j] {
				row[j+1] = diagonal + 1
			}
			diagonal = above
		}
	}
	return float64(2*row[len(b)]) / total
}

// suggestSymbols returns the targets whose last name is most like that of a wrong one.
func (s *Session) suggestSymbols(wrong string) []string {
	similar := map[string]bool{}
	hits := s.matchNames("", func(qualified string) bool {
		name := pyname.Last(qualified)
		if _, known := similar[name]; !known {
			similar[name] = likeness(pyname.Last(wrong), name) >= leastSimilarity
		}
		return similar[name]
	})
	candidates := make([]string, len(hits))
	for i, hit := range hits {
		candidates[i] = s.qname(hit.SymbolID)
	}
	if best := suggest(wrong, candidates); best != nil {
		return best
	}
	return suggest(pyname.Last(wrong), candidates)
}
