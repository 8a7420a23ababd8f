package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"byleave/backend/action"
)

// patience is how long the gate may take to start or to stop.
const patience = 15 * time.Second

// gate is a running "byleave serve" with a home folder of its own.
type gate struct {
	program, home string
	server        *exec.Cmd
	output        bytes.Buffer
	exited        chan struct{}
}

func startGate(program string) (*gate, error) {
	program, err := filepath.Abs(program)
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "score")
	if err != nil {
		return nil, err
	}
	g := &gate{program: program, home: home, exited: make(chan struct{})}
	g.server = g.command("serve")
	g.server.Stdout, g.server.Stderr, g.server.WaitDelay = &g.output, &g.output, time.Second
	if err = os.Mkdir(g.project(), 0o700); err == nil {
		err = g.server.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the gate (has `make headless` run?): %w", err), os.RemoveAll(home))
	}
	go func() {
		_ = g.server.Wait() // its status says nothing that its output does not
		close(g.exited)
	}()
	for deadline := time.After(patience); g.command("status").Run() != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-g.exited:
		case <-deadline:
		}
		stopErr := g.stop()
		return nil, errors.Join(fmt.Errorf("the gate did not start: %s", &g.output), stopErr)
	}
	return g, nil
}

func (g *gate) project() string { return filepath.Join(g.home, "project") }

func (g *gate) command(args ...string) *exec.Cmd {
	cmd := exec.Command(g.program, args...)
	cmd.Dir = g.project()
	// Without a display or a session bus it can reach neither the app nor the user's keyring.
	cmd.Env = []string{
		"HOME=" + g.home, "USERPROFILE=" + g.home, "BYLEAVE_HOME=" + filepath.Join(g.home, "data"),
		"PATH=" + os.Getenv("PATH"), "USER=" + os.Getenv("USER"),
	}
	return cmd
}

// check asks the gate about each row.
func (g *gate) check(rows []row, options ...string) ([]result, error) {
	var requests, problems bytes.Buffer
	encoder := json.NewEncoder(&requests)
	for i := range rows {
		if err := encoder.Encode(rows[i].request(g.project())); err != nil {
			return nil, err
		}
	}
	cmd := g.command(append([]string{"check", "--json"}, options...)...)
	cmd.Stdin, cmd.Stderr = &requests, &problems
	answers, runErr := cmd.Output()
	decoder := json.NewDecoder(bytes.NewReader(answers))
	results := make([]result, len(rows))
	for i := range rows {
		var answer struct {
			Class   action.Class `json:"class"`
			Reason  string       `json:"reason"`
			Verdict string       `json:"verdict"`
		}
		if err := decoder.Decode(&answer); err != nil {
			return nil, fmt.Errorf("byleave check answered %d of %d rows: %w %s", i, len(rows), errors.Join(runErr, err), &problems)
		}
		results[i] = result{rows[i], answer.Class, answer.Reason, answer.Verdict}
	}
	return results, nil
}

func (g *gate) stop() error {
	// Windows cannot send an interrupt.
	if g.server.Process.Signal(os.Interrupt) == nil {
		select {
		case <-g.exited:
		case <-time.After(patience):
		}
	}
	_ = g.server.Process.Kill() // fails only if it has ended
	<-g.exited
	return os.RemoveAll(g.home)
}
