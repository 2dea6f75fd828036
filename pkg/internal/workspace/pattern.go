package workspace

import (
	"regexp"
	"slices"
	"strings"
)

// pathPattern is an entry of exclude or include. A plain name matches a file or
// folder at any depth. Anything with one of *?[]/ is matched against the whole
// path as Python's fnmatch does, where * also crosses folders.
type pathPattern struct {
	name    string
	path    *regexp.Regexp
	literal string // what every matching path starts with
}

func newPathPattern(text string) pathPattern {
	text = strings.TrimRight(strings.ReplaceAll(strings.TrimSpace(text), `\`, "/"), "/")
	if !strings.ContainsAny(text, "*?[]/") {
		return pathPattern{name: text}
	}
	text = strings.TrimPrefix(strings.TrimPrefix(strings.ToValidUTF8(text, "?"), "./"), "/")
	compiled, err := regexp.Compile("(?s)^" + translateGlob(text) + "$")
	if err != nil { // such as the range [z-a]
		compiled = regexp.MustCompile("^" + regexp.QuoteMeta(text) + "$")
	}
	return pathPattern{path: compiled, literal: text[:strings.IndexAny(text+"*", "*?[")]}
}

func translateGlob(glob string) string {
	var expression strings.Builder
	for glob != "" {
		size := 1
		switch end := strings.IndexByte(glob[min(2, len(glob)):], ']') + 2; {
		case strings.HasPrefix(glob, "**/"):
			expression.WriteString("(.*/)?")
			size = 3
		case glob[0] == '*':
			expression.WriteString(".*")
		case glob[0] == '?':
			expression.WriteString(".")
		case glob[0] == '[' && end >= 2:
			size = end + 1
			expression.WriteString(strings.Replace(glob[:size], "[!", "[^", 1))
		default:
			size += strings.IndexAny(glob[1:]+"*", "*?[")
			expression.WriteString(regexp.QuoteMeta(glob[:size]))
		}
		glob = glob[size:]
	}
	return expression.String()
}

func matchesAny(patterns []pathPattern, path, name string) bool {
	return slices.ContainsFunc(patterns, func(p pathPattern) bool {
		return p.path == nil && p.name == name || p.path != nil && p.path.MatchString(path)
	})
}

// outermostMatch returns the first of a path's folders that a pattern matches, or else the path itself.
func outermostMatch(patterns []pathPattern, path string) (_ string, matches bool) {
	for start := 0; start < len(path); {
		end := start + strings.IndexByte(path[start:]+"/", '/')
		if matchesAny(patterns, path[:end], path[start:end]) {
			return path[:end], true
		}
		start = end + 1
	}
	return path, false
}

// matchesAbove reports whether a pattern matches a path or one of its folders.
func matchesAbove(patterns []pathPattern, path string) bool {
	_, matches := outermostMatch(patterns, path)
	return matches
}

// mayMatchBelow reports whether a pattern could match a path inside dir. If literalOnly
// is set, the pattern must start with dir itself, not with a wildcard that matches it.
func mayMatchBelow(patterns []pathPattern, dir string, literalOnly bool) bool {
	return slices.ContainsFunc(patterns, func(p pathPattern) bool {
		return strings.HasPrefix(p.literal, dir+"/") || !literalOnly && strings.HasPrefix(dir+"/", p.literal)
	})
}
