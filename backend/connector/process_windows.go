package connector

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startTied starts a server. If the gate is killed, the server sees its input close.
func startTied(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return cmd.Start()
}

func interruptTree(p *os.Process) { killTree(p) }

func killTree(p *os.Process) { _ = p.Kill() } // it may be gone already

func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
