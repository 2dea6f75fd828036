package coverage

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// Sources holds the project's Python files as they were when its tests were recorded, so that later edits can be told from the
// code that ran. It is a zip archive beside the index. A file that had changed before the data was loaded is not in it.
type Sources struct {
	files map[string]*zip.File
}

// label ties an archive to one state of one data file.
func (r *Report) label() string {
	return hexOf(workspace.HashOf(fmt.Append(nil, r.Origin, r.Source, r.Stamp)))
}

// SaveSources writes the archive for a report that has been saved, unless it has one. read returns nil for a file that has changed since the recording.
func (r *Report) SaveSources(location index.Location, paths []string, read func(path string) []byte) error {
	if r.OpenSources(location) != nil {
		return nil
	}
	return atomicfile.WriteCache(location.File(index.RecordedExtension), func(out io.Writer) error {
		archive := zip.NewWriter(out)
		for _, path := range paths {
			content := read(path)
			if content == nil {
				continue
			}
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Deflate, Comment: hexOf(workspace.HashOf(content))})
			if err == nil {
				_, err = entry.Write(content)
			}
			if err != nil {
				return err
			}
		}
		return errors.Join(archive.SetComment(r.label()), archive.Close())
	})
}

// OpenSources returns the archive of a report, or nil if there is none.
func (r *Report) OpenSources(location index.Location) *Sources {
	path := location.File(index.RecordedExtension)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(path)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil || archive.Comment != r.label() {
		return nil
	}
	s := &Sources{map[string]*zip.File{}}
	for _, file := range archive.File {
		s.files[file.Name] = file
	}
	return s
}

// IsUnchanged reports whether a file had this content then.
func (s *Sources) IsUnchanged(path string, hash workspace.Hash) bool {
	return s.files[path] != nil && s.files[path].Comment == hexOf(hash)
}

// Read returns a file as it was, or nil if that is not known.
func (s *Sources) Read(path string) []byte {
	if s.files[path] == nil {
		return nil
	}
	entry, err := s.files[path].Open()
	if err != nil {
		return nil
	}
	content, err := io.ReadAll(io.LimitReader(entry, source.MaxSize))
	if errors.Join(err, entry.Close()) != nil {
		return nil
	}
	return content
}

func hexOf(hash workspace.Hash) string { return fmt.Sprintf("%x", hash) }
