package assistant

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

func endGroup(p *os.Process) error {
	// Once the process has been waited for, its id may be another's.
	var killed error
	held := p.WithHandle(func(uintptr) {
		kill := exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid))
		kill.SysProcAttr = ownGroup()
		killed = kill.Run()
	})
	if held != nil {
		return os.ErrProcessDone
	}
	return killed
}
