package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"byleave/backend/contain/fence"
)

// Argument makes any program that links this package a keeper. WireDescriptor is where it finds the gate.
const (
	Argument       = "--keep-sandbox"
	WireDescriptor = 3
)

// The gate starts its own program again, so the two are always of one version.
func init() {
	if len(os.Args) == 2 && os.Args[1] == Argument {
		fmt.Fprintln(os.Stderr, keep())
		os.Exit(1)
	}
}

type keeper struct {
	*Wire
	layout *fence.Layout
	// descriptors is the open folder /proc/self/fd.
	descriptors int
	// tree is held for reading while a name is judged and made, and for writing while one moves.
	tree sync.RWMutex
	// made holds the identity of what the session has made.
	made sync.Map

	mu       sync.Mutex
	commands map[uint64]*command
	byPid    map[int]*command

	names    names
	servers  servers
	serial   atomic.Uint64
	verdicts sync.Map
}

// command is a process that the gate started, with all that descends from it.
type command struct {
	*keeper
	id    uint64
	pid   int
	fence *fence.Fence
	// outputs are its standard output and error, which it may open again by name.
	outputs [2]identity
	// terminal is the caller's, for as long as the first process lives.
	terminal atomic.Pointer[os.File]
	told     sync.Map
}

// keep returns when the gate has gone. Its exit ends every process in the sandbox.
func keep() error {
	if os.Getpid() != 1 {
		return errors.New("only the gate starts a sandbox's keeper")
	}
	// Commands run as the same user, and must not be able to trace this process or take its files.
	if err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.CloseRange(WireDescriptor, ^uint(0), unix.CLOSE_RANGE_CLOEXEC)); err != nil {
		return err
	}
	unix.Umask(0)
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGABRT, unix.SIGPIPE)
	wire, err := NewWire(os.NewFile(WireDescriptor, "the gate"))
	if err != nil {
		return err
	}
	k := &keeper{Wire: wire, commands: map[uint64]*command{}, byPid: map[int]*command{}}
	if k.descriptors, err = unix.Open("/proc/self/fd", unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return err
	}
	children := make(chan os.Signal, 1)
	signal.Notify(children, unix.SIGCHLD)
	go k.reap(children)
	for {
		m, files, err := k.Receive()
		if err != nil {
			return err
		}
		k.obey(m, files)
		for _, file := range files {
			_ = file.Close()
		}
	}
}

// tell needs no error: if the gate has gone, so will this process.
func (k *keeper) tell(m *Message) { _ = k.Send(m) }

func (k *keeper) obey(m *Message, files []*os.File) {
	switch m.Kind {
	case Configure:
		k.layout = m.Layout
		k.layout.Areas = append(k.layout.Areas, fence.Area{Path: "/dev/shm", Zone: fence.Temporary})
		k.tell(&Message{Kind: Ready})
	case Start:
		c := &command{keeper: k, id: m.Command, fence: fence.New(k.layout, m.Launch.Terms)}
		if err := c.start(m.Launch, files); err != nil {
			var errno unix.Errno
			errors.As(err, &errno)
			k.tell(&Message{Kind: Exited, Command: c.id, Number: int(errno), Why: err.Error()})
			k.tell(&Message{Kind: Gone, Command: c.id})
		}
	case Signal:
		k.mu.Lock()
		if c := k.commands[m.Command]; c != nil {
			_ = unix.Kill(-c.pid, unix.Signal(m.Number)) // it may just have ended
		}
		k.mu.Unlock()
	case Verdict:
		if waiting, ok := k.verdicts.LoadAndDelete(m.Serial); ok {
			waiting.(chan unix.Errno) <- unix.Errno(m.Number)
		}
	case Visit:
		if len(files) == 1 {
			visit(files[0], m.Address)
		}
	default:
	}
}

func (c *command) start(launch *Launch, files []*os.File) error {
	program := launch.Env.Find(launch.Argv[0], launch.Dir)
	if program == "" {
		return fmt.Errorf("%s: %w", launch.Argv[0], unix.ENOENT)
	}
	descriptors, release, err := c.adopt(files)
	defer release()
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	started := make(chan error)
	listener := -1
	go onSpareThread(func() {
		unix.Umask(launch.Umask)
		var err error
		if listener, err = installFilter(); err != nil {
			started <- fmt.Errorf("the kernel refused the sandbox's filter, which needs Linux 5.19 or later (%v)", err) //nolint:errorlint // not the program's own errno
			return
		}
		// In a session of its own, it cannot type into the caller's terminal or signal its jobs.
		c.pid, err = syscall.ForkExec(program, launch.Argv, &syscall.ProcAttr{Dir: launch.Dir, Env: launch.Env, Files: descriptors, Sys: &syscall.SysProcAttr{Setsid: true}})
		if err != nil {
			err = fmt.Errorf("%s in %s: %w", launch.Argv[0], launch.Dir, err)
			_ = unix.Close(listener)
		}
		started <- err
	}, started)
	if err := <-started; err != nil {
		return err
	}
	c.commands[c.id], c.byPid[c.pid] = c, c
	go c.supervise(listener)
	return nil
}

// onSpareThread runs work with a working folder and a mask of its own, on a thread that ends with the goroutine.
func onSpareThread(work func(), failed chan<- error) {
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		failed <- err
		return
	}
	work()
}

func (k *keeper) reap(children <-chan os.Signal) {
	for range children {
		k.mu.Lock()
		for {
			var status unix.WaitStatus
			pid, err := unix.Wait4(-1, &status, unix.WNOHANG, nil)
			if pid <= 0 || err != nil {
				break
			}
			if c := k.byPid[pid]; c != nil {
				delete(k.byPid, pid)
				delete(k.commands, c.id)
				c.leaveTerminal()
				k.tell(&Message{Kind: Exited, Command: c.id, Number: int(status)})
			}
		}
		k.mu.Unlock()
	}
}

// stop reports a refusal, once, and returns errno.
func (c *command) stop(verb, target, why string, errno unix.Errno) error {
	if _, told := c.told.LoadOrStore(verb+target, true); !told {
		c.tell(&Message{Kind: Stopped, Command: c.id, Verb: verb, Target: target, Why: why})
	}
	return errno
}
