package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"byleave/backend/action"
	"byleave/backend/client"
)

// longestLine leaves room for the line's escaping within a request.
const longestLine = client.LargestRequest / 2

func check(args []string) error {
	flags, asJSON := reporting()
	modeName := flags.String("mode", "", "")
	operands, command, err := parse(flags, args)
	if err != nil {
		return err
	}
	if len(operands) > 0 || len(command) == 0 && !*asJSON {
		return usageError("give the command after --, as in: byleave check -- git push")
	}
	request := &client.Request{Op: client.OpCheck}
	if *modeName != "" {
		if request.Mode, err = action.ParseMode(*modeName); err != nil {
			return usageError("%v", err)
		}
	}
	if request.Caller, err = shell(); err != nil {
		return err
	}
	if len(command) == 0 {
		return checkLines(request)
	}
	request.Action = action.Action{Kind: action.KindCommand, Command: action.CommandLine(command), Cwd: request.Caller.Folder}
	if len(command) == 1 {
		// One argument is a whole line of shell, pipes and all.
		request.Action.Command = command[0]
	}
	reply, err := do(request)
	if err != nil {
		return err
	}
	return show(os.Stdout, reply, *asJSON)
}

// checkLines prints one line for each action on standard input. A line that cannot be read is refused in its place.
func checkLines(request *client.Request) error {
	conn, err := open()
	if err != nil {
		return err
	}
	defer conn.Close()
	for input := bufio.NewReader(os.Stdin); ; {
		line, readErr := input.ReadString('\n')
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		request.Line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if len(request.Line) > longestLine {
			fmt.Printf(`{"class":"destructive","verdict":"refuse","answers":[],"reason":"The line is longer than the limit of %d MiB."}`+"\n", longestLine>>20)
		} else if request.Line != "" {
			reply, err := conn.Do(request, nil)
			if err != nil {
				return err
			}
			if err := show(os.Stdout, reply, true); err != nil {
				return err
			}
		}
		if readErr != nil {
			return nil
		}
	}
}
