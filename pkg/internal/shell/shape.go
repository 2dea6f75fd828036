package shell

import (
	"slices"
	"strings"
	"unicode"
)

// The questions that a search may stand for.
const (
	Importers = "rdeps"
	Callers   = "fn-rdeps"
)

// Question returns the question that a search has the shape of, and the names in it; "" if it has neither shape.
// "^from shop.cart import" asks for importers, and "\.total\(" for callers.
func (s Search) Question() (question string, names []string) {
	for _, pattern := range s.Patterns {
		words := Names(pattern)
		own := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "import" || word == "from" })
		shape := ""
		if len(own) < len(words) {
			shape = Importers
		} else if strings.HasSuffix(pattern, "(") || strings.HasSuffix(pattern, "[(]") {
			shape = Callers
		}
		if shape == "" || question != "" && shape != question {
			return "", nil
		}
		question, names = shape, append(names, own...)
	}
	return question, names
}

// Repeats reports whether a search asks for no more than a question about a target does.
func (s Search) Repeats(question, target string) bool {
	shape, names := s.Question()
	parts := Names(strings.TrimSuffix(strings.TrimSuffix(target, ".py"), "/__init__"))
	return shape == question && len(parts) > 0 && slices.Contains(names, parts[len(parts)-1]) &&
		!slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(parts, name) })
}

// Names returns the identifiers in a pattern or a target. A regex's classes, such as \b and [[:space:]], are none.
func Names(pattern string) []string {
	text := []rune(strings.NewReplacer("[:space:]", " ", "[:blank:]", " ").Replace(pattern))
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '\\' {
			i++
			text[i] = ' '
		}
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
