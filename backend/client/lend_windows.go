package client

import (
	"errors"
	"net"
	"os"
)

// CanLendStreams is false: a named pipe cannot carry handles.
func CanLendStreams() bool { return false }

// LendStreams fails.
func (c *Conn) LendStreams() error { return errors.ErrUnsupported }

// BorrowStreams fails.
func BorrowStreams(net.Conn) (input, output *os.File, err error) {
	return nil, nil, errors.ErrUnsupported
}

// TakeFiles fails: a pipe carries no files.
func TakeFiles(net.Conn, int, bool) ([]*os.File, error) { return nil, errors.ErrUnsupported }
