//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"byleave/backend/client"
)

func umask() int {
	mask := syscall.Umask(0)
	syscall.Umask(mask)
	return mask
}

// inSandbox reports whether this program is itself contained. A variable would not do, as anyone can set one.
func inSandbox() bool {
	_, err := os.Stat("/dev/byleave")
	return err == nil
}

// handOver gives the command this program's streams, and from then on its signals.
func handOver(conn *client.Conn) error {
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH, syscall.SIGTSTP, syscall.SIGCONT} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	err := conn.PassFiles(syscall.Stdin, syscall.Stdout, syscall.Stderr)
	go func() {
		for s := range signals {
			if s != syscall.SIGTSTP {
				_, _ = conn.Write([]byte{byte(s.(syscall.Signal))}) // the reader notices a gate that has gone
				continue
			}
			// With no shell over it, the command's group would ignore the terminal's own signal.
			_, _ = conn.Write([]byte{byte(syscall.SIGSTOP)})
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		}
	}()
	return err
}

// dieOf ends this program as the command ended. For a signal that would make Go print its stacks, it gives the shell's status.
func dieOf(number int) error {
	if s := syscall.Signal(number); s == syscall.SIGHUP || s == syscall.SIGINT || s == syscall.SIGTERM || s == syscall.SIGKILL {
		signal.Reset()
		_ = syscall.Kill(os.Getpid(), s)
		time.Sleep(time.Second)
	}
	return exitError{status: 128 + number}
}
