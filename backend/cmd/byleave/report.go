package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"

	"byleave/backend/client"
)

func status(args []string) error {
	flags, asJSON := reporting()
	if operands, rest, err := parse(flags, args); err != nil {
		return err
	} else if len(operands)+len(rest) > 0 {
		return usageError("byleave status takes no arguments")
	}
	folder, err := client.Home()
	if err != nil {
		return err
	}
	conn, err := client.Dial(folder)
	if err != nil {
		return fmt.Errorf("%w for %s; %s", client.ErrNoGate, folder, client.HowToStart)
	}
	defer conn.Close()
	reply, err := conn.Do(&client.Request{Op: client.OpStatus}, nil)
	if err != nil {
		return err
	}
	return show(os.Stdout, reply, *asJSON)
}

func log(args []string) error {
	flags, asJSON := reporting()
	operands, rest, err := parse(flags, args)
	switch {
	case err != nil:
		return err
	case slices.Equal(operands, []string{"verify"}):
		reply, err := do(&client.Request{Op: client.OpVerify})
		if err != nil {
			return err
		}
		return show(os.Stdout, reply, *asJSON)
	case len(operands)+len(rest) > 0:
		return usageError("expected: byleave log [verify]")
	}
	conn, err := open()
	if err != nil {
		return err
	}
	defer conn.Close()
	out := bufio.NewWriter(os.Stdout)
	reply, err := conn.Do(&client.Request{Op: client.OpLog}, nil)
	for err == nil && reply.Report != nil {
		if err = show(out, reply, *asJSON); err == nil {
			reply, err = conn.Receive()
		}
	}
	return errors.Join(err, out.Flush())
}
