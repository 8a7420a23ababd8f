// Command byleave is the small client that agents and people run. It holds no
// policy: it passes each request to the gate, and refuses if it cannot.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"byleave/backend/action"
	"byleave/backend/client"
)

const usage = `Byleave stands between your AI agents and everything they can change.

  byleave setup [AGENT] [--yes] [--undo]
                                        wire your agents to the gate, or unwire them; see setup --help
  byleave doctor                        check the wiring
  byleave serve [--mode M]              run the gate in this terminal, without a window
  byleave run [--outside] -- CMD…       ask, then run the command; --outside asks to leave the sandbox
  byleave check [--mode M] -- CMD…      say what the gate would do, and why
  byleave hook claude|codex|gemini|opencode
                                        an agent's pre-tool hook, which setup installs
  byleave mcp [CONNECTOR]               serve MCP on stdio: one connector, or all
  byleave connector add NAME [--env K=V]… -- CMD…
  byleave connector add NAME --url URL [--header 'K: V']… [--client-id ID]
                                        propose a connector; --everywhere is for all your organizations
  byleave restrict CONNECTOR[/TOOL] ask|deny
                                        make a connector or tool ask every time, or deny it
  byleave link CONNECTOR                print a link to a connector's permissions page
  byleave policy keygen|check|sign      make a key for an organization's policy, check it, or sign it
  byleave status                        exit 0 if a gate is running
  byleave log [--follow] [--csv] [--search|--agent|--connector|--project|--class|--result|--since VALUE]…
                                        print decisions and changes
  byleave log verify                    check the log's chain
  byleave undo [SEQ]                    propose to put this project back as it was before its last change, or log row SEQ
  byleave undo --list                   list this project's restore points

Commands that report take --json. BYLEAVE_HOME moves the data folder from ~/.byleave.
`

// Exit statuses, as in sysexits.h.
const (
	exitFailure = 1
	exitUsage   = 64
	exitNoGate  = 69
	exitRefused = 77
)

// exitError is a failure with its own exit status. Its message may be empty.
type exitError struct {
	status  int
	message string
}

func (e exitError) Error() string { return e.message }

func usageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Sprintf(format, args...) + "\nSee byleave --help."}
}

func main() {
	err := dispatch(os.Args[1:])
	if err == nil {
		return
	}
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
		return
	}
	exit := exitError{status: exitFailure}
	if errors.Is(err, client.ErrNoGate) {
		exit.status = exitNoGate
	}
	errors.As(err, &exit)
	if message := err.Error(); message != "" {
		fmt.Fprintln(os.Stderr, "byleave:", message)
	}
	os.Exit(exit.status)
}

func dispatch(args []string) error {
	if len(args) == 0 {
		return flag.ErrHelp
	}
	switch name, args := args[0], args[1:]; name {
	case "hook":
		return hook(args)
	case "setup", "doctor", "policy":
		// They live in the larger program, so that this one stays quick to start.
		return serve(append([]string{name}, args...))
	case "serve":
		return serve(args)
	case "run":
		return run(args)
	case "enter":
		return enter(args)
	case "check":
		return check(args)
	case "mcp":
		return mcp(args)
	case "connector":
		return connector(args)
	case "restrict":
		return restrict(args)
	case "link":
		return link(args)
	case "status":
		return status(args)
	case "log":
		return log(args)
	case "undo":
		return undo(args)
	case "--complete":
		complete()
		return nil
	case "--version", "version":
		fmt.Println("byleave", client.Version)
		return nil
	case "--help", "-h", "help":
		return flag.ErrHelp
	default:
		return usageError("there is no command %q", name)
	}
}

// parse reads options wherever they stand before "--". It returns the other
// words before that, and all the words after it.
func parse(flags *flag.FlagSet, args []string) (operands, command []string, err error) {
	flags.SetOutput(io.Discard)
	for i, arg := range args {
		if arg == "--" {
			args, command = args[:i], args[i+1:]
			break
		}
	}
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, nil, err
		} else if err != nil {
			return nil, nil, usageError("%v", err)
		}
		if flags.NArg() == 0 {
			return operands, command, nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

// reporting returns the options of a command that reports.
func reporting() (flags *flag.FlagSet, asJSON *bool) {
	flags = flag.NewFlagSet("", flag.ContinueOnError)
	return flags, flags.Bool("json", false, "")
}

func show(w io.Writer, reply client.Reply, asJSON bool) error {
	text := reply.Text
	if asJSON {
		text = string(reply.Report)
	}
	_, err := fmt.Fprintln(w, text)
	return err
}

// open connects to the gate, starting the app if need be.
func open() (*client.Conn, error) {
	folder, err := client.Home()
	if err != nil {
		return nil, err
	}
	return client.Connect(folder)
}

// do sends one request and returns its final reply.
func do(request *client.Request) (client.Reply, error) {
	conn, err := open()
	if err != nil {
		return client.Reply{}, err
	}
	defer conn.Close()
	return conn.Do(request, func() {
		if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			fmt.Fprintln(os.Stderr, "byleave: waiting for your answer…")
		}
	})
}

// shell is the caller for commands typed in a shell. Its session is that shell's.
func shell() (action.Caller, error) {
	folder, err := os.Getwd()
	return action.Caller{Agent: "A shell", Process: os.Getppid(), Folder: folder}, err
}

// refusal returns nil only for an outcome that allows.
func refusal(outcome action.Outcome) error {
	if outcome.Result == action.Allowed {
		return nil
	}
	return exitError{exitRefused, outcome.Message}
}

// serve runs byleave-serve in place of this program.
func serve(args []string) error {
	program, err := client.Sibling("byleave-serve")
	if err != nil {
		return err
	}
	return become(program, append([]string{program}, args...))
}
