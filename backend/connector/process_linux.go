package connector

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

// starter runs each function that it is sent on one thread that never ends. The
// kernel sends Pdeathsig when the starting thread dies, not the process.
var starter = sync.OnceValue(func() chan<- func() {
	starts := make(chan func())
	go func() {
		runtime.LockOSThread()
		for start := range starts {
			start()
		}
	}()
	return starts
})

// startTied starts a server that is killed if the gate is.
func startTied(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	result := make(chan error)
	starter() <- func() { result <- cmd.Start() }
	return <-result
}
