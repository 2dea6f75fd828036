package query

import (
	"cmp"
	"slices"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/render"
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

	file int // the module at Path
}

// PossibleImport is an import that binds to nothing, and may mean a module of the project.
type PossibleImport struct {
	Importer string `json:"importer"`
	Module   string `json:"module"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Text     string `json:"text"`
}

func (s *Session) possibleImport(importer, module, line int) PossibleImport {
	from := s.summary(importer)
	return PossibleImport{from.Name, s.summary(module).Name, from.Path, line, s.code(importer, line)}
}

// notePossible records possible imports in c, one for each line, and returns them.
func notePossible(sites []PossibleImport, key string, c *certainty) []PossibleImport {
	slices.SortStableFunc(sites, func(a, b PossibleImport) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	sites = slices.CompactFunc(sites, func(a, b PossibleImport) bool { return a.Path == b.Path && a.Line == b.Line })
	c.possible, c.possibleKey = len(sites), key
	return sites
}

func writePossible(t *render.Text, sites []PossibleImport) {
	for i, site := range sites {
		if i == 0 {
			t.Heading("possible:")
		}
		t.Site(site.Path, site.Line, site.Text)
	}
}

func (s *Session) writeEdges(t *render.Text, edges []Edge) {
	type place struct{ file, line int }
	written := map[place]bool{}
	for _, edge := range edges {
		if at := (place{edge.file, edge.Line}); !written[at] {
			written[at] = true
			code := cmp.Or(s.code(edge.file, edge.Line), edge.Module)
			if edge.Kind != facts.Load {
				code += "  [" + string(edge.Kind) + "]"
			}
			t.Site(edge.Path, edge.Line, code)
		}
	}
}

func detailsFlag(set *pflag.FlagSet, r *Request) {
	set.BoolVar(&r.details, "details", false, "add edges: each import statement with its line and kind")
}

// listedKinds returns the kinds that --details lists. Dynamic imports are among them unless --kind says otherwise.
func (r *Request) listedKinds() index.Kinds {
	if r.flags.Changed("kind") {
		return r.kinds
	}
	return index.AllKinds
}

func (r *Request) goesBeyond(depth int) bool { return r.depth == 0 || depth < r.depth }
