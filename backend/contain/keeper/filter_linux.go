package keeper

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// handler carries out one system call.
type handler func(c *call) error

var handlers = func() map[uint32]handler {
	all := map[uint32]handler{
		unix.SYS_OPENAT:    func(c *call) error { return c.open(c.path(0, 1), c.int(2), c.int(3)) },
		unix.SYS_MKDIRAT:   func(c *call) error { return c.makeNode(c.path(0, 1), unix.S_IFDIR|c.int(2)&0o7777) },
		unix.SYS_MKNODAT:   func(c *call) error { return c.makeNode(c.path(0, 1), c.int(2)) },
		unix.SYS_SYMLINKAT: func(c *call) error { return c.symlink(c.text(0), c.path(1, 2)) },
		unix.SYS_LINKAT:    func(c *call) error { return c.link(c.path(0, 1), c.path(2, 3), c.int(4)) },
		unix.SYS_UNLINKAT:  func(c *call) error { return c.unlink(c.path(0, 1), c.int(2)) },
		unix.SYS_RENAMEAT:  func(c *call) error { return c.rename(c.path(0, 1), c.path(2, 3), 0) },
		unix.SYS_RENAMEAT2: func(c *call) error { return c.rename(c.path(0, 1), c.path(2, 3), c.int(4)) },
		unix.SYS_TRUNCATE:  func(c *call) error { return c.truncate(c.here(0), int64(c.args[1])) },
		unix.SYS_FCHMOD:    func(c *call) error { return c.chmod(path{dir: c.int(0)}, c.int(1), unix.AT_EMPTY_PATH) },
		unix.SYS_FCHMODAT:  func(c *call) error { return c.chmod(c.path(0, 1), c.int(2), 0) },
		unix.SYS_FCHMODAT2: func(c *call) error { return c.chmod(c.path(0, 1), c.int(2), c.int(3)) },
		unix.SYS_CONNECT:   (*call).connect,
		unix.SYS_BIND:      (*call).bind,
		unix.SYS_LISTEN:    (*call).listen,
	}
	maps.Copy(all, olderHandlers)
	return all
}()

// absent are ways round the keeper, and the kernel's keys. Programs do without them, as on an older kernel.
var absent = []uint32{unix.SYS_OPENAT2, unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY}

// unsupported could change who may read a file.
var unsupported = []uint32{unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR}

// newestCall is the last that this filter knows.
const newestCall = unix.SYS_FCHMODAT2

type program = []unix.SockFilter

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}
func argument(i uint32) program     { return load(16 + 8*i) }
func give(action uint32) program    { return program{{Code: unix.BPF_RET, K: action}} }
func fail(errno unix.Errno) program { return give(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs steps, which must return, if the loaded word passes a test.
func when(test uint16, value uint32, steps ...program) program {
	body := slices.Concat(steps...)
	return append(program{{Code: unix.BPF_JMP | test, K: value, Jf: uint8(len(body))}}, body...)
}

func filter(architecture uint32) program {
	const is, has, above = unix.BPF_JEQ, unix.BPF_JSET, unix.BPF_JGT
	allow, notify := give(unix.SECCOMP_RET_ALLOW), give(unix.SECCOMP_RET_USER_NOTIF)
	// A datagram names its receiver in memory, where the filter cannot look.
	sockets := slices.Concat(argument(0), when(is, unix.AF_INET, allow), when(is, unix.AF_INET6, allow), when(is, unix.AF_NETLINK, allow),
		when(is, unix.AF_UNIX, argument(1), program{{Code: unix.BPF_ALU | unix.BPF_AND, K: 0xf}},
			when(is, unix.SOCK_STREAM, allow), when(is, unix.SOCK_SEQPACKET, allow), fail(unix.EAFNOSUPPORT)),
		fail(unix.EAFNOSUPPORT))
	// With mounts of its own, a command would mean other files by a path than the keeper does.
	namespaces := slices.Concat(argument(0), when(has, unix.CLONE_NEWUSER, fail(unix.EPERM)), allow)
	steps := slices.Concat(load(0), when(above, newestCall, fail(unix.ENOSYS)),
		when(is, unix.SYS_OPENAT, argument(2), when(has, unix.O_PATH, allow), notify),
		when(is, unix.SYS_SOCKET, sockets), when(is, unix.SYS_SOCKETPAIR, sockets),
		when(is, unix.SYS_CLONE, namespaces), when(is, unix.SYS_UNSHARE, namespaces),
		when(is, unix.SYS_IOCTL, argument(1), when(is, unix.TIOCSTI, fail(unix.EPERM)), when(is, unix.TIOCLINUX, fail(unix.EPERM)), allow),
		// The keeper must be able to read a caller's arguments.
		when(is, unix.SYS_PRCTL, argument(0), when(is, unix.PR_SET_DUMPABLE, fail(0)), allow))
	if olderOpen != 0 {
		steps = append(steps, when(is, olderOpen, argument(1), when(has, unix.O_PATH, allow), notify)...)
	}
	for number := range handlers {
		steps = append(steps, when(is, number, notify)...)
	}
	for _, number := range absent {
		steps = append(steps, when(is, number, fail(unix.ENOSYS))...)
	}
	for _, number := range unsupported {
		steps = append(steps, when(is, number, fail(unix.EOPNOTSUPP))...)
	}
	return slices.Concat(load(4), when(is, architecture, steps, allow), give(unix.SECCOMP_RET_KILL_PROCESS))
}

// installFilter binds this thread and what it starts, and returns where their calls arrive.
func installFilter() (listener int, err error) {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return -1, errors.ErrUnsupported
	}
	steps := filter(architecture)
	// Once the keeper has a call, no signal may restart it: it would be carried out twice.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(steps)), Filter: &steps[0]})))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}
