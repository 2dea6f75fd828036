package packaging

import (
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/workspace"
)

// include returns a reader for a file that the metadata names. It has no lines if the file was not given to Read.
func (r reader) include(name string) (_ reader, isGiven bool) {
	r.file, r.lines = r.resolve(name), nil
	r.Reads = append(r.Reads, r.file)
	content, isGiven := r.configs[r.file]
	if isGiven {
		r.lines = strings.Split(textfile.Normalize(content), "\n")
	}
	return r, isGiven
}

func (r reader) requirementFile(name string) {
	included, _ := r.include(name)
	r.require(included.lines...)
}

// entryPointFile reads a file with a [section] for each group.
func (r reader) entryPointFile(name string) {
	included, isGiven := r.include(name)
	if !isGiven {
		reason := r.file + " takes entry points from it, but it is missing, ignored, or not named like entry_points.txt"
		*r.problems = append(*r.problems, workspace.Problem{Path: included.file, Reason: reason, Harmless: IsSample(r.file, nil)})
	}
	group := ""
	for i, line := range included.lines {
		name, target, isEntry := strings.Cut(strings.TrimSpace(line), "=")
		switch {
		case strings.HasPrefix(name, "["):
			group = strings.Trim(name, "[] ")
		case isEntry && !strings.HasPrefix(name, "#") && !strings.HasPrefix(name, ";"):
			included.addEntryPoint(facts.EntryPoint{Group: group, Name: strings.TrimSpace(name), Target: target, Line: i + 1})
		}
	}
}
