package socket

import (
	"net"

	"golang.org/x/sys/unix"
)

// peerProcess returns the process at the other end, or 0 if it is out of sight.
func peerProcess(conn net.Conn) (pid int) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) { // a connection that has closed withdraws its card anyway
		if peer, err := unix.GetsockoptInt(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERPID); err == nil {
			pid = peer
		}
	})
	return pid
}
