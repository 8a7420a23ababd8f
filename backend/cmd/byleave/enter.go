package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"

	"byleave/backend/client"
)

// enter is what a hook puts in place of a contained command.
func enter(args []string) error {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	home, tellsFolder := flags.String("home", "", ""), flags.Bool("folder", false, "")
	operands, _, err := parse(flags, args)
	if err != nil {
		return err
	} else if len(operands) != 1 || *home == "" {
		return usageError("only a hook's answer runs byleave enter; use byleave run -- CMD…")
	}
	folder, err := runContained(*home, operands[0], nil)
	if err == nil && *tellsFolder {
		_, err = fmt.Fprint(os.NewFile(3, "the shell's pipe"), folder)
	}
	return err
}

// runContained has the gate run a ticket's command with this program's streams, variables and signals. It returns where the command ended.
func runContained(home, ticket string, argv []string) (folder string, err error) {
	if folder, err = os.Getwd(); err != nil {
		return "", err
	}
	conn, err := client.Dial(home)
	if err != nil {
		return "", fmt.Errorf("the command did not run: %w", err)
	}
	defer conn.Close()
	err = conn.SendEntry(&client.Entry{Ticket: ticket, Dir: folder, Umask: umask(), Argv: argv, Env: os.Environ()})
	for err == nil {
		var word, text string
		word, text, err = conn.Hear()
		switch number, _ := strconv.Atoi(text); word {
		case client.EntryReady:
			err = handOver(conn)
		case client.EntryFolder:
			folder = text
		case client.EntryNote:
			fmt.Fprintln(os.Stderr, text)
		case client.EntryFailed:
			return "", exitError{exitRefused, text}
		case client.EntrySignal:
			return "", dieOf(number)
		case client.EntryExit:
			if number != 0 {
				return "", exitError{status: number}
			}
			return folder, nil
		}
	}
	if errors.Is(err, client.ErrNoGate) {
		return "", exitError{exitNoGate, "the Byleave gate stopped, and the contained command ended with it"}
	}
	return "", err
}
