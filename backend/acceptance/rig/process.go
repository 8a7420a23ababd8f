package rig

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a program that a test started. It is stopped when the test ends.
type Process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr output
	done           chan struct{}
}

type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// Command prepares byleave to run in the project.
func (m *Machine) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(m.Bin, "byleave"), args...)
	cmd.Dir = m.Project
	return cmd
}

// Byleave starts byleave in the project.
func (m *Machine) Byleave(args ...string) *Process {
	m.T.Helper()
	return Spawn(m.T, m.Command(args...))
}

// Serve starts `byleave serve` with no terminal, and waits until it answers.
func (m *Machine) Serve(args ...string) *Process {
	m.T.Helper()
	gate := m.Byleave(append([]string{"serve"}, args...)...)
	m.AwaitGate()
	return gate
}

// AwaitGate waits until a gate answers.
func (m *Machine) AwaitGate() {
	m.T.Helper()
	Eventually(m.T, "the gate", func() bool { return m.Command("status").Run() == nil })
}

// Spawn starts a command, and keeps its output.
func Spawn(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Cmd: cmd, t: t, done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, time.Second
	Must(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Exits reads the status
		close(p.done)
	}()
	t.Cleanup(p.Stop)
	return p
}

// Stop asks the program to end, and waits until it has.
func (p *Process) Stop() {
	_ = p.Process.Signal(syscall.SIGTERM) // it may have ended already
	select {
	case <-p.done:
	case <-time.After(10 * time.Second):
		p.Kill()
	}
}

// Kill ends the program at once.
func (p *Process) Kill() {
	_ = p.Process.Kill() // it may have ended already
	<-p.done
}

// Exits waits for the program, and ends the test unless it exits with this status.
func (p *Process) Exits(status int) *Process {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(Patience):
		p.t.Fatalf("%v is still running\n%s%s", p.Args[1:], p.Stdout(), p.Stderr())
	}
	if got := p.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%v exited with %d, want %d\n%s%s", p.Args[1:], got, status, p.Stdout(), p.Stderr())
	}
	return p
}

// Stdout returns what the program has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what the program has complained of so far.
func (p *Process) Stderr() string { return p.stderr.String() }
