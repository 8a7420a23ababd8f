package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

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

func logOptions(flags *flag.FlagSet, r *client.Request) {
	flags.BoolVar(&r.Follow, "follow", false, "")
	flags.BoolVar(&r.Follow, "f", false, "")
	flags.BoolVar(&r.CSV, "csv", false, "")
	f := &r.Filter
	for name, value := range map[string]*string{"search": &f.Text, "agent": &f.Agent, "connector": &f.Connector} {
		flags.StringVar(value, name, "", "")
	}
	oneOf := func(name string, into *string, values string) {
		flags.Func(name, "", func(value string) error {
			if *into = strings.ToLower(value); !slices.Contains(strings.Split(values, ", "), *into) {
				return errors.New("use one of " + values)
			}
			return nil
		})
	}
	oneOf("class", &f.Class, "read, write, device, destructive")
	oneOf("result", &f.Result, "allowed, denied, refused, expired, cancelled, held, changed")
	flags.Func("project", "", func(folder string) (err error) {
		f.Project, err = filepath.Abs(folder)
		return err
	})
	flags.Func("since", "", func(value string) error {
		if ago, err := time.ParseDuration(value); err == nil {
			f.Since = time.Now().Add(-ago).UnixMilli()
			return nil
		}
		day, err := time.ParseInLocation(time.DateOnly, value, time.Local)
		if f.Since = day.UnixMilli(); err != nil {
			return errors.New("use a time such as 90m or 24h, or a date such as 2027-01-31")
		}
		return nil
	})
}

func log(args []string) error {
	flags, asJSON := reporting()
	request := &client.Request{Op: client.OpLog}
	logOptions(flags, request)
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
	return showEach(request, *asJSON && !request.CSV)
}

// showEach prints the replies to a request that has one for each item.
func showEach(request *client.Request, asJSON bool) error {
	conn, err := open()
	if err != nil {
		return err
	}
	defer conn.Close()
	out := bufio.NewWriter(os.Stdout)
	reply, err := conn.Do(request, nil)
	for err == nil && reply.Report != nil {
		if err = show(out, reply, asJSON); err == nil && conn.Reader.Buffered() == 0 {
			err = out.Flush()
		}
		if err == nil {
			reply, err = conn.Receive()
		}
	}
	return errors.Join(err, out.Flush())
}
