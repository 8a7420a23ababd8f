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
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	outside := flags.Bool("outside", false, "")
	operands, command, err := parse(flags, args)
	if err != nil {
		return err
	}
	if len(operands) > 0 || len(command) == 0 {
		return usageError("give the command after --, as in: byleave run -- git push")
	}
	if inSandbox() && *outside {
		return exitError{exitRefused, "this is inside the sandbox; give `byleave run --outside -- CMD…` as a command of its own, not from a script"}
	} else if !inSandbox() {
		if contained, err := ask(command, *outside); contained || err != nil {
			return err
		}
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

// ask returns nil only if a command is allowed. One that is to be contained has run by then.
func ask(command []string, outside bool) (contained bool, err error) {
	caller, err := shell()
	if err != nil {
		return false, err
	}
	reply, err := do(&client.Request{Op: client.OpAsk, Caller: caller, Runs: true, Action: action.Action{
		Kind: action.KindCommand, Command: action.CommandLine(command), Cwd: caller.Folder, LeavesSandbox: outside,
	}})
	if errors.Is(err, client.ErrNoGate) {
		return false, err
	} else if err != nil {
		return false, exitError{exitRefused, err.Error()}
	}
	if err := refusal(reply.Outcome); err != nil || reply.Ticket == "" {
		return false, err
	}
	home, err := client.Home()
	if err == nil {
		_, err = runContained(home, reply.Ticket, command)
	}
	return true, err
}
