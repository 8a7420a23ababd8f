package contain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"byleave/backend/contain/fence"
	"byleave/backend/contain/keeper"
	"byleave/backend/contain/network"
)

const (
	bundlePath     = "/dev/byleave/trusted.crt"
	nodeBundlePath = "/dev/byleave/node.crt"
	// setUpTimeout allows for a busy machine.
	setUpTimeout = 30 * time.Second
)

// system is bubblewrap, with the keeper inside.
type system struct {
	wire      *keeper.Wire
	exited    chan struct{}
	serial    atomic.Uint64
	processes sync.Map
	// forwards belong to the goroutine that listens to the keeper.
	forwards map[uint16]*forward
}

// mounts are the outer wall. The keeper draws the finer lines inside it.
func mounts(l *fence.Layout) []string {
	args := []string{"--ro-bind", "/", "/"}
	for i, area := range l.Areas {
		around := (&fence.Layout{Areas: l.Areas[:i]}).At(area.Path).Zone
		switch _, err := os.Stat(area.Path); {
		case err != nil:
		case area.Zone == fence.Own:
			args = append(args, "--tmpfs", area.Path, "--remount-ro", area.Path)
		case area.Zone == fence.Outside:
			args = append(args, "--ro-bind", area.Path, area.Path)
		case area.Zone == fence.Project || around == fence.Outside:
			args = append(args, "--bind", area.Path, area.Path)
		}
	}
	return append(args, "--dev", "/dev", "--proc", "/proc")
}

