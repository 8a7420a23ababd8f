package undo

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// hasWriter reports whether a program has the file open or mapped for writing.
// Writes to a mapped page after the first leave the stamp as it is. Linux tells
// by refusing a read lease, which is given back at once.
func hasWriter(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // closing the file does so too
	}
	return errors.Is(err, unix.EAGAIN)
}
