package datafile

import (
	"fmt"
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

// Exclusions returns the patterns of the lines that the project keeps out of its coverage.
func Exclusions(tree *workspace.Tree) (patterns []*regexp.Regexp, problems []workspace.Problem) {
	for _, file := range append(slices.Clone(frameworks.CoverageConfigFiles), "") { // "" gives the defaults
		data, _ := tree.Read(file, workspace.MaxConfigSize, nil)
		settings, err := readSettings(file, data)
		if err != nil {
			problems = append(problems, workspace.Problem{Path: file, Reason: err.Error(), Harmless: true})
		}
		if settings == nil && file != "" {
			continue
		}
		texts, isSet := settings["exclude_lines"]
		if !isSet {
			texts = usualExclusions
		}
		for _, text := range append(texts[:len(texts):len(texts)], settings["exclude_also"]...) {
			if pattern, err := regexp.Compile("(?m)" + text); err != nil {
				problems = append(problems, workspace.Problem{Path: file, Reason: fmt.Sprintf("coverage's exclusion %q is not applied: %v", text, err), Harmless: true})
			} else if text != "" {
				patterns = append(patterns, pattern)
			}
		}
		break
	}
	return patterns, problems
}

// readSettings returns the lists of a file's report section; nil if it has no settings of coverage.py.
func readSettings(name string, data []byte) (settings map[string][]string, err error) {
	if data == nil {
		return nil, nil
	}
	if strings.HasSuffix(name, ".toml") {
		var document struct {
			Report map[string]any
			Tool   struct {
				Coverage *struct{ Report map[string]any }
			}
		}
		if err := workspace.DecodeTOML(data, &document); err != nil || document.Tool.Coverage == nil && name == "pyproject.toml" {
			return nil, err
		}
		if settings = map[string][]string{}; document.Tool.Coverage != nil {
			document.Report = document.Tool.Coverage.Report
		}
		for key, value := range document.Report {
			settings[key], _ = workspace.Strings(value)
		}
		return settings, nil
	}
	file, err := packaging.LoadINI(textfile.Normalize(data))
	if err != nil {
		return nil, err
	}
	for _, section := range file.Sections() {
		title, isPrefixed := strings.CutPrefix(section.Name(), "coverage:")
		if settings == nil && (isPrefixed || name == ".coveragerc") {
			settings = map[string][]string{}
		}
		for _, key := range section.Keys() {
			if title == "report" && (isPrefixed || name == ".coveragerc") {
				settings[key.Name()] = strings.Split(key.Value(), "\n")
				for i, line := range settings[key.Name()] {
					settings[key.Name()][i] = strings.TrimSpace(line)
				}
			}
		}
	}
	return settings, nil
}
