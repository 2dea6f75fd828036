package datafile

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/workspace"
)

// usualExclusions are what coverage.py leaves out unless exclude_lines is set: its pragma, a body of "...", and code for type checkers.
var usualExclusions = []string{
	`#\s*(?:pragma|PRAGMA)[:\s]?\s*(?:no|NO)\s*(?:cover|COVER)`,
	`^[ \t]*(?:(?:(?:async )?def .*)?\)(?:\s*->.*)?:[ \t]*)?\.\.\.[ \t\r]*(?:#|$)`,
	`if (?:typing\.)?TYPE_CHECKING:`,
}

// Settings is what coverage.py's configuration says about a report.
type Settings struct {
	// Exclusions are the patterns of the lines that are left out.
	Exclusions []*regexp.Regexp
	Problems   []workspace.Problem

	tree *workspace.Tree
	// dir is where coverage.py is taken to have run, and dataDir is where its data file lies.
	dir, dataDir, file string
	sections           sections
	include, omit      []*regexp.Regexp
	aliases            []alias
	usesEnvironment    bool
}

// sections holds a file's values by section and key. A value is a list in a TOML file, and a string in an INI file.
type sections map[string]map[string]any

// ReadSettings reads the configuration nearest to a data file, which is given by its absolute path.
func ReadSettings(tree *workspace.Tree, dataPath string) *Settings {
	s := &Settings{tree: tree, dataDir: "."}
	if inside, ok := tree.Rel(dataPath); ok {
		s.dataDir = path.Dir(inside)
	}
	s.dir = s.dataDir
	for !s.readIn(s.dir) && s.dir != "." {
		s.dir = path.Dir(s.dir)
	}
	texts, isSet := s.list("report", "exclude_lines", "\n")
	if !isSet {
		texts = usualExclusions
	}
	more, _ := s.list("report", "exclude_also", "\n")
	for _, text := range slices.Concat(texts, more) {
		if pattern, err := regexp.Compile("(?m)" + text); err != nil {
			s.refuse("exclusion", text, err)
		} else {
			s.Exclusions = append(s.Exclusions, pattern)
		}
	}
	s.include, s.omit = s.filePatterns("include"), s.filePatterns("omit")
	for _, name := range slices.Sorted(maps.Keys(s.sections["paths"])) {
		places, _ := s.list("paths", name, "\n,")
		s.addAliases(places)
	}
	return s
}

func (s *Settings) complain(file, reason string) {
	s.Problems = append(s.Problems, workspace.Problem{Path: file, Reason: reason, Harmless: true})
}

// refuse reports a bad pattern. One that may hold a variable's value is not quoted, since that could be a secret.
func (s *Settings) refuse(kind, pattern string, err error) {
	if s.usesEnvironment {
		s.complain(s.file, "one of coverage's "+kind+"s is not valid, and is not applied")
	} else {
		s.complain(s.file, fmt.Sprintf("coverage's %s %q is not applied: %v", kind, pattern, err))
	}
}

// readIn reads the file that coverage.py would if it ran in a folder, and reports whether there is one.
func (s *Settings) readIn(dir string) bool {
	for i, name := range frameworks.CoverageConfigFiles {
		file, isOwn := path.Join(dir, name), strings.HasPrefix(name, frameworks.CoverageConfigFiles[0])
		if given := os.Getenv(frameworks.CoverageConfigVariable); given != "" && i == 0 {
			if !filepath.IsAbs(given) {
				given = filepath.Join(s.tree.Abs(dir), given)
			}
			if inside, ok := s.tree.Rel(given); ok {
				file = inside
			}
		}
		data, _ := s.tree.Read(file, workspace.MaxConfigSize, nil)
		if data == nil {
			continue
		}
		read := readINI
		if path.Ext(file) == ".toml" {
			read = readTOML
		}
		if found, err := read(data, isOwn); err != nil {
			s.complain(file, err.Error())
		} else if isOwn || slices.ContainsFunc(slices.Collect(maps.Values(found)), func(keys map[string]any) bool { return len(keys) > 0 }) {
			s.file, s.sections = file, found
			return true
		}
	}
	return false
}

// readTOML and readINI take sections without a prefix only from a file that is coverage.py's own.
func readTOML(data []byte, isOwn bool) (sections, error) {
	var document map[string]any
	if err := workspace.DecodeTOML(data, &document); err != nil {
		return nil, err
	}
	tools, _ := document["tool"].(map[string]any)
	prefixed, _ := tools["coverage"].(map[string]any)
	if !isOwn {
		document = nil
	}
	found := sections{}
	for _, tables := range [...]map[string]any{document, prefixed} {
		for name, table := range tables {
			found[name], _ = table.(map[string]any)
		}
	}
	return found, nil
}

func readINI(data []byte, isOwn bool) (sections, error) {
	file, err := packaging.LoadINI(textfile.Normalize(data))
	if err != nil {
		return nil, err
	}
	found := sections{}
	for _, section := range file.Sections() {
		if name, isPrefixed := strings.CutPrefix(section.Name(), "coverage:"); isPrefixed || isOwn && found[name] == nil {
			found[name] = map[string]any{}
			for _, key := range section.Keys() {
				found[name][strings.ToLower(key.Name())] = key.Value()
			}
		}
	}
	return found, nil
}

// list returns a setting with its variables expanded. A string is split at any of the separators.
func (s *Settings) list(section, key, separators string) (items []string, isSet bool) {
	value, isSet := s.sections[section][key]
	texts, _ := workspace.Strings(value)
	text, isText := value.(string)
	if isText {
		texts = strings.FieldsFunc(s.expand(text), func(c rune) bool { return strings.ContainsRune(separators, c) })
	}
	for _, item := range texts {
		if !isText {
			item = s.expand(item)
		}
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items, isSet
}

// expand replaces $NAME, ${NAME}, ${NAME-default}, ${NAME?} and $$.
func (s *Settings) expand(text string) string {
	variable := regexp.MustCompile(`\$(?:\$|(\w+)|\{(\w+)(?:(\?)|-([^}]*))?\})`)
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		parts := variable.FindStringSubmatch(match)
		name, isRequired, preset := cmp.Or(parts[1], parts[2]), parts[3] != "", parts[4]
		if name == "" {
			return "$"
		}
		if value, isSet := os.LookupEnv(name); isSet {
			s.usesEnvironment = true
			return value
		}
		if isRequired {
			s.complain(s.file, "coverage's settings need the variable "+name+", which is not set")
			return match
		}
		return preset
	})
}
