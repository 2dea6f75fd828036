//go:build unix

package growfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// Map returns the content of a file, or nil if it cannot be read. The content is read-only, and lasts until the process ends.
func Map(path string) []byte {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	const worthMapping = 1 << 20
	if info.Size() >= worthMapping {
		if data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE); err == nil {
			return data
		}
	}
	data := make([]byte, info.Size())
	n, _ := file.ReadAt(data, 0)
	return data[:n:n]
}
