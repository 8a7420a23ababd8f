package assistant

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"byleave/backend/action"
	"byleave/backend/connector"
	"byleave/backend/contain/fence"
)

const commandLimit = 10 * time.Minute

// withheld matches the variables that a command does not get: secrets, the way to
// the keyring, and whatever would make Bash run something other than what was judged.
var withheld = regexp.MustCompile(`(?i)^([^=]*(KEY|TOKEN|SECRET|PASSW|CREDENTIAL)[^=]*|ANTHROPIC_\w*|OPENAI_\w*|DBUS_SESSION_BUS_\w*|BASH_[^=]*|BASHOPTS|SHELLOPTS|ENV|CDPATH|GLOBIGNORE)=`)

func (c *call) runCommand(ctx context.Context, arguments *localArguments) (string, error) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return "", errors.New("commands need Bash, which is not on this computer's PATH")
	}
	if err := c.ask(ctx, action.Action{Kind: action.KindCommand, Command: arguments.Command}); err != nil {
		return "", err
	}
	ctx, stop := context.WithTimeoutCause(ctx, commandLimit, errors.New("the command was ended after ten minutes"))
	defer stop()
	if c.outcome.Contained {
		return c.runContained(ctx)
	}
	return runBash(ctx, bash, arguments.Command, c.caller.Folder)
}

func environment(folder string) []string {
	return slices.DeleteFunc(fence.Env(os.Environ()).With("PWD", folder).With("PATH", connector.PersonsPath()), withheld.MatchString)
}

// runBash runs a command until it or ctx ends, and leaves nothing of it running.
func runBash(ctx context.Context, bash, command, folder string) (string, error) {
	var output ends
	// Without --norc, Bash can take itself for a remote shell and read start-up files.
	cmd := exec.Command(bash, "--norc", "-c", "--", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = folder, &output, &output, time.Second
	cmd.Env = environment(folder)
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	end, err := startTree(cmd)
	if err != nil {
		return "", fmt.Errorf("the command could not be started: %w", err)
	}
	defer end()
	defer context.AfterFunc(ctx, end)()
	err = cmd.Wait()
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return output.String(), err
}

// ends keeps the start and the end of what is written to it.
type ends struct {
	head, tail []byte
	total      int
}

// endLength leaves room in a result for the notes around the output.
const endLength = longestResult/2 - 200

func (e *ends) Write(data []byte) (int, error) {
	room := min(endLength-len(e.head), len(data))
	e.head, e.tail, e.total = append(e.head, data[:room]...), append(e.tail, data[room:]...), e.total+len(data)
	e.tail = e.tail[max(0, len(e.tail)-endLength):]
	return len(data), nil
}

func (e *ends) String() string {
	if lost := e.total - len(e.head) - len(e.tail); lost > 0 {
		return string(e.head) + gap(lost) + string(e.tail)
	}
	return string(e.head) + string(e.tail)
}
