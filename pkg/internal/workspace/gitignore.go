package workspace

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"codemap/pkg/internal/base/textfile"
)

// ignoreRule is one line of a gitignore file.
type ignoreRule struct {
	glob     string
	base     string // the gitignore file's folder, relative to the top of the checkout, with a final slash; or ""
	negated  bool
	dirOnly  bool
	anchored bool // matched against the path below base, not just the name
	plain    bool // glob has no special character
}

// ignoreRules are in rising order of precedence.
type ignoreRules []ignoreRule

// globDialect turns git's globs into doublestar's, which has braces and lacks named classes.
var globDialect = []string{
	`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:digit:]", "0-9", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z",
}

// with returns the rules followed by those of one more gitignore file.
func (rules ignoreRules) with(content []byte, base string, foldCase bool) ignoreRules {
	rules = rules[:len(rules):len(rules)] // sibling folders share the earlier rules
	if textfile.IsUTF16(content) {
		return rules // git does not understand such a file either
	}
	for line := range strings.Lines(string(textfile.Decode(content))) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{base: base}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.dirOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		rule.glob = strings.TrimPrefix(line, "/")
		if foldCase {
			rule.glob = strings.ToLower(rule.glob)
		}
		if rule.plain = !strings.ContainsAny(rule.glob, `*?[\`); !rule.plain && strings.ContainsAny(rule.glob, "{}:") {
			rule.glob = strings.NewReplacer(globDialect...).Replace(rule.glob)
		}
		if strings.HasSuffix(rule.glob, "/**") {
			rule.glob += "/*" // in git, "a/**" matches only what is inside a; in doublestar it matches a too
		}
		rules = append(rules, rule)
	}
	return rules
}

// ignores applies the rules to a path that is relative to the top of the checkout.
func (rules ignoreRules) ignores(path string, isDir, foldCase bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for i := len(rules) - 1; i >= 0; i-- {
		rule, subject := &rules[i], name
		if rule.dirOnly && !isDir {
			continue
		}
		if rule.anchored {
			subject = path[len(rule.base):]
		}
		if foldCase {
			subject = strings.ToLower(subject)
		}
		if rule.matches(subject) {
			return !rule.negated
		}
	}
	return false
}

func (rule *ignoreRule) matches(subject string) bool {
	if rule.plain {
		return rule.glob == subject
	}
	// Fast path: most rules are "*.ext", and the last character rules out most names.
	if last := rule.glob[len(rule.glob)-1]; last != '*' && last != '?' && last != ']' && last != subject[len(subject)-1] {
		return false
	}
	return doublestar.MatchUnvalidated(rule.glob, subject)
}