func (s *Sandbox) open() error {
	bubblewrap, err := exec.LookPath("bwrap")
	if err != nil {
		return errors.New("bubblewrap is not installed (no bwrap on PATH); install the package bubblewrap")
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	inner := os.NewFile(uintptr(pair[1]), "the keeper's end")
	defer inner.Close()
	s.system = &system{exited: make(chan struct{}), forwards: map[uint16]*forward{}}
	if s.wire, err = keeper.NewWire(os.NewFile(uintptr(pair[0]), "the keeper")); err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { _ = s.wire.Close() })
	// The open program is still this one after an upgrade has replaced its file.
	self, selfErr := os.Open("/proc/self/exe")
	bundle, bundleErr := scratchFile(s.authority.Bundle)
	nodeBundle, nodeErr := scratchFile(s.authority.NodeBundle)
	for _, file := range []*os.File{self, bundle, nodeBundle} {
		defer file.Close()
	}
	if err := errors.Join(selfErr, bundleErr, nodeErr); err != nil {
		return err
	}
	cmd := exec.Command(bubblewrap, slices.Concat(
		strings.Fields("--unshare-user --unshare-pid --unshare-net --unshare-ipc --cap-drop ALL --new-session --die-with-parent --as-pid-1 --chdir /"),
		mounts(s.layout), []string{"--file", "5", bundlePath, "--file", "6", nodeBundlePath, "--", "/proc/self/fd/4", keeper.Argument})...)
	var complaint bytes.Buffer
	cmd.ExtraFiles, cmd.Env, cmd.Stderr = []*os.File{inner, self, bundle, nodeBundle}, fence.Env(os.Environ()).Scrubbed(), &complaint
	// A key pressed in the gate's terminal is not for the sandbox.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	started := make(chan error)
	go func() {
		// Bubblewrap dies with the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(s.exited)
		err := cmd.Start()
		if started <- err; err == nil {
			_ = cmd.Wait() // the wire says that it has ended
		}
	}()
	if err := <-started; err != nil {
		return fmt.Errorf("bubblewrap did not start: %w", err)
	}
	_ = inner.Close()
	if err := s.greet(); err != nil {
		_ = cmd.Process.Kill() // it has probably ended
		<-s.exited
		return refusal(cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	go s.listen()
	return nil
}

func (s *Sandbox) greet() error {
	err := errors.Join(s.wire.SetDeadline(time.Now().Add(setUpTimeout)), s.wire.Send(&keeper.Message{Kind: keeper.Configure, Layout: s.layout}))
	if err == nil {
		_, _, err = s.wire.Receive()
	}
	return errors.Join(err, s.wire.SetDeadline(time.Time{}))
}

func refusal(complaint string) error {
	if restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"); bytes.HasPrefix(restricted, []byte("1")) {
		complaint += "; AppArmor allows user namespaces only to programs with a profile, which Byleave's package installs"
	}
	return fmt.Errorf("bubblewrap could not set up the sandbox: %s", complaint)
}

func (s *Sandbox) wait() { <-s.exited }

func (s *Sandbox) start(p *Process, c *Command, terms fence.Terms, files []*os.File) error {
	id := s.serial.Add(1)
	p.signal = func(signal syscall.Signal) {
		_ = s.wire.Send(&keeper.Message{Kind: keeper.Signal, Command: id, Number: int(signal)}) // Wait hears if the sandbox has gone
	}
	env := throughProxy(network.Trusting(c.Env, bundlePath, nodeBundlePath), keeper.Proxy, false)
	var passed []syscall.Conn
	for _, file := range files {
		passed = append(passed, file)
	}
	s.processes.Store(id, p)
	err := s.wire.Send(&keeper.Message{Kind: keeper.Start, Command: id, Launch: &keeper.Launch{Argv: c.Argv, Env: env, Dir: c.Dir, Umask: c.Umask, Terms: terms}}, passed...)
	if err != nil {
		s.processes.Delete(id)
		return fmt.Errorf("%w (%w)", ErrEnded, err)
	}
	return nil
}

// notStarted is why a program did not run, with the system's error to tell "not found" by.
type notStarted struct {
	why   string
	errno syscall.Errno
}

func (e notStarted) Error() string { return e.why }
func (e notStarted) Unwrap() error { return e.errno }

func (s *Sandbox) listen() {
	// Both Exited and Gone are due for each command, in either order.
	halfDone := map[uint64]bool{}
	for {
		m, files, err := s.wire.Receive()
		if err != nil {
			break
		}
		found, _ := s.processes.Load(m.Command)
		switch p, _ := found.(*Process); {
		case m.Kind == keeper.Opened:
			s.forward(m.Address)
		case m.Kind == keeper.Closed:
			s.forwards[m.Address.Port()].close()
			delete(s.forwards, m.Address.Port())
		case p == nil:
		case m.Kind == keeper.Connect && len(files) == 1:
			if listener, err := net.FileListener(files[0]); err == nil {
				go s.connect(p, m, listener.(*net.TCPListener))
			}
		case m.Kind == keeper.Stopped:
			p.stop(Stop{Verb: m.Verb, Target: m.Target, Why: m.Why})
		case m.Kind == keeper.Gone:
			p.gone()
		case m.Why != "":
			p.finish(0, 0, notStarted{m.Why, syscall.Errno(m.Number)})
		default:
			p.exited(syscall.WaitStatus(m.Number))
		}
		if m.Kind == keeper.Exited || m.Kind == keeper.Gone {
			if halfDone[m.Command] = !halfDone[m.Command]; !halfDone[m.Command] {
				delete(halfDone, m.Command)
				s.processes.Delete(m.Command)
			}
		}
		for _, file := range files {
			_ = file.Close()
		}
	}
	s.end(ErrEnded)
	_ = s.wire.Close()
	for _, f := range s.forwards {
		f.close()
	}
	for _, p := range s.processes.Range {
		p.(*Process).finish(0, 0, ErrEnded)
	}
}

// connect decides about a connection, which will arrive at listener unless it is refused in time.
func (s *Sandbox) connect(p *Process, m *keeper.Message, listener *net.TCPListener) {
	defer listener.Close()
	serve, verdict := p.network.ServeProxy, &keeper.Message{Kind: keeper.Verdict, Serial: m.Serial}
	if d := network.To(m.Target, m.Number); d.String() != keeper.Proxy.String() {
		var err error
		if serve, err = p.network.Open(d); errors.Is(err, network.ErrStopped) {
			verdict.Number = int(syscall.EACCES)
		} else if err != nil {
			verdict.Number = int(syscall.ECONNREFUSED)
		}
	}
	if s.wire.Send(verdict) != nil || serve == nil || listener.SetDeadline(time.Now().Add(setUpTimeout)) != nil {
		return
	}
	if conn, err := listener.Accept(); err == nil {
		go serve(conn)
	}
}

// forward offers one of the session's servers on the machine's own loopback.
type forward struct {
	server    atomic.Pointer[netip.AddrPort]
	listeners []net.Listener
}

func (f *forward) close() {
	if f != nil {
		for _, listener := range f.listeners {
			_ = listener.Close()
		}
	}
}

func (s *Sandbox) forward(server netip.AddrPort) {
	if f := s.forwards[server.Port()]; f != nil {
		f.server.Store(&server)
		return
	}
	f := new(forward)
	f.server.Store(&server)
	for _, host := range []string{"127.0.0.1", "::1"} {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(int(server.Port()))))
		if errors.Is(err, syscall.EADDRINUSE) {
			// Half a port would take visitors from the person's own server.
			f.close()
			return
		} else if err == nil {
			f.listeners = append(f.listeners, listener)
		}
	}
	s.forwards[server.Port()] = f
	for _, listener := range f.listeners {
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				_ = s.wire.Send(&keeper.Message{Kind: keeper.Visit, Address: *f.server.Load()}, conn.(*net.TCPConn)) // the visitor is turned away
				_ = conn.Close()
			}
		}()
	}
}
