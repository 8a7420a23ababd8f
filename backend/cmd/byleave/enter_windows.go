package main

import (
	"errors"

	"byleave/backend/client"
)

func umask() int                  { return 0 }
func inSandbox() bool             { return false }
func handOver(*client.Conn) error { return errors.ErrUnsupported }
func dieOf(int) error             { return errors.ErrUnsupported }
