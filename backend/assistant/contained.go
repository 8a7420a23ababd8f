package assistant

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"byleave/backend/gate"
)

const usualUmask = 0o022

// runContained runs the command that was just allowed in the session's sandbox, where its background jobs go on.
func (c *call) runContained(ctx context.Context) (string, error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return "", err
	}
	defer nothing.Close()
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	writer.Fd() // makes it blocking, as programs expect
	running, err := c.Gate.Start(c.outcome, gate.Launch{Env: environment(c.caller.Folder), Dir: c.caller.Folder, Umask: usualUmask, Stdio: [3]*os.File{nothing, writer, writer}})
	if _ = writer.Close(); err != nil {
		return "", errors.Join(err, reader.Close())
	}
	defer context.AfterFunc(ctx, func() { running.Signal(syscall.SIGKILL) })()
	printed := make(chan string)
	go func() {
		defer reader.Close()
		var output ends
		_, _ = io.Copy(&output, reader) // a deadline ends it if a job keeps the pipe
		printed <- output.String()
		// A job would die of a closed pipe.
		if reader.SetReadDeadline(time.Time{}) == nil {
			_, _ = io.Copy(io.Discard, reader)
		}
	}()
	result, err := running.Wait()
	_ = reader.SetReadDeadline(time.Now().Add(time.Second)) // it fails once all has been read
	text := <-printed
	if result.Note != "" {
		text = strings.TrimSuffix(text, "\n") + "\n" + result.Note
	}
	switch {
	case err != nil:
	case result.Signal != 0 && ctx.Err() != nil:
		err = context.Cause(ctx)
	case result.Signal != 0:
		err = fmt.Errorf("signal: %v", result.Signal)
	case result.Status != 0:
		err = fmt.Errorf("exit status %d", result.Status)
	}
	return text, err
}
