//go:build unix

package client

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// SocketName is the socket's name in the data folder.
const SocketName = "byleave.sock"

// longestAddress is what a socket address holds on macOS; Linux allows four bytes more.
const longestAddress = 103

// AtSocket calls use with the address of a data folder's socket.
func AtSocket[T any](folder string, use func(address string) (T, error)) (T, error) {
	address := filepath.Join(folder, SocketName)
	if len(address) <= longestAddress || runtime.GOOS != "linux" {
		return use(address)
	}
	// An open folder has a short name, however deep it lies.
	open, err := os.Open(folder)
	if err != nil {
		return *new(T), err
	}
	defer open.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", open.Fd(), SocketName))
}

func dial(folder string) (net.Conn, error) {
	// Anyone can make a folder under /tmp, and a stranger's gate would say yes to everything.
	if err := CheckOwner(filepath.Join(folder, SocketName)); err != nil {
		return nil, err
	}
	return AtSocket(folder, func(address string) (net.Conn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: address, Net: "unix"})
	})
}

// CheckOwner fails unless a file belongs to this OS user.
func CheckOwner(path string) error {
	info, err := os.Stat(path)
	if err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", path)
	}
	return err
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
