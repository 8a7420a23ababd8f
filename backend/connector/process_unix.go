//go:build unix

package connector

import (
	"os"
	"syscall"
)

// The server leads a process group, so a signal reaches what npx or a shell started too.
// A group that is already gone needs no signal.

func interruptTree(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }

func killTree(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
