package index

import "codemap/pkg/internal/workspace"

// Report is what "scan-index --json" prints.
type Report struct {
	SchemaVersion int    `json:"schema_version"`
	Path          string `json:"index_path"`
	Modules       int    `json:"total_modules"`
	// Reread counts the files that were new or changed.
	Reread   int            `json:"reread"`
	Degraded []DegradedFile `json:"degraded_files"`
	// Measured counts the files that --with-coverage found figures for.
	Measured int                 `json:"measured_files,omitempty"`
	Problems []workspace.Problem `json:"problems"`
	// WasCurrent is set if there was nothing to do.
	WasCurrent bool `json:"-"`
}

// DegradedFile is a file that did not parse, as results show it.
type DegradedFile struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Error string `json:"error"`
}

// Public returns the file as results show it.
func (d Degraded) Public() DegradedFile { return DegradedFile{d.Path, d.Line, d.Reason} }
