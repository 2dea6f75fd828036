//go:build unix

package workspace

import (
	"errors"

	"golang.org/x/sys/unix"
)

// openWithoutBlocking keeps a FIFO that took a file's place from hanging the reader.
const openWithoutBlocking = unix.O_NONBLOCK

// StampOf returns the stamp of the file at an absolute path.
func StampOf(path string) Stamp {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	for errors.Is(err, unix.EINTR) {
		err = unix.Stat(path, &stat)
	}
	if err != nil {
		return Stamp{}
	}
	return Stamp{Size: stat.Size, ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino}
}
