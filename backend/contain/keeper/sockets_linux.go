package keeper

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"byleave/backend/contain/fence"
)

// patience is how long connect waits for the gate. After that the connection seems made and its data
// waits instead, since a program cannot handle a signal or a timeout of its own during the call.
const patience = 3 * time.Second

// socket returns the keeper's copy of the call's socket.
func (c *call) socket() (int, error) {
	process, err := c.hold(unix.PidfdOpen(int(c.thread), 0))
	if err != nil {
		if process, err = c.status("Tgid", 10); err == nil {
			process, err = c.hold(unix.PidfdOpen(process, 0))
		}
	}
	if err != nil {
		return -1, err
	}
	return c.hold(unix.PidfdGetfd(process, c.int(0), 0))
}

// address is a struct sockaddr.
type address []byte

func (c *call) socketAndAddress() (int, address, error) {
	if size := c.int(2); size < 2 || size > 128 {
		return -1, nil, unix.EINVAL
	}
	a := make(address, c.int(2))
	if c.read(c.args[1], a) != len(a) {
		return -1, nil, unix.EFAULT
	}
	fd, err := c.socket()
	return fd, a, err
}

func (a address) family() int { return int(binary.NativeEndian.Uint16(a)) }

// file is the path of a Unix socket. Any other address is confined by the sandbox's network.
func (a address) file() string {
	if a.family() != unix.AF_UNIX {
		return ""
	}
	name, _, _ := bytes.Cut(a[2:], []byte{0})
	return string(name)
}

func (a address) internet() netip.AddrPort {
	switch {
	case a.family() == unix.AF_INET && len(a) >= 8:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), binary.BigEndian.Uint16(a[2:]))
	case a.family() == unix.AF_INET6 && len(a) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])).Unmap(), binary.BigEndian.Uint16(a[2:]))
	}
	return netip.AddrPort{}
}

func (a address) use(number uintptr, fd int) error {
	if _, _, errno := unix.Syscall(number, uintptr(fd), uintptr(unsafe.Pointer(&a[0])), uintptr(len(a))); errno != 0 {
		return errno
	}
	return nil
}

func isTCP(fd int) bool {
	protocol, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_PROTOCOL)
	return err == nil && (protocol == unix.IPPROTO_TCP || protocol == unix.IPPROTO_MPTCP)
}

func (c *call) connect() error {
	fd, a, err := c.socketAndAddress()
	if err != nil {
		return err
	}
	c.slow = func() error { return a.use(unix.SYS_CONNECT, fd) }
	if name := a.file(); name != "" {
		o, err := c.find(path{unix.AT_FDCWD, name}, 0)
		if err != nil {
			return err
		} else if o.kind() == unix.S_IFSOCK && !c.ours(o) {
			return c.stop(fence.Connecting, o.Resolved, fence.IsForeign, unix.ECONNREFUSED)
		}
		c.slow = func() error { return unix.Connect(fd, &unix.SockaddrUnix{Name: byDescriptor(o.fd)}) }
	} else if to := a.internet(); to.IsValid() && isTCP(fd) && !c.servers.has(to) {
		// A second connect asks how the first went.
		if _, err := unix.Getpeername(fd); err != nil {
			c.slow = func() error { return c.connectOut(fd, a.family(), to) }
		}
	}
	return nil
}

// connectOut joins a socket to a listener of its own, which the gate serves if the destination is allowed.
func (c *call) connectOut(fd, family int, to netip.AddrPort) error {
	near := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	if to.Addr().Is6() {
		near = netip.IPv6Loopback()
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(near, 0)))
	if err != nil {
		return err
	}
	defer listener.Close()
	if to != nameServer {
		if err := c.askGate(listener, to); err != nil {
			return err
		}
	}
	port := listener.Addr().(*net.TCPAddr).Port
	if family == unix.AF_INET {
		err = unix.Connect(fd, &unix.SockaddrInet4{Addr: near.As4(), Port: port})
	} else {
		err = unix.Connect(fd, &unix.SockaddrInet6{Addr: near.As16(), Port: port})
	}
	if err != nil && !errors.Is(err, unix.EINPROGRESS) {
		return err
	}
	if to == nameServer && listener.SetDeadline(time.Now().Add(patience)) == nil {
		if conn, err := listener.Accept(); err == nil {
			go c.names.serve(conn)
		}
	}
	return err
}

func (c *call) askGate(listener *net.TCPListener, to netip.AddrPort) error {
	question := &Message{Kind: Connect, Command: c.id, Serial: c.serial.Add(1), Target: c.names.host(to.Addr()), Number: int(to.Port())}
	verdict := make(chan unix.Errno, 1)
	c.verdicts.Store(question.Serial, verdict)
	defer c.verdicts.Delete(question.Serial)
	if err := c.Send(question, listener); err != nil {
		return err
	}
	select {
	case errno := <-verdict:
		if errno != 0 {
			return errno
		}
	case <-time.After(patience):
	}
	return nil
}

func (c *call) bind() error {
	fd, a, err := c.socketAndAddress()
	if err != nil {
		return err
	}
	name := a.file()
	if name == "" {
		return a.use(unix.SYS_BIND, fd)
	}
	c.tree.Lock()
	defer c.tree.Unlock()
	s, err := c.slot(path{unix.AT_FDCWD, name})
	if err != nil {
		return err
	} else if s.occupant != nil {
		return unix.EADDRINUSE
	}
	mask, err := c.status("Umask", 8)
	if err == nil {
		err = c.mayFill(s, unix.S_IFSOCK)
	}
	if err != nil {
		return err
	}
	// A socket remembers the name that it was given, so an absolute one is kept where it needs no resolving.
	if name != s.Resolved {
		name = s.name
	}
	bound := make(chan error)
	go onSpareThread(func() {
		unix.Umask(mask)
		err := unix.Fchdir(s.dir.fd)
		if err == nil {
			err = unix.Bind(fd, &unix.SockaddrUnix{Name: name})
		}
		bound <- err
	}, bound)
	if err = <-bound; err == nil {
		c.claim(s.dir.fd, s.name, s.Resolved)
	}
	return err
}

func (c *call) listen() error {
	fd, err := c.socket()
	if err != nil {
		return err
	}
	if !isTCP(fd) {
		return unix.Listen(fd, c.int(1))
	}
	return c.servers.open(c.keeper, fd, c.int(1))
}
