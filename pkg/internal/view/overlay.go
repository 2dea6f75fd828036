package view

import (
	"bytes"
	"errors"
	"os"
	"runtime"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// AsIf returns a view of the project with some files replaced, and a function that releases it.
func (v *View) AsIf(overlay workspace.Overlay) (_ *View, end func(), _ error) {
	if len(overlay) == 0 {
		return v, func() {}, nil
	}
	reader, discard, err := v.scanOverlay(overlay, deltaFlag)
	if errors.Is(err, index.ErrBaseReplaced) {
		reader, discard, err = v.scanOverlay(overlay)
	}
	if err != nil {
		return nil, nil, err
	}
	other := &View{options: v.options, Ctx: v.Ctx, Tree: v.Tree, overlay: overlay}
	other.use(reader)
	return other, func() {
		other.use(nil)
		discard()
	}, nil
}

// scanOverlay has scan-index write to a temporary file, and opens that. discard removes the file.
func (v *View) scanOverlay(overlay workspace.Overlay, flags ...string) (reader *index.Reader, discard func(), _ error) {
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
	return reader, discard, nil
}

// BeforeEdit returns a view of the project before an edit if the index on disk is still that, which spares a scan; else nil.
// Its caller must call Refresh, which closes that index.
func (v *View) BeforeEdit(earlier workspace.Overlay) *View {
	if runtime.GOOS == "windows" { // where an open index cannot be replaced
		return nil
	}
	old := &View{options: v.options, Ctx: v.Ctx, Tree: v.Tree, overlay: earlier}
	if _, _ = old.find(); old.opened == nil {
		return nil
	}
	fits := !old.foreign && !old.Index.Header.Overlay
	for _, path := range old.staleFiles() {
		_, isEdited := earlier[path]
		fits = fits && isEdited
	}
	for path, content := range earlier {
		entry := old.Index.Snapshot.Find(path)
		fits = fits && (entry == nil && content == nil || entry != nil && content != nil && entry.Hash == workspace.HashOf(content))
	}
	if !fits {
		old.use(nil)
		return nil
	}
	return old
}
