package client

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
)

// ErrNoGate is returned when no gate answers.
var ErrNoGate = errors.New("the Byleave gate is not running")

// ErrTooLarge is returned for a request of more than LargestRequest.
var ErrTooLarge = errors.New("the request is larger than the limit of 32 MiB")

// Home returns the data folder: BYLEAVE_HOME, or else .byleave in the home folder.
// It does not follow XDG variables, because some agents do not pass them on.
func Home() (string, error) {
	if folder := os.Getenv("BYLEAVE_HOME"); folder != "" {
		return filepath.Abs(folder)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find Byleave's data folder; set BYLEAVE_HOME: %w", err)
	}
	return filepath.Join(home, ".byleave"), nil
}

// Conn is a connection to the gate.
type Conn struct {
	net.Conn
	// Reader holds whatever has arrived beyond the last reply.
	Reader *bufio.Reader
}

// Dial connects to the gate of a data folder. It never starts one.
func Dial(folder string) (*Conn, error) {
	conn, err := dial(folder)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrNoGate, err)
	}
	return &Conn{conn, bufio.NewReader(conn)}, nil
}

// Send writes a request.
func (c *Conn) Send(request *Request) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return err
	}
	if line.Len() > LargestRequest {
		return ErrTooLarge
	}
	_, err := line.WriteTo(c.Conn)
	return err
}

func (c *Conn) readLine() ([]byte, error) {
	line, err := c.Reader.ReadBytes('\n')
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, errors.New("the gate has stopped answering")
	} else if err != nil {
		return nil, fmt.Errorf("%w: it stopped before it answered", ErrNoGate)
	}
	return line, nil
}

// Receive reads a reply, and returns its Error as one.
func (c *Conn) Receive() (Reply, error) {
	var reply Reply
	line, err := c.readLine()
	if err != nil {
		return reply, err
	}
	if err := json.Unmarshal(line, &reply); err != nil {
		return reply, fmt.Errorf("cannot read the gate's reply: %w", err)
	}
	if reply.Error != "" {
		return reply, errors.New(reply.Error)
	}
	return reply, nil
}

// Do sends a request and returns its final reply. It calls onWait, if set, when a card appears.
func (c *Conn) Do(request *Request, onWait func()) (Reply, error) {
	if err := c.Send(request); err != nil {
		return Reply{}, err
	}
	for {
		reply, err := c.Receive()
		if err != nil || !reply.Waiting {
			return reply, err
		}
		if onWait != nil {
			onWait()
		}
	}
}

// statusTimeout is far more than a gate that works needs.
const statusTimeout = 10 * time.Second

// StatusOf asks the gate of a data folder how it is. It never starts one.
func StatusOf(folder string) (status Status, err error) {
	conn, err := Dial(folder)
	if err != nil {
		return status, err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(statusTimeout)); err != nil {
		return status, err
	}
	reply, err := conn.Do(&Request{Op: OpStatus}, nil)
	if err == nil {
		err = json.Unmarshal(reply.Report, &status)
	}
	return status, err
}
