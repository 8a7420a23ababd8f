//go:build unix

package main

import (
	"os"
	"syscall"
)

// become replaces this process, so signals and the exit status are the program's own.
func become(program string, argv []string) error { return syscall.Exec(program, argv, os.Environ()) }
