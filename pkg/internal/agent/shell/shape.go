package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// The scan-query commands that a search can resemble.
const (
	Importers = "rdeps"
	Callers   = "fn-rdeps"
)

// Question returns the query that a search resembles, or "" if it resembles neither.
// "^from shop.cart import" asks for importers, and "\.total\(" for callers.
func (s Search) Question() (question string) {
	for _, pattern := range s.Patterns {
		shape := ""
		if names := Names(pattern); slices.Contains(names, "import") || slices.Contains(names, "from") {
			shape = Importers
		} else if strings.HasSuffix(pattern, "(") || strings.HasSuffix(pattern, "[(]") {
			shape = Callers
		}
		if shape == "" || question != "" && shape != question {
			return ""
		}
		question = shape
	}
	return question
}

// padding matches the parts of a pattern that do not change what it asks for: anchors, white space, and "(from|import)".
var padding = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\?\((\?:)?(from\\?\|import|import\\?\|from)\\?\)|\\[b<>]|[$^]|(\\s|\[\[:space:\]\]| )(\*|\\?\+)?`)
})

// Repeats reports whether a search only looks for what the query "question target" lists. That must hold for every
// alternative of every pattern.
func (s Search) Repeats(question, target string) bool {
	parts := TargetNames(target)
	if s.Question() != question || len(parts) == 0 {
		return false
	}
	// The target may be qualified or not: "cart", "shop.cart", "from shop import cart".
	last, before := parts[len(parts)-1], "(("+strings.Join(parts, "|")+`)?\.)*`
	shape := regexp.MustCompile("^" + before + last + ` ?(\(|\[\(\])$`)
	if question == Importers {
		shape = regexp.MustCompile(`^((from|import)( |\.\*| \.\*)` + before + last + `(( |\.\*)import)?|from ` + before + `(` + strings.Join(parts, "|") + `)? import( |\.\*| \.\*)` + last + `)$`)
	}
	for _, pattern := range s.Patterns {
		bare := padding().ReplaceAllStringFunc(pattern, func(match string) string {
			if strings.Contains(match, "import") {
				return "import"
			}
			return " "
		})
		for alternative := range strings.SplitSeq(strings.ReplaceAll(bare, `\`, ""), "|") {
			if !shape.MatchString(strings.Join(strings.Fields(alternative), " ")) {
				return false
			}
		}
	}
	return true
}

// TargetNames returns the parts of a query's target. Every line that a repeat of the query finds has the last.
func TargetNames(target string) []string {
	return Names(strings.TrimSuffix(strings.TrimSuffix(target, ".py"), "/__init__"))
}

// Names returns the identifiers in a pattern or a target. It skips regex classes, such as \b and [[:space:]].
func Names(pattern string) []string {
	text := []rune(strings.ReplaceAll(pattern, "[:space:]", " "))
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '\\' {
			i++
			text[i] = ' '
		}
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
