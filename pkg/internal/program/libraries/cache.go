package libraries

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace/environment"
)

// cache holds what has been read of the libraries, in a folder for each installed version. Each entry is a file that starts with its checksum.
// It only saves time, so a failure to write it is ignored.
type cache struct {
	folder string // "" if the user has no cache folder
	pruned bool
}

const (
	checksumSize = 8
	// keptFor is how long a version stays after its last entry was written.
	keptFor = 90 * 24 * time.Hour
)

func openCache() cache {
	folder, err := os.UserCacheDir()
	if err != nil {
		return cache{}
	}
	return cache{folder: filepath.Join(folder, "codemap", "libraries")}
}

// get returns an entry. It calls compute if the entry is missing or damaged, or if the distribution's files can change in place.
func (c *cache) get(owner *environment.Distribution, entry string, compute func() ([]byte, error)) (string, error) {
	if c.folder == "" || owner == nil || owner.Key == "" {
		data, err := compute()
		return string(data), err
	}
	// Names that differ only in case are different modules, and on some systems the same file.
	path := filepath.Join(c.folder, fmt.Sprint(owner.Key, "-", index.Version), fmt.Sprintf("%x", xxh3.HashString(entry)))
	if stored, _ := os.ReadFile(path); len(stored) >= checksumSize && binary.LittleEndian.Uint64(stored) == xxh3.Hash(stored[checksumSize:]) {
		return string(stored[checksumSize:]), nil
	}
	data, err := compute()
	if err == nil {
		c.put(path, data)
	}
	return string(data), err
}

func (c *cache) put(path string, data []byte) {
	c.prune()
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	_ = atomicfile.WriteCache(path, func(out io.Writer) error {
		_, err := out.Write(append(binary.LittleEndian.AppendUint64(nil, xxh3.Hash(data)), data...))
		return err
	})
}

// prune removes old versions, since every upgrade leaves one behind.
func (c *cache) prune() {
	if c.pruned {
		return
	}
	c.pruned = true
	versions, _ := os.ReadDir(c.folder)
	for _, version := range versions {
		if info, err := version.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.RemoveAll(filepath.Join(c.folder, version.Name()))
		}
	}
}
