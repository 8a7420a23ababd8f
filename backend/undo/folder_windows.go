package undo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// folder is a folder's absolute path.
type folder string

// anywhere takes absolute paths as names.
const anywhere = folder("")

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) stamp(name string) (stamp, error) {
	file, err := f.openFor(name, windows.FILE_READ_ATTRIBUTES)
	if err != nil {
		return stamp{}, err
	}
	defer file.Close()
	return stampOf(file)
}

func stampOf(file *os.File) (stamp, error) {
	info, err := file.Stat()
	if err != nil {
		return stamp{}, err
	}
	var identity windows.ByHandleFileInformation
	var basic struct{ Created, Accessed, Written, Changed, Attributes int64 } // FILE_BASIC_INFO
	handle := windows.Handle(file.Fd())
	err = errors.Join(windows.GetFileInformationByHandle(handle, &identity),
		windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))))
	changed := windows.Filetime{LowDateTime: uint32(basic.Changed), HighDateTime: uint32(basic.Changed >> 32)}
	return stamp{
		Inode: uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow), Links: uint64(identity.NumberOfLinks),
		Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: changed.Nanoseconds(), Mode: info.Mode(),
	}, err
}

// openFor follows no link, and keeps no other program from the file.
func (f folder) openFor(name string, access uint32) (*os.File, error) {
	path, err := windows.UTF16PtrFromString(f.path(name))
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(path, access, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), f.path(name)), nil
}

func (f folder) enter(name string) (folder, error)  { return folder(f.path(name)), nil }
func (f folder) open(name string) (*os.File, error) { return f.openFor(name, windows.GENERIC_READ) }
func (f folder) target(name string) (string, error) { return os.Readlink(f.path(name)) }
func (f folder) close()                             {}

// wasReplaced reports whether an error means that a name no longer is what its stamp said.
func wasReplaced(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

func isDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

func (f folder) readable(name string) error {
	file, err := f.open(name)
	if err != nil {
		return err
	}
	return file.Close()
}
