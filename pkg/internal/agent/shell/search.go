package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The scopes of a search, which say what kind of path it reads.
const (
	FileScope      = "file"
	DirectoryScope = "directory"
	UnknownScope   = "unknown"
)

// Search is a run of grep or ripgrep, or of a host's own search tool.
type Search struct {
	Patterns, Paths []string
	Recursive       bool
	// Plain is set if it only lists the matching lines or files, of Python or of everything.
	Plain bool
	// Wrapped is set if another program runs it, and so may add to its arguments.
	Wrapped bool

	// The fields below say in full what a plain search does.
	Tool    Tool
	Dialect Dialect
	// Filters are the globs and file types that it is limited to, and ExcludedDirs the globs of folders that it skips.
	Filters, ExcludedDirs                            []string
	WholeWords, SmartCase, FollowsLinks, SkipsBinary bool
}

// Tool is a search program. Each has its own idea of which files to read.
type Tool int

// The tools.
const (
	Grep Tool = iota
	GitGrep
	Ripgrep
	HostGrep // the host's own tool, which is ripgrep with hidden files
)

// options says how a program's options are written.
type options struct {
	// valued lists the short options that take a value, and plain those that keep Search.Plain true.
	valued, plain string
	recursive     bool
	tool          Tool
	dialect       Dialect
}

const grepValued, grepPlain = "efmABCdD", "rRnlHhEFPGwsIe"

var (
	programs = map[string]options{
		"grep":     {valued: grepValued, plain: grepPlain},
		"egrep":    {valued: grepValued, plain: grepPlain, dialect: Extended},
		"fgrep":    {valued: grepValued, plain: grepPlain, dialect: Fixed},
		"rg":       {valued: "efmABCgtTjMrEd", plain: "nNlHIFPwsSegt", recursive: true, tool: Ripgrep, dialect: Perl},
		"git grep": {valued: "efmABC", plain: "rnlHhEFPGwIe", recursive: true, tool: GitGrep},
	}
	valuedNames = strings.Fields(`regexp file include exclude exclude-dir glob iglob type type-not max-count max-depth max-columns
		context after-context before-context replace sort encoding threads`)
	plainNames = strings.Fields(`regexp recursive line-number files-with-matches with-filename no-heading extended-regexp fixed-strings
		perl-regexp word-regexp smart-case color colour sort exclude-dir include glob type`)
	wrappers    = strings.Fields("xargs find timeout env command nice git")
	letterNames = map[byte]string{'e': "regexp", 'f': "file", 'g': "glob", 't': "type"}
)

// Search returns the search that a call makes, if it makes one.
func (c Call) Search() (search Search, ok bool) {
	program, args := c.Program(), c.Words[1:]
	if program == "git" && len(args) > 0 && args[0] == "grep" {
		program, args = "git grep", args[1:]
	} else if slices.Contains(wrappers, program) {
		if at := slices.IndexFunc(args, func(word string) bool { return programs[word] != options{} }); at >= 0 {
			search, ok = Call{Words: args[at:]}.Search()
			search.Plain, search.Wrapped = false, true
		}
		return search, ok
	}
	known, ok := programs[program]
	search = Search{Recursive: known.recursive, Plain: true, Tool: known.tool, Dialect: known.dialect}
	hasPattern := false
	for ok && len(args) > 0 {
		arg := args[0]
		args = args[1:]
		name, value, takesNext := "", "", false
		switch {
		case arg == "--":
			search.Paths, args = append(search.Paths, args...), nil
		case strings.HasPrefix(arg, "--"):
			name, value, _ = strings.Cut(arg[2:], "=")
			takesNext = !strings.Contains(arg, "=") && (slices.Contains(valuedNames, name) || name == "color" && program == "rg")
			search.Plain, search.Recursive = search.Plain && slices.Contains(plainNames, name), search.Recursive || strings.HasSuffix(name, "recursive")
			search.setFlag(name)
		case len(arg) > 1 && arg[0] == '-':
			name, value, takesNext = search.readShortOptions(arg[1:], known)
		default:
			search.Paths = append(search.Paths, arg)
		}
		if takesNext && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		switch name {
		case "regexp":
			search.Patterns, hasPattern = append(search.Patterns, value), true
		case "file":
			hasPattern = true
		case "include", "glob", "type":
			search.Plain, search.Filters = search.Plain && IsPythonFilter(value), append(search.Filters, value)
		case "exclude-dir":
			search.ExcludedDirs = append(search.ExcludedDirs, value)
		case "files":
			ok = false // ripgrep then only lists files
		}
	}
	if !hasPattern && len(search.Paths) > 0 {
		search.Patterns, search.Paths = search.Paths[:1], search.Paths[1:]
	}
	return search, ok && (hasPattern || search.Patterns != nil)
}

// readShortOptions reads a cluster such as -rne, and returns the option in it that takes a value, if any.
func (s *Search) readShortOptions(letters string, known options) (name, value string, takesNext bool) {
	for i := range len(letters) {
		s.Plain = s.Plain && strings.IndexByte(known.plain, letters[i]) >= 0
		if strings.IndexByte(known.valued, letters[i]) >= 0 {
			return letterNames[letters[i]], letters[i+1:], i+1 == len(letters)
		}
		s.Recursive = s.Recursive || letters[i] == 'r' || letters[i] == 'R'
		s.setFlag(letters[i : i+1])
	}
	return "", "", false
}

// setFlag notes an option that changes which lines are found.
func (s *Search) setFlag(name string) {
	switch name {
	case "G":
		s.Dialect = Basic
	case "E", "extended-regexp":
		s.Dialect = Extended
	case "F", "fixed-strings":
		s.Dialect = Fixed
	case "P", "perl-regexp":
		if s.Tool != Ripgrep { // where -F wins
			s.Dialect = Perl
		}
	case "w", "word-regexp":
		s.WholeWords = true
	case "S", "smart-case":
		s.SmartCase = true
	case "R":
		s.FollowsLinks = true
	case "I":
		s.SkipsBinary = s.Tool != Ripgrep // where it leaves out the file's name
	}
}

// IsPythonFilter reports whether a glob or file type selects all Python files, or is empty.
func IsPythonFilter(filter string) bool {
	return slices.Contains([]string{"", "py", "python", "*.py", "**/*.py"}, filter)
}

// Scope reports whether a search that runs in dir reads files or a folder, and returns their absolute paths.
func (s Search) Scope(dir string) (scope string, paths []string) {
	given := s.Paths
	if len(given) == 0 && s.Recursive {
		given = []string{"."}
	}
	scope = UnknownScope
	for _, path := range given {
		paths = append(paths, Resolve(dir, path))
		switch info, err := os.Stat(Resolve(dir, path)); {
		case err != nil || info.IsDir() && !s.Recursive:
			return UnknownScope, nil
		case info.IsDir():
			scope = DirectoryScope
		case scope == UnknownScope:
			scope = FileScope
		}
	}
	return scope, paths
}

// Resolve returns the absolute path that a word means in a working folder.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
