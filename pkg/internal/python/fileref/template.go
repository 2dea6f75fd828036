package fileref

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// InTemplate returns the names in the expressions and tags of a Django or Jinja template.
// Text outside them is left out, as are comments and verbatim or raw blocks.
func InTemplate(text string) []Ref {
	refs := namesInTemplate(text)
	// Any string could be an endpoint's name, but only in a template that compares one or gives url_for a variable.
	if strings.Contains(text, frameworks.EndpointKeyword) || slices.ContainsFunc(frameworks.EndpointFunctions, func(name string) bool {
		return strings.Count(text, name+"(") > strings.Count(text, name+`("`)+strings.Count(text, name+"('")
	}) {
		return refs
	}
	return slices.DeleteFunc(refs, func(ref Ref) bool { return ref.MayBeData })
}

func namesInTemplate(text string) (refs []Ref) {
	skipsUntil := "" // the tag that ends a block which is not evaluated
	for at := 0; ; {
		step := strings.IndexByte(text[at:], '{')
		if at += step + 1; step < 0 || at == len(text) {
			return refs
		}
		switch text[at] {
		case '#':
			if skipsUntil == "" {
				at += commentLength(text[at:])
			}
		case '{', '%':
			tokens, end, isClosed := tokenize(text, at+1, text[at] == '%')
			isTag := text[at] == '%' && len(tokens) > 0
			switch at = end; {
			case !isClosed:
			case skipsUntil != "":
				if isTag && tokens[0].text == skipsUntil {
					skipsUntil = ""
				}
			case isTag && slices.Contains([]string{"comment", "verbatim", "raw"}, tokens[0].text):
				skipsUntil = "end" + tokens[0].text
			case isTag:
				refs = appendTag(refs, tokens)
			default:
				refs = appendExpression(refs, tokens, "")
			}
		}
	}
}

// commentLength returns the length of the comment whose "#" starts the text, or 0 if it is not closed on its line.
// Jinja allows a longer one, but Django evaluates what is in it.
func commentLength(text string) int {
	for at := 1; at+1 < len(text) && text[at] != '\n' && text[at:at+2] != "{#"; at++ {
		if text[at:at+2] == "#}" {
			return at
		}
	}
	return 0
}

// token is a name, the inside of a string, or one character of punctuation.
type token struct {
	text             string
	offset           int
	isName, isString bool
}

// tokenize reads from the inside of a tag or an expression to its end. If that is missing, it stops at the next opening.
func tokenize(text string, at int, isTag bool) (tokens []token, end int, isClosed bool) {
	braces := 0
	for at < len(text) {
		rest, c := text[at:], text[at]
		switch {
		case isTag && strings.HasPrefix(rest, "%}"), !isTag && braces == 0 && strings.HasPrefix(rest, "}}"):
			return tokens, at + 2, true
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "{%"):
			return nil, at, false
		case (c == '"' || c == '\'') && stringLength(rest) > 0:
			size := stringLength(rest)
			tokens, at = append(tokens, token{text: rest[1 : size-1], offset: at + 1, isString: true}), at+size
		case nameEnd(text, at) > at:
			name := text[at:nameEnd(text, at)]
			tokens, at = append(tokens, token{text: name, offset: at, isName: pyname.IsDotted(name)}), at+len(name)
		default:
			if braces += strings.Count(rest[:1], "{") - min(strings.Count(rest[:1], "}"), braces); c > ' ' && (tokens != nil || c != '-' && c != '+') {
				tokens = append(tokens, token{text: rest[:1], offset: at})
			}
			at++
		}
	}
	return nil, len(text), false
}

// stringLength returns the length of the string that starts the text, with its quotes, or 0 if it does not end on its line.
func stringLength(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}

func appendTag(refs []Ref, tokens []token) []Ref {
	name, arguments := tokens[0].text, tokens[1:]
	refs = append(refs, newRef(Tag, name, tokens[0].offset))
	switch name {
	case "load": // "load library..." or "load name... from library"
		from := slices.IndexFunc(arguments, func(t token) bool { return t.text == "from" })
		for i, t := range arguments {
			if i < from {
				refs = append(refs, newRef(Tag, t.text, t.offset), newRef(Filter, t.text, t.offset))
			} else if i > from && t.isName && (i+1 == len(arguments) || arguments[i+1].text != ".") {
				refs = append(refs, newRef(Library, t.text, t.offset))
			}
		}
		return refs
	case "block", "endblock":
		return refs
	case "include", "extends", "import", "from":
		if len(arguments) > 0 && arguments[0].isString {
			refs = append(refs, newRef(Include, arguments[0].text, arguments[0].offset))
		}
	case frameworks.URLTag:
		if len(arguments) > 0 && arguments[0].isString && arguments[0].text != "" {
			refs = append(refs, newRef(RouteName, arguments[0].text, arguments[0].offset))
		}
	case "filter":
		return appendExpression(refs, arguments, "|")
	}
	return appendExpression(refs, arguments, "")
}

// appendExpression adds the names among some tokens. previous is the text that comes before the first.
func appendExpression(refs []Ref, tokens []token, previous string) []Ref {
	filter := "" // the last one that was applied
	for i, t := range tokens {
		isKeyword := i+2 < len(tokens) && tokens[i+1].text == "=" && tokens[i+2].text != "="
		switch {
		case t.isString && previous == "(" && i >= 2 && t.text != "" && slices.Contains(frameworks.EndpointFunctions, tokens[i-2].text),
			t.isString && previous == "=" && i >= 4 && t.text != "" && tokens[i-2].text == frameworks.EndpointKeyword && slices.Contains(frameworks.EndpointFunctions, tokens[i-4].text):
			refs = append(refs, newRef(Endpoint, t.text, t.offset))
		case t.isString && previous != "=" && pyname.IsDotted(t.text) && slices.Contains(frameworks.FilterTakers, filter) && (previous == ",") == strings.HasSuffix(filter, "attr"):
			refs = append(refs, newRef(Callee, t.text, t.offset))
		case t.isString:
			// Jinja's cart["total"] falls back to the attribute, and some filters take an attribute's name.
			if pyname.IsDotted(t.text) && (previous == "[" || slices.Contains(frameworks.AttributeFilters, filter)) {
				for offset := t.offset; offset < t.offset+len(t.text); offset++ {
					part, _, _ := strings.Cut(t.text[offset-t.offset:], ".")
					refs, offset = append(refs, newRef(Attribute, part, offset)), offset+len(part)
				}
			} else if pyname.IsDotted(t.text) {
				refs = append(refs, Ref{Kind: Endpoint, Text: t.text, Offset: t.offset, MayBeData: true})
			}
		case !t.isName:
		case previous == "." || previous == "by": // {% regroup orders by status %}
			refs = append(refs, newRef(Attribute, t.text, t.offset))
		case previous == "|":
			refs, filter = append(refs, newRef(Filter, t.text, t.offset)), t.text
		case previous == "is" || i+1 < len(tokens) && tokens[i+1].text == "(":
			refs = append(refs, newRef(Callee, t.text, t.offset))
		case !isKeyword && previous != "as" && t.text != "as" && t.text != "by":
			refs = append(refs, newRef(Variable, t.text, t.offset))
		}
		if previous = t.text; t.isString {
			previous = ""
		}
	}
	return refs
}
