//go:build unix

package workspace

import (
	"errors"

	"golang.org/x/sys/unix"
)

// openWithoutBlocking keeps a FIFO that took a file's place from hanging the reader.
const openWithoutBlocking = unix.O_NONBLOCK

// StampOf returns the stamp of the file at an absolute path.
func StampOf(path string) Stamp { return stampAt(unix.AT_FDCWD, path) }

func stampAt(dir int, name string) Stamp {
	var stat unix.Stat_t
	err := unix.Fstatat(dir, name, &stat, 0)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(dir, name, &stat, 0)
	}
	if err != nil {
		return Stamp{}
	}
	return Stamp{Size: stat.Size, ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino}
}

// stampsIn visits the stamps of entries that lie in one folder. Opening
// the folder once spares the kernel walking its path for each of them.
func (t *Tree) stampsIn(dir string, entries []Entry, visit func(int, Stamp)) {
	const worthOpening = 4
	if len(entries) >= worthOpening {
		if fd, err := unix.Open(t.Abs(dir), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
			for i := range entries {
				visit(i, stampAt(fd, entries[i].Path[len(dir):]))
			}
			_ = unix.Close(fd)
			return
		}
	}
	for i := range entries {
		visit(i, StampOf(t.Abs(entries[i].Path)))
	}
}
