package keeper

import (
	"bytes"
	"errors"
	"runtime"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	ticket      uint64
	thread, _   uint32
	number, _   uint32
	instruction uint64 //nolint:unused // the kernel fills it
	args        [6]uint64
}

type response struct {
	serial uint64
	value  int64
	errno  int32
	_      uint32
}

// call is a system call whose caller waits.
type call struct {
	*command
	notification
	listener int
	// held are the descriptors to close at the end.
	held []int
	// fault is set when an argument could not be read.
	fault error
	// slow, if a handler sets it, finishes a call that may block.
	slow func() error
}

// errAnswered is a handler's way to say that the caller has its result.
var errAnswered = errors.New("answered")

func control[T any](fd int, request uintptr, value *T) error {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(value))); errno == 0 {
			return nil
		} else if errno != unix.EINTR {
			return errno
		}
	}
}

// supervise serves a command's calls until its last process has gone.
func (c *command) supervise(listener int) {
	// This lets a caller hand its processor straight to the keeper. Kernels before 6.6 do without.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	busy := new(sync.WaitGroup)
	events := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(events, -1); err != nil || events[0].Revents == unix.POLLERR {
			continue
		} else if events[0].Revents&unix.POLLIN == 0 {
			break
		}
		next := &call{command: c, listener: listener}
		if control(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &next.notification) != nil {
			continue // the caller was interrupted
		}
		// Waking another thread costs more than most calls, so it is done only when others wait.
		if waiting, _ := unix.Poll(events, 0); waiting > 0 {
			busy.Go(func() { next.serve(busy) })
		} else {
			next.serve(busy)
		}
	}
	c.tell(&Message{Kind: Gone, Command: c.id})
	busy.Wait()
	_ = unix.Close(listener)
}

func (c *call) serve(busy *sync.WaitGroup) {
	err := handlers[c.number](c)
	if err == nil && c.slow != nil {
		busy.Go(func() { c.finish(c.slow()) })
		return
	}
	c.finish(err)
}

func (c *call) finish(err error) {
	// A file that is still open here could not be run, and a listener would still take connections.
	for _, fd := range c.held {
		_ = unix.Close(fd)
	}
	if errors.Is(err, errAnswered) {
		return
	}
	answer := response{serial: c.ticket}
	if err != nil {
		errno := unix.EACCES
		errors.As(err, &errno)
		answer.errno = -int32(errno)
	}
	_ = control(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &answer) // the caller may have been killed
}

// hand gives the caller an open file as the call's result, and closes it here.
func (c *call) hand(fd, flags int) error {
	request := struct {
		serial                        uint64
		flags, source, _, targetFlags uint32
	}{serial: c.ticket, source: uint32(fd), targetFlags: uint32(flags & unix.O_CLOEXEC)}
	// The caller must not go on while a file is open for writing here: running it would fail as busy.
	if flags&unix.O_ACCMODE == unix.O_RDONLY {
		request.flags = unix.SECCOMP_ADDFD_FLAG_SEND
	}
	// A signal to this thread would withdraw the file, yet leave the call answered.
	theirs, errno := undisturbed(func() (uintptr, unix.Errno) {
		theirs, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(c.listener), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&request)))
		return theirs, errno
	})
	_ = unix.Close(fd)
	if errno != 0 {
		return errno
	}
	if request.flags == 0 {
		_ = control(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response{serial: c.ticket, value: int64(theirs)}) // the caller may have been killed
	}
	return errAnswered
}

func undisturbed(work func() (uintptr, unix.Errno)) (uintptr, unix.Errno) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	all.Val[0]--
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before)  // it fails only for bad arguments
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) //nolint:errcheck
	return work()
}

func (c *call) hold(fd int, err error) (int, error) {
	if err == nil {
		c.held = append(c.held, fd)
	}
	return fd, err
}

func (c *call) int(i int) int { return int(int32(c.args[i])) }

// read copies from the caller's memory, as far as that is mapped.
func (c *call) read(address uint64, into []byte) int {
	local := []unix.Iovec{{Base: &into[0]}}
	local[0].SetLen(len(into))
	n, err := unix.ProcessVMReadv(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	if err != nil {
		return 0
	}
	return n
}

func (c *call) text(i int) string {
	for _, size := range []int{256, unix.PathMax} {
		buffer := make([]byte, size)
		n := c.read(c.args[i], buffer)
		if text, _, ended := bytes.Cut(buffer[:n], []byte{0}); ended {
			return string(text)
		} else if n < size {
			c.fault = unix.EFAULT
			return ""
		}
	}
	c.fault = unix.ENAMETOOLONG
	return ""
}

// path is a name, with the caller's descriptor of the folder that it starts from.
type path struct {
	dir  int
	name string
}

func (c *call) path(dir, name int) path { return path{c.int(dir), c.text(name)} }
func (c *call) here(name int) path      { return path{unix.AT_FDCWD, c.text(name)} }

func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name }

// status returns a number from the caller's status file.
func (c *call) status(field string, base int) (int, error) {
	fd, err := c.hold(unix.Open(c.proc("status"), unix.O_RDONLY|unix.O_CLOEXEC, 0))
	if err != nil {
		return 0, err
	}
	buffer := make([]byte, 256)
	n, _ := unix.Read(fd, buffer) // parsing fails if this does
	_, rest, _ := bytes.Cut(buffer[:max(n, 0)], []byte("\n"+field+":\t"))
	digits, _, _ := bytes.Cut(rest, []byte("\n"))
	number, err := strconv.ParseInt(string(digits), base, 32)
	return int(number), err
}

// masked applies the caller's mask to the mode of a new file.
func (c *call) masked(mode int) (uint32, error) {
	mask, err := c.status("Umask", 8)
	return uint32(mode &^ mask), err
}
