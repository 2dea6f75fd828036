package scanindex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan"
	"codemap/pkg/internal/textfile"
	"codemap/pkg/internal/tool"
	"codemap/pkg/internal/workspace"
)

func (c *command) scanOverlay(ctx context.Context, options scan.Options) (*index.Report, error) {
	out, err := checkOut(c.out, options.Tree.Path)
	if err != nil {
		return nil, &tool.Error{Code: tool.Usage, Err: err}
	}
	data, err := c.ReadNamedInput(c.overlay)
	if err != nil {
		return nil, err
	}
	overlay := workspace.Overlay{}
	for i, line := range textfile.Lines(data) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := addRecord(overlay, []byte(line), options.Tree); err != nil {
			return nil, tool.Errorf(tool.Usage, "overlay line %d: %v", i+1, err)
		}
	}
	return scan.Overlaid(ctx, options, overlay, out)
}

// checkOut keeps a slip of the hand from replacing the real index or a file that is no index.
func checkOut(out, root string) (string, error) {
	if out == "" {
		return "", errors.New("--out needs a file name")
	}
	out, err := filepath.Abs(out)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(out)
	for _, location := range index.Locations(root) {
		if own, _ := os.Stat(location.IndexPath()); out == location.IndexPath() || err == nil && os.SameFile(info, own) {
			return "", errors.New("--out names the project's own index")
		}
	}
	if err == nil && (!info.Mode().IsRegular() || workspace.IsPython(out) || info.Size() > 0 && !index.IsIndex(out)) {
		return "", fmt.Errorf("--out would replace %s, which is not an index", out)
	}
	return out, nil
}

func addRecord(overlay workspace.Overlay, line []byte, tree *workspace.Tree) error {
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
		path, _ = tree.Rel(record.Path)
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
