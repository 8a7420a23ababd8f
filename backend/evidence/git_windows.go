package evidence

import (
	"os/exec"
	"syscall"
)

// hideWindow keeps a console from flashing up for each command.
func hideWindow(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{HideWindow: true} }
