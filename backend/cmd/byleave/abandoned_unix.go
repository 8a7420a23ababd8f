//go:build unix

package main

import (
	"os"

	"golang.org/x/sys/unix"
)

var firstParent = os.Getppid()

// abandoned reports whether the agent has gone without a signal: the process
// that started this one has died, or nothing reads its output any more.
func abandoned() bool {
	output := []unix.PollFd{{Fd: int32(unix.Stdout), Events: unix.POLLOUT}}
	_, err := unix.Poll(output, 0)
	return os.Getppid() != firstParent || err == nil && output[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
