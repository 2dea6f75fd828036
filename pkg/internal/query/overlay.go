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
	file, err := os.CreateTemp("", "codemap-overlay")
	if err != nil {
		return nil, nil, err
	}
	// Where an open file can be removed, nothing is left even after a kill.
	isRemoved := os.Remove(file.Name()) == nil
	discard := func() {
		if _ = file.Close(); !isRemoved {
			_ = os.Remove(file.Name())
		}
	}
	var reader *index.Reader
	if err = s.runScanIndex(bytes.NewReader(overlay.Records()), file, telemetry.Unlogged, "--overlay", "-", "--out", "-"); err == nil {
		reader, err = index.OpenFile(file)
	}
	if err != nil {
		discard()
		return nil, nil, err
	}
	other := &Session{options: s.options, ctx: s.ctx, tree: s.tree, overlay: overlay}
	other.use(reader)
	return other, func() {
		other.use(nil)
		discard()
	}, nil
}

// moduleAt returns the module of a file, by its path from the root, or -1.
func (s *Session) moduleAt(path string) int {
	if key, _ := s.key(path); s.isModule(key.ID) && s.summary(key.ID).Path == path {
		return key.ID
	}
	return -1
}
