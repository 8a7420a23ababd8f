//go:build !linux && !darwin

package contain

import (
	"errors"
	"os"

	"byleave/backend/contain/fence"
)

var errAbsent = errors.New("there is no sandbox for this operating system")

type system struct{}

func (s *Sandbox) open() error { return errAbsent }
func (s *Sandbox) wait()       {}

func (s *Sandbox) start(*Process, *Command, fence.Terms, []*os.File) error { return errAbsent }
