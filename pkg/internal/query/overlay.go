package query

import (
	"bytes"
	"os"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// asIf returns a session for the project with some files replaced, and what ends it.
func (s *Session) asIf(overlay workspace.Overlay) (_ *Session, end func(), _ error) {
	if len(overlay) == 0 {
		return s, func() {}, nil
	}
	dir, err := os.MkdirTemp("", "codemap-overlay")
	if err != nil {
		return nil, nil, err
	}
	// Where an open file can be removed, nothing is left even after a kill.
	defer func() { _ = os.RemoveAll(dir) }()
	report, err := s.runScanIndex(bytes.NewReader(overlay.Records()), telemetry.Unlogged, "--overlay", "-", "--out", dir+string(os.PathSeparator)+"index.json")
	if err != nil {
		return nil, nil, err
	}
	reader, err := index.Open(report.Path)
	if err != nil {
		return nil, nil, unusable(report.Path, err)
	}
	other := &Session{options: s.options, ctx: s.ctx, tree: s.tree, overlay: overlay}
	other.use(reader)
	return other, func() {
		other.use(nil)
		_ = os.RemoveAll(dir)
	}, nil
}

// moduleAt returns the module of a file, by its path from the root, or -1.
func (s *Session) moduleAt(path string) int {
	if key, _ := s.key(path); s.isModule(key.ID) && s.summary(key.ID).Path == path {
		return key.ID
	}
	return -1
}
