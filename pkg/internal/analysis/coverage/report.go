// Package coverage turns the lines that coverage.py recorded into figures for each function and class.
//
// coverage.py stores only which lines ran. To know how many could have run, this package finds a file's statements
// by coverage.py's own rules, and then counts both by function. The result is a [Report], which is saved beside
// the index with the hash of each file, so that a query can tell when a figure is out of date.
package coverage

import (
	"encoding/json"
	"io"
	"os"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// version must rise with any change to Report, or to how it is counted.
const version = 1

// Report is one data file of coverage.py, applied to the project as it was then.
type Report struct {
	Version int    `json:"version"`
	Origin  string `json:"origin"` // ties it to its folder, as the index's origin does
	// Source is the data file, and Stamp shows whether that has been written since.
	Source   string          `json:"source"`
	Stamp    workspace.Stamp `json:"stamp"`
	Contexts []string        `json:"contexts"`
	Files    map[string]File `json:"files"`
}

// File is one measured file.
type File struct {
	// Hash is that of the content that was measured; zero if the file had changed before it was counted.
	Hash    workspace.Hash `json:"hash"`
	Regions []Region       `json:"regions"`
	// ImportedIn are the contexts in which its first line ran.
	ImportedIn []int `json:"imported_in,omitempty"`
}

// Save replaces the report in a location, whose lock the caller holds.
func (r *Report) Save(location index.Location) error {
	r.Version, r.Origin = version, location.Origin()
	return atomicfile.WriteCache(location.File(index.CoverageExtension), func(out io.Writer) error { return json.NewEncoder(out).Encode(r) })
}

// Load returns the report in a location; nil if there is none that was written there.
func Load(location index.Location) *Report {
	path, report := location.File(index.CoverageExtension), new(Report)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, report) != nil || report.Version != version || report.Origin != location.Origin() {
		return nil
	}
	return report
}

// IsOutdated reports whether the data file has been written again.
func (r *Report) IsOutdated() bool {
	now := workspace.StampOf(r.Source)
	return now != r.Stamp && now != workspace.Stamp{}
}
