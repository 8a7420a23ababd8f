//go:build unix

package client

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"slices"
	"syscall"
)

// CanLendStreams reports whether the gate could use this program's standard
// input and output as its own. A terminal answers only to its own processes.
func CanLendStreams() bool {
	return !slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0
	})
}

// LendStreams passes standard input and output to the gate, which saves every
// message a trip through this process. It returns when the gate has done with them.
func (c *Conn) LendStreams() error {
	// The gate makes them non-blocking, and a shell may share them with its next command.
	defer syscall.SetNonblock(syscall.Stdin, false)  //nolint:errcheck
	defer syscall.SetNonblock(syscall.Stdout, false) //nolint:errcheck
	if err := c.PassFiles(syscall.Stdin, syscall.Stdout); err != nil {
		return err
	}
	_, err := c.Receive()
	return err
}

// BorrowStreams is the gate's end of LendStreams.
func BorrowStreams(conn net.Conn) (input, output *os.File, err error) {
	files, err := TakeFiles(conn, 2, true)
	if err != nil {
		return nil, nil, err
	}
	return files[0], files[1], nil
}

// PassFiles sends the gate open files.
func (c *Conn) PassFiles(descriptors ...int) error {
	if _, _, err := c.Conn.(*net.UnixConn).WriteMsgUnix([]byte{0}, syscall.UnixRights(descriptors...), nil); err != nil {
		return errors.Join(ErrNoGate, err)
	}
	return nil
}

// TakeFiles is the gate's end of PassFiles. Only a non-blocking file's Close can end a Read.
func TakeFiles(conn net.Conn, count int, nonBlocking bool) ([]*os.File, error) {
	const descriptorSize = 4
	control := make([]byte, syscall.CmsgSpace(count*descriptorSize))
	_, length, _, _, err := conn.(*net.UnixConn).ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	var descriptors []int
	if messages, err := syscall.ParseSocketControlMessage(control[:length]); err == nil && len(messages) == 1 {
		descriptors, _ = syscall.ParseUnixRights(&messages[0]) // counted below
	}
	var files []*os.File
	for _, descriptor := range descriptors {
		if nonBlocking {
			err = errors.Join(err, syscall.SetNonblock(descriptor, true))
		}
		files = append(files, os.NewFile(uintptr(descriptor), "the agent's stream"))
	}
	if err == nil && len(files) == count {
		return files, nil
	}
	for _, file := range files {
		_ = file.Close()
	}
	return nil, errors.Join(errors.New("the agent's input and output did not reach the gate"), err)
}
