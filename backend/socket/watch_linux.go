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
		if credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			pid = int(credentials.Pid)
		}
	})
	return pid
}
