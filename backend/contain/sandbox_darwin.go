package contain

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"byleave/backend/contain/fence"
	"byleave/backend/contain/network"
)

// system is sandbox-exec, started for each command. It has not been run on a Mac.
type system struct {
	// folder holds the trusted authorities.
	folder string
}

const sandboxExec = "/usr/bin/sandbox-exec"

func (s *Sandbox) open() error {
	if _, err := os.Stat(sandboxExec); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "byleave-")
	if err != nil {
		return err
	}
	s.system = &system{folder}
	context.AfterFunc(s.ctx, func() { _ = os.RemoveAll(folder) })
	return errors.Join(os.WriteFile(filepath.Join(folder, "trusted.crt"), s.authority.Bundle, 0o600), os.WriteFile(filepath.Join(folder, "node.crt"), s.authority.NodeBundle, 0o600))
}

func (s *Sandbox) wait() {}

func (s *Sandbox) start(p *Process, c *Command, terms fence.Terms, files []*os.File) error {
	proxy, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { _ = proxy.Close() })
	go func() {
		for conn, err := proxy.Accept(); err == nil; conn, err = proxy.Accept() {
			p.network.ServeProxy(conn)
		}
	}()
	rules := profile(s.layout, terms, proxy.Addr().(*net.TCPAddr).Port)
	cmd := exec.Command(sandboxExec, append([]string{"-p", rules, "/bin/sh", "-c", fmt.Sprintf(`umask %04o; exec "$@"`, c.Umask), "sh"}, c.Argv...)...)
	env := network.Trusting(c.Env, filepath.Join(s.folder, "trusted.crt"), filepath.Join(s.folder, "node.crt"))
	cmd.Env = throughProxy(env, proxy.Addr(), true).With("NODE_USE_ENV_PROXY", "1").With("NO_PROXY", "").With("no_proxy", "")
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.Dir, files[0], files[1], files[2], files[3:]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return errors.Join(err, proxy.Close())
	}
	p.signal = func(signal syscall.Signal) { _ = syscall.Kill(-cmd.Process.Pid, signal) }
	stop := context.AfterFunc(s.ctx, func() { p.signal(syscall.SIGKILL) })
	go func() {
		_ = cmd.Wait() // the status says more
		p.exited(cmd.ProcessState.Sys().(syscall.WaitStatus))
		if syscall.Kill(-cmd.Process.Pid, 0) != nil {
			stop()
			p.gone()
			_ = proxy.Close()
		}
	}()
	return nil
}
