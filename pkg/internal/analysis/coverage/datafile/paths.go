package datafile

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// alias is an entry of [paths]: files that were recorded under from are those in the project's folder to.
type alias struct {
	from *regexp.Regexp
	to   string
}

func (s *Settings) addAliases(places []string) {
	for i := 1; i < len(places); i++ {
		if from, err := regexp.Compile("^" + globSource(strings.TrimRight(places[i], `/\`)+"/")); err == nil {
			s.aliases = append(s.aliases, alias{from, path.Join(s.dir, places[0])})
		}
	}
}

func (s *Settings) filePatterns(key string) (patterns []*regexp.Regexp) {
	globs, _ := s.list("report", key, "\n,")
	for _, glob := range globs {
		forms := []string{glob}
		if !strings.HasPrefix(glob, "*") && !strings.HasPrefix(glob, "?") {
			forms = append(forms, path.Join(s.absolute(s.dir), glob))
		}
		for _, form := range forms {
			if pattern, err := regexp.Compile("^" + globSource(form) + "$"); err != nil {
				s.refuse("file pattern", glob, err)
			} else {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

func (s *Settings) absolute(file string) string { return filepath.ToSlash(s.tree.Abs(file)) }

// globSource turns one of coverage.py's file patterns into a regular expression. A star stands for folders only at either end.
func globSource(glob string) string {
	const anyFolders = "(?:.*/)?"
	if glob = strings.ReplaceAll(glob, `\`, "/"); !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	return regexp.MustCompile(`^\*+/|/\*+$|\*\*/|\[.*?\]|.`).ReplaceAllStringFunc(glob, func(token string) string {
		switch {
		case token == "*":
			return "[^/]*"
		case token == "?":
			return "[^/]"
		case len(token) > 1 && token[0] == '*':
			return anyFolders
		case len(token) > 1 && token[0] == '/':
			return "/.*"
		case len(token) > 1 && token[0] == '[':
			return token
		}
		return regexp.QuoteMeta(token)
	})
}

// Reports reports whether a file of the project is in coverage.py's reports.
func (s *Settings) Reports(file string) bool {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(s.absolute(file)) }
	return (s.include == nil || slices.ContainsFunc(s.include, matches)) && !slices.ContainsFunc(s.omit, matches)
}

// Locate returns the project's file that a recorded path means by [paths], or from the folder in which coverage.py ran; else "".
func (s *Settings) Locate(recorded string, exists func(file string) bool) string {
	recorded = strings.ReplaceAll(recorded, `\`, "/")
	for _, alias := range s.aliases {
		if start := alias.from.FindString(recorded); start != "" && exists(path.Join(alias.to, recorded[len(start):])) {
			return path.Join(alias.to, recorded[len(start):])
		}
	}
	if path.IsAbs(recorded) {
		return ""
	}
	// A folder without settings is not known to be the right one, so those above the data file are tried too.
	if s.file != "" && exists(path.Join(s.dir, recorded)) {
		return path.Join(s.dir, recorded)
	}
	for dir := s.dataDir; ; dir = path.Dir(dir) {
		if exists(path.Join(dir, recorded)) {
			return path.Join(dir, recorded)
		} else if dir == "." {
			return ""
		}
	}
}
