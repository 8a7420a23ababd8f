package client

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Entry asks to run, in the sandbox, the command that a ticket was given for. It is not JSON, which would not keep every byte of a variable.
//
// The gate replies EntryReady, and the client passes its standard streams. Each byte that it sends after that is a signal.
type Entry struct {
	Ticket, Dir string
	Umask       int
	// Argv is empty for a hook's command, whose text the gate has.
	Argv, Env []string
}

// The words that open the gate's replies to an Entry. Each is followed by quoted text. The last three end the exchange.
const (
	EntryReady = "ready"
	// EntryFolder is where the command ended, and EntryNote what to tell its caller.
	EntryFolder = "folder"
	EntryNote   = "note"
	// EntryExit comes with the status, and EntrySignal with the number of the signal that ended the command.
	EntryExit   = "exit"
	EntrySignal = "signal"
	// EntryFailed comes with the reason.
	EntryFailed = "failed"
)

const entryWord = "enter "

// IsEntry reports whether a connection's first line is an Entry.
func IsEntry(line []byte) bool { return bytes.HasPrefix(line, []byte(entryWord)) }

// SendEntry writes an Entry.
func (c *Conn) SendEntry(e *Entry) error {
	line := []byte(entryWord)
	for _, fields := range [][]string{{e.Ticket, e.Dir, strconv.Itoa(e.Umask), strconv.Itoa(len(e.Argv))}, e.Argv, e.Env} {
		for _, field := range fields {
			line = strconv.AppendQuote(line, field)
		}
	}
	_, err := c.Write(append(line, '\n'))
	return err
}

// ReadEntry is the gate's end of SendEntry.
func ReadEntry(line []byte) (*Entry, error) {
	var fields []string
	for rest := strings.TrimSpace(strings.TrimPrefix(string(line), entryWord)); rest != ""; {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return nil, err
		}
		field, _ := strconv.Unquote(quoted) // it is a sound one
		fields, rest = append(fields, field), rest[len(quoted):]
	}
	if len(fields) >= 4 {
		mask, maskErr := strconv.Atoi(fields[2])
		if words, err := strconv.Atoi(fields[3]); err == nil && maskErr == nil && words >= 0 && words <= len(fields)-4 {
			return &Entry{Ticket: fields[0], Dir: fields[1], Umask: mask, Argv: fields[4 : 4+words], Env: fields[4+words:]}, nil
		}
	}
	return nil, errors.New("the request to enter the sandbox is incomplete")
}

// Hear reads one reply to a hook or an Entry.
func (c *Conn) Hear() (word, text string, err error) {
	line, err := c.readLine()
	if err != nil {
		return "", "", err
	}
	word, quoted, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
	if text, err = strconv.Unquote(quoted); err != nil {
		return "", "", fmt.Errorf("the gate is of another version; restart it (it said %.200q)", line)
	}
	return word, text, nil
}
