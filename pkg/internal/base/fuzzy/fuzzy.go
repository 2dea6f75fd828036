// Package fuzzy finds the names that are most like a misspelled one.
package fuzzy

import (
	"cmp"
	"slices"
	"strings"
)

const (
	MostSuggestions = 3
	LeastSimilarity = 0.6
)

// Suggest returns the few candidates that are most like a wrong name, the best first.
func Suggest(wrong string, candidates []string) (best []string) {
	type scored struct {
		name  string
		score float64
	}
	var near []scored
	for _, name := range candidates {
		if score := Likeness(wrong, name); score >= LeastSimilarity {
			near = append(near, scored{name, score})
		}
	}
	slices.SortStableFunc(near, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	for _, match := range near {
		if len(best) < MostSuggestions && !slices.Contains(best, match.name) {
			best = append(best, match.name)
		}
	}
	return best
}

// SuggestWord is Suggest for a command or a flag. It gives an equal word, or else those that start or end with the wrong one,
// or else the nearest.
func SuggestWord(wrong string, words []string) (best []string) {
	const shortestPart = 3
	if wrong = strings.ToLower(strings.ReplaceAll(wrong, "_", "-")); wrong != "" && slices.Contains(words, wrong) {
		return []string{wrong}
	}
	for _, word := range words {
		if len(best) < MostSuggestions && len(wrong) >= shortestPart && (strings.HasPrefix(word, wrong) || strings.HasSuffix(word, "-"+wrong)) {
			best = append(best, word)
		}
	}
	if best != nil {
		return best
	}
	best = Suggest(wrong, words)
	return best[:min(len(best), 1)]
}

// Likeness rates how alike two names are, from 0 to 1. A longer dotted name or path may also match by its last parts.
func Likeness(wrong, name string) float64 {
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
		return Similarity(wrong, name)
	}
	return max(Similarity(wrong, name), partialMatch*Similarity(wrong, name[tail+1:]))
}

// Similarity is twice the longest common subsequence over the sum of the lengths; 0 if it cannot reach the threshold.
func Similarity(a, b string) float64 {
	total := float64(len(a) + len(b))
	if total == 0 || float64(2*min(len(a), len(b))) < LeastSimilarity*total {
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
