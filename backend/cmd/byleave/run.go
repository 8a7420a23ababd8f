package main

import (
	"errors"
	"flag"
	"io/fs"
	"os/exec"

	"byleave/backend/action"
	"byleave/backend/client"
)

// The statuses that shells give for a program that cannot be run or found.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

func run(args []string) error {
	operands, command, err := parse(flag.NewFlagSet("", flag.ContinueOnError), args)
	if err != nil {
		return err
	}
	if len(operands) > 0 || len(command) == 0 {
		return usageError("give the command after --, as in: byleave run -- git push")
	}
	caller, err := shell()
	if err != nil {
		return err
	}
	reply, err := do(&client.Request{Op: client.OpAsk, Runs: true, Caller: caller, Action: action.Action{
		Kind: action.KindCommand, Command: action.CommandLine(command), Cwd: caller.Folder,
	}})
	if errors.Is(err, client.ErrNoGate) {
		return err
	} else if err != nil {
		return exitError{exitRefused, err.Error()}
	}
	if err := refusal(reply.Outcome); err != nil {
		return err
	}
	program, err := exec.LookPath(command[0])
	if err == nil {
		err = become(program, command)
	}
	switch {
	case err == nil || errors.As(err, new(exitError)):
		return err
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return exitError{exitNotFound, err.Error()}
	}
	return exitError{exitCannotRun, err.Error()}
}
