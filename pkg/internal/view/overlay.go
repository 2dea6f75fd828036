package view

import (
	"bytes"
	"errors"
	"io"
	"os"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// AsIf returns a view of the project with some files replaced, and a function that releases it.
func (v *View) AsIf(overlay workspace.Overlay) (_ *View, end func(), _ error) {
	if len(overlay) == 0 {
		return v, func() {}, nil
	}
	return v.scanned(overlay, func(io.ReaderAt) {})
}

// scanned indexes an overlay and returns a view of it. It passes the index file to keep, which may save a copy.
func (v *View) scanned(overlay workspace.Overlay, keep func(io.ReaderAt)) (_ *View, end func(), _ error) {
	reader, discard, err := v.scanOverlay(overlay, keep, deltaFlag)
	if errors.Is(err, index.ErrBaseReplaced) {
		reader, discard, err = v.scanOverlay(overlay, keep)
	}
	if err != nil {
		return nil, nil, err
	}
	other := v.over(reader, overlay)
	return other, func() {
		other.use(nil)
		discard()
	}, nil
}

// over returns a view of the index of an overlay.
func (v *View) over(reader *index.Reader, overlay workspace.Overlay) *View {
	other := &View{options: v.options, Ctx: v.Ctx, Tree: v.Tree, overlay: overlay}
	other.use(reader)
	return other
}

// scanOverlay has scan-index write to a temporary file, and opens that. discard removes the file.
func (v *View) scanOverlay(overlay workspace.Overlay, keep func(io.ReaderAt), flags ...string) (reader *index.Reader, discard func(), _ error) {
	file, err := os.CreateTemp("", "codemap-overlay")
	if err != nil {
		return nil, nil, err
	}
	// Where an open file can be removed, nothing is left even after a kill.
	isRemoved := os.Remove(file.Name()) == nil
	discard = func() {
		if _ = file.Close(); !isRemoved {
			_ = os.Remove(file.Name())
		}
	}
	if err = v.runScanIndex(bytes.NewReader(overlay.Records()), file, telemetry.LoggingOffEnv, append(flags, "--overlay", "-", "--out", "-")...); err == nil {
		reader, err = index.OpenOverlay(file, v.Tree.Path)
	}
	if err != nil {
		discard()
		return nil, nil, err
	}
	keep(file)
	return reader, discard, nil
}
