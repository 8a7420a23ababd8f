//go:build unix

package socket

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"byleave/backend/client"
)

// Listen opens a data folder's socket. The caller must hold the folder's lock,
// which is what proves that a socket already there is stale.
func Listen(folder string) (net.Listener, error) {
	path := filepath.Join(folder, client.SocketName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := client.AtSocket(folder, func(address string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", path, err)
	}
	// The address that it was bound by may not name the socket later.
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return unlinking{listener, path}, nil
}

type unlinking struct {
	net.Listener
	path string
}

func (u unlinking) Close() error { return errors.Join(os.Remove(u.path), u.Listener.Close()) }

// samePerson asks the kernel who connected, in case the folder's permissions were loosened.
func samePerson(conn net.Conn) bool {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	same := false
	return err == nil && raw.Control(func(fd uintptr) {
		uid, err := peerUID(int(fd))
		same = err == nil && uid == os.Geteuid()
	}) == nil && same
}
