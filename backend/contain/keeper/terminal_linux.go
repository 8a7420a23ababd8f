package keeper

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adopt prepares the caller's files for a command. A terminal can be read only as the standard input, or through /dev/tty.
func (c *command) adopt(files []*os.File) (descriptors []uintptr, release func(), err error) {
	var reopened []int
	release = func() {
		for _, fd := range reopened {
			_ = unix.Close(fd)
		}
	}
	for i, file := range files {
		fd := int(file.Fd())
		o, err := describe(fd)
		if err != nil || o.isDir() {
			return nil, release, errors.New("a command's input and output cannot be folders")
		}
		if i == 1 || i == 2 {
			c.outputs[i-1] = o.identity
		}
		if _, err := unix.IoctlGetTermios(fd, unix.TCGETS); err == nil {
			if c.terminal.Load() == nil {
				if kept, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0); err == nil {
					c.terminal.Store(os.NewFile(uintptr(kept), "the terminal"))
				}
			}
			if i > 0 {
				if output, err := c.reopen(fd, unix.O_WRONLY); err == nil {
					fd, reopened = output, append(reopened, output)
				}
			}
		}
		descriptors = append(descriptors, uintptr(fd))
	}
	return descriptors, release, nil
}

// openTerminal stands in for /dev/tty, which would be the keeper's own.
func (c *call) openTerminal(flags int) (int, error) {
	const firstPseudoTerminal, deviceField = 136, 4
	stat, _ := os.ReadFile(c.proc("stat")) // without it, the caller's terminal is meant
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > deviceField {
		if device, _ := strconv.ParseUint(fields[deviceField], 10, 64); unix.Major(device) == firstPseudoTerminal {
			return unix.Open("/dev/pts/"+strconv.Itoa(int(unix.Minor(device))), flags|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
		}
	}
	if terminal := c.terminal.Load(); terminal != nil {
		return c.reopen(int(terminal.Fd()), flags)
	}
	return -1, unix.ENXIO
}

// leaveTerminal ends the processes left behind that could read what the person types next.
func (c *command) leaveTerminal() {
	terminal := c.terminal.Swap(nil)
	if terminal == nil {
		return
	}
	defer terminal.Close()
	theirs, err := terminal.Stat()
	if err != nil {
		return
	}
	for _, other := range c.commands {
		if shared := other.terminal.Load(); shared != nil {
			if info, err := shared.Stat(); err == nil && os.SameFile(info, theirs) {
				return
			}
		}
	}
	links, _ := filepath.Glob("/proc/[0-9]*/fd/*") // the pattern is sound
	for _, link := range links {
		// The link's own mode says how the file was opened.
		if access, err := os.Lstat(link); err == nil && access.Mode()&0o400 != 0 {
			if info, err := os.Stat(link); err == nil && os.SameFile(info, theirs) {
				if pid, _ := strconv.Atoi(strings.Split(link, "/")[2]); pid > 1 {
					_ = unix.Kill(pid, unix.SIGKILL) // it may just have ended
				}
			}
		}
	}
}
