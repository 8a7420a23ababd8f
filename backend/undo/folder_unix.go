//go:build unix

package undo

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// folder is an open folder. Asking it for one name spares the system the walk
// along a whole path, and no link is followed.
type folder int

// anywhere takes absolute paths as names.
const anywhere = folder(unix.AT_FDCWD)

func (f folder) stamp(name string) (stamp, error) {
	var info unix.Stat_t
	err := uninterrupted(func() error { return unix.Fstatat(int(f), name, &info, unix.AT_SYMLINK_NOFOLLOW) })
	return newStamp(&info), err
}

func stampOf(file *os.File) (stamp, error) {
	var info unix.Stat_t
	err := uninterrupted(func() error { return unix.Fstat(int(file.Fd()), &info) })
	return newStamp(&info), err
}

func newStamp(info *unix.Stat_t) stamp {
	mode := fs.FileMode(info.Mode) & fs.ModePerm
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	if info.Mode&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if info.Mode&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if info.Mode&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	links := uint64(info.Nlink) //nolint:unconvert // narrower on some systems
	return stamp{Inode: info.Ino, Links: links, Size: info.Size, Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano(), Mode: mode}
}

// openat does not wait, should a pipe have taken the name meanwhile.
func (f folder) openat(name string, flags int) (fd int, err error) {
	err = uninterrupted(func() error {
		fd, err = unix.Openat(int(f), name, flags|unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
		return err
	})
	return fd, err
}

func (f folder) enter(name string) (folder, error) {
	fd, err := f.openat(name, unix.O_DIRECTORY)
	return folder(fd), err
}

func (f folder) open(name string) (*os.File, error) {
	fd, err := f.openat(name, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (f folder) target(name string) (string, error) {
	buffer := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(int(f), name, buffer)
	return string(buffer[:max(n, 0)]), err
}

func (f folder) close() { _ = unix.Close(int(f)) }

func uninterrupted(call func() error) error {
	for {
		if err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// wasReplaced reports whether an error means that a name no longer is what its stamp said.
func wasReplaced(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.EINVAL) ||
		errors.Is(err, unix.EWOULDBLOCK)
}

func isDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func (f folder) readable(name string) error { return unix.Faccessat(int(f), name, unix.R_OK, 0) }
