package index

import (
	"io"
	"math"
	"os"

	"codemap/pkg/internal/base/atomicfile"
)

// KeptOverlayPath returns where the index of one overlay is kept, because it is likely to be needed again.
func (l Location) KeptOverlayPath() string { return l.File(overlayExtension) }

// KeepOverlay stores a copy of an overlay's index or delta. It needs no lock, since the copy records which files it describes.
func (l Location) KeepOverlay(overlay io.ReaderAt) error {
	if err := l.checkSafe(); err != nil {
		return err
	}
	return atomicfile.WriteCache(l.KeptOverlayPath(), func(out io.Writer) error {
		_, err := io.Copy(out, io.NewSectionReader(overlay, 0, math.MaxInt64))
		return err
	})
}

// OpenKeptOverlay returns nil unless KeepOverlay has stored something here that can still be read.
func (l Location) OpenKeptOverlay() *Reader {
	if info, err := os.Lstat(l.KeptOverlayPath()); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(l.KeptOverlayPath())
	if err != nil {
		return nil
	}
	reader, err := OpenOverlay(file, l.root)
	if err != nil {
		return nil
	}
	own := reader.base
	if reader.delta != nil {
		own = reader.delta.file
	}
	// No scan repairs this file, so check it for damage now.
	if reader.Header.Origin != l.Origin() || own.verify() != nil {
		reader.Close()
		return nil
	}
	return reader
}

// OpenWithoutDelta is OpenOwn for the index as it was last written whole.
func (l Location) OpenWithoutDelta() *Reader {
	base, err := openDocument(l.IndexPath())
	if err != nil {
		return nil
	}
	return l.owned(newReader(l.IndexPath(), base, nil))
}
