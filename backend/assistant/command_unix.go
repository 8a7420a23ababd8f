//go:build unix

package assistant

import (
	"os"
	"syscall"
)

// ownGroup starts a session, so that a command cannot reach the app's terminal either.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func endGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
