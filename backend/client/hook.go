package client

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"time"
)

// A hook's exchange is not JSON, because setting up encoding/json would take a third of what the hook adds to a call.

// HookCall is a hook's input, with what the gate needs to read it as the hook's own process would.
type HookCall struct {
	Agent string
	// Folder is the hook's working folder, and Project what the agent's variables call its project.
	Folder, Project string
	Deadline        time.Time
	Input           []byte
}

// The words that open the gate's replies to a hook. Each is followed by quoted text.
const (
	HookWaits = "wait"
	// HookPasses comes with what the hook is to print, and HookRefused with the reason.
	HookPasses  = "pass"
	HookRefused = "refused"
)

const hookHeader = "hook %q %q %q %d %d\n"

// Hook sends a call and returns the gate's last word on it. It calls onWait when a card first appears.
func (c *Conn) Hook(call *HookCall, onWait func()) (word, text string, err error) {
	header := fmt.Appendf(nil, hookHeader, call.Agent, call.Folder, call.Project, call.Deadline.UnixMilli(), len(call.Input))
	if _, err := c.Write(append(header, call.Input...)); err != nil {
		return "", "", err
	}
	for {
		if word, text, err = c.Hear(); err != nil || word != HookWaits {
			return word, text, err
		}
		onWait()
	}
}

// IsHook reports whether a connection's first line opens a hook's call.
func IsHook(line []byte) bool { return bytes.HasPrefix(line, []byte("hook ")) }

// ReadHook reads the call that a line opens.
func ReadHook(line []byte, rest *bufio.Reader) (*HookCall, error) {
	var call HookCall
	var deadline int64
	var length uint
	if _, err := fmt.Sscanf(string(line), hookHeader, &call.Agent, &call.Folder, &call.Project, &deadline, &length); err != nil {
		return nil, err
	}
	if length > LargestRequest {
		return nil, ErrTooLarge
	}
	call.Deadline, call.Input = time.UnixMilli(deadline), make([]byte, length)
	_, err := io.ReadFull(rest, call.Input)
	return &call, err
}

// TellHook sends a hook one reply.
func TellHook(w io.Writer, word, text string) error {
	_, err := fmt.Fprintf(w, "%s %q\n", word, text)
	return err
}
