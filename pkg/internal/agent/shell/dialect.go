package shell

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Dialect is the language of a search's patterns.
type Dialect int

// The dialects.
const (
	Basic Dialect = iota
	Extended
	Perl // or Rust's, which is the same in all that Regexp takes
	Fixed
)

// space holds what some locale counts as white space.
const space = `\s\v\x{85}\x{180e}\p{Z}`

// Regexp returns an expression that matches each line that the search does. Where locales differ, it matches what any
// of them would. It returns nil if a pattern is not valid, or uses more than the shapes of a repeat need.
func (s Search) Regexp() *regexp.Regexp {
	var alternatives []string
	for _, pattern := range s.Patterns {
		text, ok := regexp.QuoteMeta(pattern), true
		if s.Dialect != Fixed {
			text, ok = translate(pattern, s.Dialect)
		}
		if _, err := regexp.Compile(text); !ok || err != nil || strings.Contains(pattern, "\n") {
			return nil
		}
		if s.SmartCase && strings.ToLower(pattern) == pattern {
			text = "(?i)" + text
		}
		alternatives = append(alternatives, "(?:"+text+")")
	}
	text := strings.Join(alternatives, "|")
	if s.WholeWords {
		text = `(?:^|\W)(?:` + text + `)(?:\W|$)`
	}
	compiled, _ := regexp.Compile(text)
	return compiled
}

// translate rewrites a pattern in Go's dialect.
func translate(pattern string, dialect Dialect) (_ string, ok bool) {
	isASCII := utf8.RuneCountInString(pattern) == len(pattern)
	var tokens []string
	for rest := pattern; rest != ""; {
		_, size := utf8.DecodeRuneInString(rest)
		token := rest[:size]
		switch {
		case strings.HasPrefix(rest, "[[:space:]]"):
			token, size = "["+space+"]", len("[[:space:]]")
		case strings.HasPrefix(rest, "[(]"):
			token, size = `\(`, len("[(]")
		case strings.HasPrefix(rest, "(?:") && dialect == Perl:
			token, size = "(", len("(?:")
		case token == `\` && len(rest) > 1:
			switch token, size = rest[:2], 2; {
			case token == `\s`:
				token = "[" + space + "]"
			case isASCII && (token == `\b` || dialect != Perl && (token == `\<` || token == `\>`)): // Go's \b knows only ASCII
				token = `\b`
			case !strings.ContainsAny(token, "()|+?.*^$"):
				return "", false
			case dialect == Basic && strings.ContainsAny(token, "()|+?"):
				token = token[1:]
			}
		case strings.ContainsAny(token, `\[]{}`):
			return "", false
		case dialect == Basic && strings.ContainsAny(token, "()|+?"):
			token = `\` + token
		}
		tokens, rest = append(tokens, token), rest[size:]
	}
	// The dialects disagree on an anchor in the middle, and on a repetition of nothing, of an anchor or of a repetition.
	for i, token := range tokens {
		before, after := "(", ")"
		if i > 0 {
			before = tokens[i-1]
		}
		if i+1 < len(tokens) {
			after = tokens[i+1]
		}
		isRepetition := func(token string) bool { return token == "*" || token == "+" || token == "?" }
		startsBranch := before == "(" || before == "|"
		if token == "^" && !startsBranch || token == "$" && after != ")" && after != "|" ||
			isRepetition(token) && (startsBranch || before == "^" || before == `\b` || isRepetition(before)) {
			return "", false
		}
	}
	return strings.Join(tokens, ""), true
}
