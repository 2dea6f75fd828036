package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// The questions that a search may stand for.
const (
	Importers = "rdeps"
	Callers   = "fn-rdeps"
)

// Question returns the question that a search has the shape of; "" if it has neither shape.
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

// padding matches what a pattern may have without asking for anything more: anchors, white space, and "(from|import)".
var padding = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\?\((\?:)?(from\\?\|import|import\\?\|from)\\?\)|\\[b<>]|[$^]|(\\s|\[\[:space:\]\]| )(\*|\\?\+)?`)
})

// Repeats reports whether a search asks for no more than a question about a target does. Each of its alternatives must.
func (s Search) Repeats(question, target string) bool {
	parts := Names(strings.TrimSuffix(strings.TrimSuffix(target, ".py"), "/__init__"))
	if s.Question() != question || len(parts) == 0 {
		return false
	}
	// Any of the names before the last may be written: "cart", "shop.cart", "from shop import cart".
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

// Names returns the identifiers in a pattern or a target. A regex's classes, such as \b and [[:space:]], are none.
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
