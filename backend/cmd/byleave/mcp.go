package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"byleave/backend/client"
)

// mcp joins an agent to the gate, which does all the work.
func mcp(args []string) error {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	var except []string
	flags.Func("except", "", func(name string) error {
		except = append(except, name)
		return nil
	})
	operands, rest, err := parse(flags, args)
	if err != nil {
		return err
	}
	if len(operands) > 1 || len(rest) > 0 {
		return usageError("expected: byleave mcp [CONNECTOR]")
	}
	request := &client.Request{Op: client.OpMCP, Name: strings.Join(operands, ""), Except: except, Lends: client.CanLendStreams()}
	if request.Caller.Folder, err = os.Getwd(); err != nil {
		return err
	}
	conn, err := open()
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.Do(request, nil); err != nil {
		return err
	}
	if request.Lends {
		return conn.LendStreams()
	}
	return relay(conn)
}

func relay(conn *client.Conn) error {
	agentLeft := make(chan struct{})
	go func() {
		if _, err := io.Copy(conn.Conn, os.Stdin); err == nil {
			close(agentLeft)
		}
		_ = conn.Conn.(interface{ CloseWrite() error }).CloseWrite() // fails only if the gate is gone, which the copy below sees
	}()
	_, _ = io.Copy(os.Stdout, conn.Reader) // whichever end broke it, the relay is over
	select {
	case <-agentLeft:
		return nil
	default:
		return fmt.Errorf("%w: it stopped", client.ErrNoGate)
	}
}
