package source

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/view"
)

// pattern is what search looks for within a line.
type pattern struct {
	*regexp.Regexp
	// needles rule text out quickly: every match holds one of them. They are folded if folds is set.
	needles []string
	folds   bool
	// remark says how the pattern may have been read otherwise than it was meant.
	remark string
}

// compilePattern reads text as a literal, a regex, or both where the request does not say.
func compilePattern(text string, o patternOptions) (*pattern, error) {
	expression := regexp.QuoteMeta(text)
	_, err := regexp.Compile(text)
	switch {
	case text == "" || strings.ContainsAny(text, "\r\n"):
		return nil, view.NewFailure(process.Usage, "the pattern must be one line, and not empty", "")
	case o.literal && o.regex:
		return nil, view.NewFailure(process.Usage, "--literal and --regex exclude each other", "")
	case o.regex:
		expression = text
	case !o.literal && err == nil && expression != text:
		expression += "|" + text
	}
	if o.ignoreCase {
		expression = "(?i)" + expression
	}
	p := new(pattern)
	switch {
	case o.literal:
	case err != nil:
		p.remark = "the pattern was taken as a literal only: " + err.Error()
	case slices.ContainsFunc([]string{`\|`, `\<`, `\>`}, func(escape string) bool { return strings.Contains(text, escape) }):
		p.remark = `unlike in grep, \|, \< and \> stand for themselves; use | and \b`
	}
	if p.Regexp, err = regexp.Compile(expression); err != nil {
		failure := view.NewFailure(process.Usage, "invalid regex", err.Error())
		failure.Pattern = text
		return nil, failure
	}
	if tree, err := syntax.Parse(expression, syntax.Perl); err == nil {
		p.needles = p.required(tree)
	}
	for i := range p.needles {
		p.needles[i] = p.fold(p.needles[i])
	}
	return p, nil
}

// required returns strings of which every match of a regex holds one; nil if there are none.
func (p *pattern) required(re *syntax.Regexp) (needles []string) {
	shortest := func(texts []string) int {
		return len(slices.MinFunc(texts, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
	}
	switch re.Op {
	case syntax.OpLiteral:
		p.folds = p.folds || re.Flags&syntax.FoldCase != 0
		return []string{string(re.Rune)}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, part := range re.Sub {
			if own := p.required(part); own != nil && (needles == nil || shortest(own) > shortest(needles)) {
				needles = own
			}
		}
	case syntax.OpAlternate:
		for _, part := range re.Sub {
			own := p.required(part)
			if own == nil {
				return nil
			}
			needles = append(needles, own...)
		}
	default:
	}
	return needles
}

// fold maps all the cases of a letter to one, as the regex does.
func (p *pattern) fold(text string) string {
	if !p.folds {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToUpper(r)
		}
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, text)
}

// mayBeIn is false only for text without a match.
func (p *pattern) mayBeIn(text string) bool {
	text = p.fold(text)
	return p.needles == nil || slices.ContainsFunc(p.needles, func(needle string) bool { return strings.Contains(text, needle) })
}

// patternOptions say how the text of a pattern is read.
type patternOptions struct{ literal, regex, ignoreCase bool }
