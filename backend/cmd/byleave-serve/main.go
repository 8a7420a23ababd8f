// Command byleave-serve runs the gate in a terminal, and does the other work that
// is too heavy for the small client. `byleave serve`, `setup`, `doctor` and `policy` start it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/service"
	"byleave/backend/terminal"
)

// errReported is a failure that has been explained already.
var errReported = errors.New("see above")

func main() {
	err := dispatch(os.Args[1:])
	if err == nil {
		return
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "byleave:", present.Escape(err.Error()))
	}
	os.Exit(1)
}

func dispatch(args []string) error {
	if len(args) > 0 && args[0] == "setup" {
		return setUp(args[1:])
	}
	if len(args) > 0 && args[0] == "doctor" {
		return doctor(args[1:])
	}
	if len(args) > 0 && args[0] == "policy" {
		return policy(args[1:])
	}
	if len(args) == 1 && args[0] == "--version" {
		fmt.Println("byleave-serve", client.Version)
		return nil
	}
	opts := service.Options{Front: service.NoFront}
	flag.CommandLine.Init("byleave serve", flag.ExitOnError)
	flag.Func("mode", "the mode of new sessions: plan, ask_all, manual, accept_edits, contained or bypass", func(name string) (err error) {
		opts.Mode, err = action.ParseMode(name)
		return err
	})
	flag.Parse()
	return serve(opts)
}

func serve(opts service.Options) (err error) {
	if flag.NArg() > 0 {
		return errors.New("byleave serve takes no arguments")
	}
	if opts.Folder, err = client.Home(); err != nil {
		return err
	}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		opts.Front = service.Terminal
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	gate, err := service.Start(opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gate.Close()) }()
	if opts.Front == service.Terminal {
		return terminal.Run(ctx, gate)
	}
	fmt.Println("Byleave is running. With no terminal to ask in, it refuses whatever would need an answer.")
	<-ctx.Done()
	return nil
}
