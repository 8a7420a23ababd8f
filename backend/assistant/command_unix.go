//go:build unix

package assistant

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// A command runs under a keeper: this same program, started under another name. The keeper
// ends the command's whole tree once its lifeline closes, which also happens when the app is killed.
const (
	// keeperName leaves out the app's, so that killing the app by name spares the keeper.
	keeperName = "command-keeper"
	lifelineFD = 3
	// endPatience bounds the wait for a process that will not die, as on a stalled mount.
	endPatience = 5 * time.Second
	// cannotRun is the status that shells give a command that does not start.
	cannotRun = 126
)

// Any program that can run commands can be their keeper, without its main knowing.
func init() {
	if len(os.Args) > 1 && os.Args[0] == keeperName {
		syscall.Exit(keep(os.Args[1:]))
	}
}

// ownGroup starts a session, so that a command cannot reach the app's terminal either.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// startTree starts a command. end kills all that it started, and may be called again.
func startTree(cmd *exec.Cmd) (end func(), err error) {
	if cmd.Path, err = ownProgram(); err != nil {
		return nil, err
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	cmd.Args, cmd.ExtraFiles = append([]string{keeperName}, cmd.Args...), []*os.File{watched}
	cmd.SysProcAttr = ownGroup()
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	return func() {
		_ = lifeline.Close()
		// The command may have stopped or killed its keeper.
		if cmd.Process.Signal(syscall.SIGCONT) != nil {
			killBelow(cmd.Process.Pid)
		}
	}, nil
}

// keep runs a command until it ends or is no longer wanted, and returns its status once nothing of it is left.
func keep(argv []string) (status int) {
	syscall.CloseOnExec(lifelineFD)
	unwanted := make(chan os.Signal, 1)
	signal.Notify(unwanted, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline")) // an error ends the command too
		unwanted <- syscall.SIGHUP
	}()
	var pid int
	err := adoptOrphans()
	if err == nil {
		// Its own group keeps `kill 0` from reaching the keeper.
		pid, err = syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true}})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "the command could not be started:", err)
		return cannotRun
	}
	exited := make(chan int, 1)
	go reap(pid, exited)
	select {
	case status = <-exited:
	case <-unwanted:
		status = killedStatus(syscall.SIGKILL)
	}
	for deadline := time.Now().Add(endPatience); killBelow(os.Getpid()) && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	return status
}

func killedStatus(by syscall.Signal) int { return 128 + int(by) }

// reap collects every child, adopted ones too, and sends the status of one.
func reap(pid int, exited chan<- int) {
	for {
		var status syscall.WaitStatus
		switch child, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case child == pid && status.Signaled():
			exited <- killedStatus(status.Signal())
		case child == pid:
			exited <- status.ExitStatus()
		}
	}
}

// killBelow kills a keeper's descendants and the rest of its session. It reports whether there were any.
func killBelow(keeper int) (found bool) {
	pids, _ := process.Pids() // with no list, the caller has nothing better to try
	children := map[int][]int{}
	for _, pid := range pids {
		parent, err := (&process.Process{Pid: pid}).Ppid()
		if session, _ := unix.Getsid(int(pid)); session == keeper && int(pid) != keeper {
			children[keeper] = append(children[keeper], int(pid))
		} else if err == nil {
			children[int(parent)] = append(children[int(parent)], int(pid))
		}
	}
	tree := children[keeper]
	for i := 0; i < len(tree); i++ {
		// Frozen first, no script moves on to its next step on seeing a child die.
		_ = syscall.Kill(tree[i], syscall.SIGSTOP)
		tree = append(tree, children[tree[i]]...)
	}
	for _, pid := range tree {
		found = syscall.Kill(pid, syscall.SIGKILL) == nil || found
	}
	return found
}
