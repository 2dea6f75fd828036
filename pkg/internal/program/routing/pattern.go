package routing

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// segment is a part of a route's pattern, as one line writes it.
type segment struct {
	style patternStyle
	text  string
}

type patternStyle uint8

// The styles, each with an example.
const (
	djangoPath    patternStyle = iota // cart/<int:pk>/
	djangoRegexp                      // ^cart/(?P<pk>\d+)/$
	flaskRule                         // /cart/<int(min=1):pk>
	starlettePath                     // /cart/{pk:int}
)

// pattern is a whole pattern. Its fields are those of index.Route.
type pattern struct {
	text, regexp, rank string
	isUnsure           bool
}

// compile joins some segments. Unless isWhole is set, they are only the start of a path.
func (in *interpreter) compile(segments []segment, isWhole bool) pattern {
	p := pattern{regexp: "^"}
	for i, s := range segments {
		isLast := isWhole && i == len(segments)-1
		if s.style == djangoRegexp {
			p.addRegexp(s.text, isLast)
			continue
		}
		in.addPath(&p, s)
		if isLast {
			p.regexp += "$"
		}
	}
	p.text = visible(p.text)
	return p
}

func (in *interpreter) addPath(p *pattern, s segment) {
	opening, closing := "<", ">"
	if s.style == starlettePath {
		opening, closing = "{", "}"
	}
	p.text += s.text
	for rest := s.text; rest != ""; {
		literal, after, _ := strings.Cut(rest, opening)
		parameter, after, isParameter := strings.Cut(after, closing)
		if !isParameter {
			literal, after = rest, ""
		}
		p.regexp += strings.ReplaceAll(regexp.QuoteMeta(literal), facts.Wildcard, ".*")
		p.isUnsure, rest = p.isUnsure || !isKnown(literal), after
		if isParameter {
			p.regexp += "(?:" + in.converter(p, s.style, parameter) + ")"
		}
	}
	if s.style == flaskRule {
		p.rank = flaskRank(s.text)
	}
}

// converter returns the regular expression of a parameter, such as "int:pk".
func (in *interpreter) converter(p *pattern, style patternStyle, parameter string) string {
	name, after, hasConverter := strings.Cut(parameter, ":")
	converters := frameworks.DjangoConverters
	switch style {
	case flaskRule:
		converters = frameworks.FlaskConverters
	case starlettePath:
		converters, name = frameworks.StarletteConverters, after
	default:
		if custom := in.django.converters[name]; hasConverter && custom != "" {
			translated, isExact := translate(custom)
			p.isUnsure = p.isUnsure || !isExact
			return translated
		}
	}
	name, options, hasOptions := strings.Cut(name, "(")
	for _, row := range converters {
		if row.Name == name && !strings.Contains(options, "signed") || !hasConverter {
			p.isUnsure = p.isUnsure || hasOptions
			return row.Meaning
		}
	}
	p.isUnsure = true
	return ".+"
}

// flaskRank orders rules as Werkzeug tries them. Part by part, fixed text comes first, then text with a parameter, a number, a string and a path.
func flaskRank(rule string) string {
	var rank []byte
	for part := range strings.SplitSeq(rule, "/") {
		switch {
		case !strings.Contains(part, "<"):
			rank = append(rank, '0')
		case part[0] != '<' || !strings.HasSuffix(part, ">"):
			rank = append(rank, '1')
		case strings.HasPrefix(part, "<int") && strings.Contains(part, ":"), strings.HasPrefix(part, "<float") && strings.Contains(part, ":"):
			rank = append(rank, '2')
		case strings.HasPrefix(part, "<path:"):
			rank = append(rank, '4')
		default:
			rank = append(rank, '3')
		}
	}
	return string(rank)
}

// addRegexp adds a segment of re_path. Django searches for it, unless it is the last and ends with "$".
func (p *pattern) addRegexp(written string, isLast bool) {
	body, isAnchored := strings.CutPrefix(written, "^")
	isFull := strings.HasSuffix(body, "$") && !strings.HasSuffix(body, `\$`)
	if isFull {
		body = body[:len(body)-1]
	}
	if !isAnchored && (!isFull || !isLast) && body != "" {
		p.regexp += ".*?"
	}
	translated, isExact := translate(body)
	if strings.Contains(translated, "|") || strings.Contains(translated, "(?i") {
		translated = "(?:" + translated + ")"
	}
	if p.text, p.regexp, p.isUnsure = p.text+body, p.regexp+translated, p.isUnsure || !isExact; isFull {
		p.regexp += "$"
	}
}

// translate turns one of Python's regular expressions into one of Go's. If Go has none like it, the result matches anything.
func translate(python string) (translated string, isExact bool) {
	var text strings.Builder
	inSet := false
	for i := 0; i < len(python); i++ {
		switch rest := python[i:]; {
		case strings.HasPrefix(rest, `\w`) && inSet:
			text.WriteString(`\pL\pN_`)
			i++
		case strings.HasPrefix(rest, `\w`):
			text.WriteString(`[\pL\pN_]`)
			i++
		case strings.HasPrefix(rest, `\Z`):
			text.WriteString("$")
			i++
		case rest[0] == '\\' && len(rest) > 1:
			text.WriteString(rest[:2])
			i++
		case strings.HasPrefix(rest, "(?P<") && !inSet && strings.Contains(rest, ">"):
			text.WriteString("(?:")
			i += strings.IndexByte(rest, '>')
		case strings.HasPrefix(rest, facts.Wildcard):
			text.WriteString(".*")
		default:
			inSet = rest[0] == '[' || inSet && rest[0] != ']'
			text.WriteByte(rest[0])
		}
	}
	if !isValid(text.String()) {
		return ".*", false
	}
	return text.String(), isKnown(python)
}

// isValid reports whether Go can use a regular expression as a part of another.
func isValid(expression string) bool {
	_, err := syntax.Parse(expression, syntax.Perl)
	return err == nil && !strings.Contains(expression, `\Q`)
}
