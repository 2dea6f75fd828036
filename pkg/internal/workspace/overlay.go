package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"codemap/pkg/internal/base/textfile"
)

// Overlay maps project paths to contents that are read in place of the files on disk. Nil content means that the file is absent.
type Overlay map[string][]byte

// ReadThrough reads a file from the overlay if it is there, and otherwise from disk.
func (t *Tree) ReadThrough(overlay Overlay, path string, limit int64, buffer []byte) ([]byte, error) {
	switch content, replaced := overlay[path]; {
	case !replaced:
		return t.Read(path, limit, buffer)
	case content == nil:
		return nil, fs.ErrNotExist
	case int64(len(content)) > limit:
		return nil, TooLarge(limit)
	default:
		return append(buffer[:0], content...), nil
	}
}

// keepsListing reports whether the overlay is certain to leave the same files listed.
func (o Overlay) keepsListing(listing *Snapshot) bool {
	for file, content := range o {
		if content == nil || listing.Find(file) == nil || file == pyproject || file == codemapIgnore || path.Base(file) == ".gitignore" {
			return false
		}
	}
	return true
}

// Records returns the overlay as JSON Lines.
func (o Overlay) Records() []byte {
	var records bytes.Buffer
	for path, content := range o {
		record := map[string]any{"path": path, "content": nil}
		if content != nil {
			record = map[string]any{"path": path, "content_base64": content}
		}
		_ = json.NewEncoder(&records).Encode(record) // strings and bytes always encode
	}
	return records.Bytes()
}

// ParseOverlay reads the JSON Lines of an overlay.
func (t *Tree) ParseOverlay(data []byte) (Overlay, error) {
	overlay := Overlay{}
	for i, line := range textfile.Lines(data) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := t.addRecord(overlay, []byte(line)); err != nil {
			return nil, fmt.Errorf("overlay line %d: %w", i+1, err)
		}
	}
	return overlay, nil
}

func (t *Tree) addRecord(overlay Overlay, line []byte) error {
	var record struct {
		Path    string          `json:"path"`
		Content json.RawMessage `json:"content"`
		Bytes   []byte          `json:"content_base64"`
	}
	if err := json.Unmarshal(line, &record); err != nil {
		return fmt.Errorf(`expected one {"path": ..., "content": ...} a line: %w`, err)
	}
	path := filepath.ToSlash(filepath.Clean(record.Path))
	if filepath.IsAbs(record.Path) {
		path, _ = t.Rel(record.Path)
	}
	if !filepath.IsLocal(path) || path == "." {
		return fmt.Errorf("the path %q is not a file in the project", record.Path)
	}
	if record.Bytes != nil {
		overlay[path] = record.Bytes
		return nil
	}
	var text *string
	if json.Unmarshal(record.Content, &text) != nil {
		return errors.New(`"content" must be a string, or null for a file that is absent`)
	}
	if overlay[path] = nil; text != nil {
		overlay[path] = append([]byte{}, *text...)
	}
	return nil
}
