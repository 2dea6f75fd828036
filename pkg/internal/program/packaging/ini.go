package packaging

import (
	"errors"
	"path"
	"strings"

	"gopkg.in/ini.v1"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// LoadINI reads a file as Python's configparser does.
func LoadINI(text string) (*ini.File, error) {
	file, err := ini.LoadSources(ini.LoadOptions{
		AllowPythonMultilineValues: true, IgnoreInlineComment: true, IgnoreContinuation: true,
		SkipUnrecognizableLines: true, PreserveSurroundedQuote: true, ReaderBufferSize: len(text) + 1,
	}, []byte(withoutBlanksAndComments(strings.Split(text, "\n"))))
	if err != nil {
		return nil, errors.New(strings.TrimSpace(err.Error()))
	}
	return file, nil
}

func (r reader) ini(text string) error {
	r.lines = strings.Split(text, "\n")
	file, err := LoadINI(text)
	if err != nil {
		return err
	}
	if section, isOptional := frameworks.PytestSection(path.Base(r.file)); isOptional || section != "" && file.HasSection(section) {
		r.pytest(func(key string) []string {
			if !file.Section(section).HasKey(key) {
				return nil
			}
			return splitWords(file.Section(section).Key(key).Value())
		})
	}
	if path.Base(r.file) == frameworks.SetupConfig {
		r.setupConfig(file)
	}
	return nil
}

// setupConfig reads the sections of setuptools.
func (r reader) setupConfig(file *ini.File) {
	get := func(section, key string) string { return file.Section(section).Key(key).Value() }
	r.Distribution = r.Distribution || get("metadata", frameworks.SetupName) != "" || get("options", frameworks.SetupPackages)+get("options", frameworks.SetupPackageDirs) != ""
	r.setName(get("metadata", frameworks.SetupName))
	r.requireLines(get("options", frameworks.SetupRequires))
	for _, extra := range file.Section("options.extras_require").Keys() {
		r.requireLines(extra.Value())
	}
	for _, entry := range splitList(get("options", frameworks.SetupPackageDirs)) {
		if name, dir, ok := strings.Cut(entry, "="); ok {
			r.addPackageDir(strings.TrimSpace(name), dir)
		}
	}
	r.addRoots(splitList(get("options.packages.find", "where"))...)
	r.Packages = append(r.Packages, splitList(get("options", frameworks.SetupPackages)+"\n"+get("options.packages.find", "include"))...)
	r.addScripts(splitList(get("options", frameworks.SetupScripts) + "\n" + get("files", frameworks.SetupScripts))...) // the second is pbr's
	for _, name := range filesIn(get("options", frameworks.SetupEntryPoints)) {
		r.entryPointFile(name)
	}
	for _, section := range []string{"options.entry_points", "entry_points"} { // the second is pbr's
		for _, group := range file.Section(section).Keys() {
			for line := range strings.Lines(group.Value()) {
				if name, target, ok := strings.Cut(line, "="); ok {
					r.addEntryPoint(facts.EntryPoint{Group: group.Name(), Name: strings.TrimSpace(name), Target: strings.TrimSpace(target)})
				}
			}
		}
	}
}

// filesIn returns the paths in a value such as "file: a.txt, b.txt"; nil for any other value.
func filesIn(value string) []string {
	if names, isDirective := strings.CutPrefix(strings.TrimSpace(value), "file:"); isDirective {
		return splitList(names)
	}
	return nil
}

func (r reader) requireLines(value string) {
	names := filesIn(value)
	for _, name := range names {
		r.requirementFile(name)
	}
	if names == nil {
		r.require(strings.Split(value, "\n")...)
	}
}

// withoutBlanksAndComments drops the lines that configparser allows inside a value and the ini package does not.
func withoutBlanksAndComments(lines []string) string {
	var kept strings.Builder
	for _, line := range lines {
		if text := strings.TrimSpace(line); text != "" && text[0] != '#' && text[0] != ';' {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

func splitList(text string) (items []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ',' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
