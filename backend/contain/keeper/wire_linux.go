package keeper

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"byleave/backend/contain/fence"
)

// Kind says which fields of a Message are in use, and which files go with it.
type Kind uint8

// From the gate: Configure has Layout. Start has Launch, and the command's files. Signal has Number.
// Verdict has Serial, and an errno in Number. Visit has Address, and a connection from outside.
const (
	Configure Kind = iota + 1
	Start
	Signal
	Verdict
	Visit
)

// From the keeper: Ready has nothing. Exited has a wait status in Number, or Why it did not start. Gone follows when
// its last process has. Stopped has Verb, Target and Why. Connect has Serial, a host in Target, a port in Number, and a
// listener at which the connection will arrive. Opened and Closed have the Address of a server.
const (
	Ready Kind = iota + 16
	Exited
	Gone
	Stopped
	Connect
	Opened
	Closed
)

// Message is what the gate and the keeper tell each other.
type Message struct {
	Kind              Kind
	Command, Serial   uint64
	Number            int
	Verb, Target, Why string
	Address           netip.AddrPort
	Layout            *fence.Layout
	Launch            *Launch
}

// Launch is a command to start.
type Launch struct {
	Argv  []string
	Env   fence.Env
	Dir   string
	Umask int
	Terms fence.Terms
}

const mostFiles = 8

// Wire carries messages with their files. One goroutine may receive, and any may send.
type Wire struct {
	*net.UnixConn
	sending sync.Mutex
	out, in bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// NewWire takes over one end of a socket pair.
func NewWire(file *os.File) (*Wire, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	w := &Wire{UnixConn: conn.(*net.UnixConn)}
	w.encoder, w.decoder = gob.NewEncoder(&w.out), gob.NewDecoder(&w.in)
	return w, nil
}

// Send leaves the files open.
func (w *Wire) Send(m *Message, files ...syscall.Conn) error {
	var descriptors []int
	for _, file := range files {
		raw, err := file.SyscallConn()
		if err == nil {
			err = raw.Control(func(fd uintptr) { descriptors = append(descriptors, int(fd)) })
		}
		if err != nil {
			return err
		}
	}
	defer runtime.KeepAlive(files)
	w.sending.Lock()
	defer w.sending.Unlock()
	if err := w.encoder.Encode(m); err != nil {
		return err
	}
	_, _, err := w.WriteMsgUnix(binary.BigEndian.AppendUint32(nil, uint32(w.out.Len())), unix.UnixRights(descriptors...), nil)
	if err == nil {
		_, err = w.out.WriteTo(w.UnixConn)
	}
	if err != nil {
		_ = w.Close() // the stream is out of step
	}
	return err
}

// Receive returns the next message.
func (w *Wire) Receive() (m *Message, files []*os.File, err error) {
	header, control := make([]byte, 4), make([]byte, unix.CmsgSpace(4*mostFiles))
	n, length, _, _, err := w.ReadMsgUnix(header, control)
	if err != nil || n != len(header) {
		return nil, nil, errors.Join(io.ErrUnexpectedEOF, err)
	}
	if parts, err := unix.ParseSocketControlMessage(control[:length]); err == nil && len(parts) == 1 {
		descriptors, _ := unix.ParseUnixRights(&parts[0]) // the receiver counts them
		for _, fd := range descriptors {
			files = append(files, os.NewFile(uintptr(fd), "a passed file"))
		}
	}
	if _, err = io.CopyN(&w.in, w.UnixConn, int64(binary.BigEndian.Uint32(header))); err == nil {
		err = w.decoder.Decode(&m)
	}
	return m, files, err
}
