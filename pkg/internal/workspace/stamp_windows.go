package workspace

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

const openWithoutBlocking = 0

// fileBasicInfo is FILE_BASIC_INFO, the one source of a file's change time.
type fileBasicInfo struct {
	CreationTime, LastAccessTime, LastWriteTime, ChangeTime windows.Filetime
	Attributes, _                                           uint32
}

// StampOf returns the stamp of the file at an absolute path.
func StampOf(path string) Stamp {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Stamp{}
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return Stamp{}
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(handle, &info) != nil {
		return Stamp{}
	}
	stamp := Stamp{
		Size:       int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		ModTime:    info.LastWriteTime.Nanoseconds(),
		ChangeTime: info.LastWriteTime.Nanoseconds(),
		Inode:      uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}
	var basic fileBasicInfo
	if windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))) == nil {
		stamp.ChangeTime = max(stamp.ChangeTime, basic.ChangeTime.Nanoseconds())
	}
	return stamp
}

// stampsIn visits the stamps of entries that lie in one folder.
func (t *Tree) stampsIn(_ string, entries []Entry, visit func(int, Stamp)) {
	for i := range entries {
		visit(i, StampOf(t.Abs(entries[i].Path)))
	}
}
