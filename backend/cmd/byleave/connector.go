package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"byleave/backend/client"
)

func connector(args []string) error {
	flags, asJSON := reporting()
	launch := client.Launch{Env: map[string]string{}, Headers: map[string]string{}}
	everywhere := flags.Bool("everywhere", false, "")
	flags.StringVar(&launch.URL, "url", "", "")
	flags.StringVar(&launch.ClientID, "client-id", "", "")
	flags.StringVar(&launch.ClientSecret, "client-secret", "", "")
	flags.Func("header", "", func(header string) error {
		name, value, found := strings.Cut(header, ":")
		if !found {
			return errors.New(`a header looks like "Name: value"`)
		}
		launch.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		return nil
	})
	flags.Func("env", "", func(setting string) error {
		// A bare name takes its value from here, which keeps a secret out of the shell's history.
		name, value, given := strings.Cut(setting, "=")
		if !given {
			if value, given = os.LookupEnv(name); !given {
				return fmt.Errorf("%s is not set", name)
			}
		}
		launch.Env[name] = value
		return nil
	})
	operands, command, err := parse(flags, args)
	if err != nil {
		return err
	}
	if len(operands) != 2 || operands[0] != "add" || (len(command) == 0) == (launch.URL == "") {
		return usageError("expected: byleave connector add NAME -- CMD…, or byleave connector add NAME --url URL")
	}
	caller, err := shell()
	if err != nil {
		return err
	}
	if len(command) > 0 {
		launch.Command, launch.Folder = command, caller.Folder
		// The gate's PATH may lack what this shell's has.
		if program, err := exec.LookPath(command[0]); err == nil && program != command[0] {
			launch.Found = filepath.Dir(program)
		}
	}
	reply, err := do(&client.Request{Op: client.OpConnect, Caller: caller, Name: operands[1], Launch: launch, Everywhere: *everywhere})
	if err != nil {
		return err
	}
	if err := refusal(reply.Outcome); err != nil {
		return err
	}
	return show(os.Stdout, reply, *asJSON)
}

func restrict(args []string) error {
	flags, asJSON := reporting()
	operands, rest, err := parse(flags, args)
	if err != nil {
		return err
	}
	if len(operands) != 2 || len(rest) > 0 {
		return usageError("expected: byleave restrict CONNECTOR[/TOOL] ask|deny")
	}
	caller, err := shell()
	if err != nil {
		return err
	}
	reply, err := do(&client.Request{Op: client.OpRestrict, Caller: caller, Name: operands[0], Effect: operands[1]})
	if err != nil {
		return err
	}
	return show(os.Stdout, reply, *asJSON)
}

func link(args []string) error {
	flags, asJSON := reporting()
	operands, rest, err := parse(flags, args)
	if err != nil {
		return err
	}
	if len(operands) != 1 || len(rest) > 0 {
		return usageError("expected: byleave link CONNECTOR")
	}
	reply, err := do(&client.Request{Op: client.OpLink, Name: operands[0]})
	if err != nil {
		return err
	}
	return show(os.Stdout, reply, *asJSON)
}
