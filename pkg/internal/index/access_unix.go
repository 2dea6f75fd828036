//go:build unix

package index

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid() && info.Mode().Perm()&0o022 == 0
}

func checkWritable(dir string) error { return unix.Access(dir, unix.W_OK) }
