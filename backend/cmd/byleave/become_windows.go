package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// become runs a program in this one's place, and passes on its exit status.
func become(program string, argv []string) error {
	cmd := exec.Command(program, argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// Ctrl+C reaches the program too, and is its to handle.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	err := cmd.Run()
	if exited := (*exec.ExitError)(nil); errors.As(err, &exited) {
		return exitError{status: exited.ExitCode()}
	}
	return err
}
