package modules

import (
	"cmp"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// Edge is one import statement, as --details shows it.
type Edge struct {
	Module        string           `json:"module"`
	Path          string           `json:"path"`
	Line          int              `json:"line"`
	Kind          facts.ImportKind `json:"kind"`
	Package       bool             `json:"package"`
	ImporterCount int              `json:"importer_count"`
	// Depth and Via are set for an edge that does not touch the target: its distance, and the module at its other end.
	Depth int    `json:"depth,omitempty"`
	Via   string `json:"via,omitempty"`
	Cell  int    `json:"cell,omitempty"` // of a notebook

	file int // the module at Path
}

func writeEdges(v *view.View, t *render.Text, edges []Edge) {
	type place struct{ file, line int }
	written := map[place]bool{}
	for _, edge := range edges {
		if at := (place{edge.file, edge.Line}); !written[at] {
			written[at] = true
			mark := ""
			if edge.Kind != facts.Load {
				mark = string(edge.Kind)
			}
			t.Site(edge.Path, edge.Line, cmp.Or(v.LineText(edge.file, edge.Line), edge.Module), mark)
		}
	}
}
