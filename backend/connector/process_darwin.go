package connector

import (
	"os/exec"
	"syscall"
)

// startTied starts a server. If the gate is killed, the server sees its input close.
func startTied(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd.Start()
}
