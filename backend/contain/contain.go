// Package contain runs commands in an operating-system sandbox, one for each session.
// It knows nothing of the gate.
//
// [Open] sets a sandbox up, and [Sandbox.Start] runs a command in it. What may be read and changed is
// in package fence, and what may be reached in package network. [SelfTest] shows whether it holds here.
package contain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"byleave/backend/classify/place"
	"byleave/backend/contain/fence"
	"byleave/backend/contain/network"
)

// ErrEnded is returned once a sandbox has gone, with all that ran in it.
var ErrEnded = errors.New("the sandbox has ended")

// Spec describes a session's sandbox.
type Spec struct {
	// Folder is any folder of the project.
	Folder, Home, DataDir string
	// Env says where the user's temporary folders, caches and trusted authorities are.
	Env []string
}

// Command is what to run.
type Command struct {
	Argv []string
	// Script, if set, is run by the shell Argv[0], and its last working folder is reported.
	Script string
	Env    []string
	Dir    string
	Umask  int
	// Stdio is the standard input, output and error. They stay the caller's to close.
	Stdio [3]*os.File

	// Terms need no OnPath, which comes from Env.
	fence.Terms

	// Ask decides about each destination, once for the command and all that it starts. If it is nil, only downloads pass.
	Ask network.Ask
	// Stopped, if set, hears what the sandbox stops, also after the command has left jobs behind. It must not block.
	Stopped func(Stop)
}

// Result is how a command ended.
type Result struct {
	// Status is the exit status, unless Signal ended it.
	Status int
	Signal syscall.Signal
	// Folder is where a script ended, if it ran to its end.
	Folder string
	Stops  []Stop
	// Note tells an agent what was stopped and what it can do. It is empty if nothing was.
	Note string
}

// Sandbox holds a session's commands.
type Sandbox struct {
	*system
	home      string
	layout    *fence.Layout
	authority *network.Authority
	ctx       context.Context
	end       context.CancelCauseFunc
	// live counts the commands of which some process is left.
	live atomic.Int32
}

// Open sets up a sandbox. It lasts until it is closed or this process dies.
func Open(spec Spec) (*Sandbox, error) {
	layout, err := fence.Survey(spec.Folder, spec.Home, spec.DataDir, spec.Env)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{home: spec.Home, layout: layout}
	if s.authority, err = network.NewAuthority(spec.Env, spec.Home); err != nil {
		return nil, err
	}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	if err := s.open(); err != nil {
		s.end(err)
		return nil, err
	}
	return s, nil
}

// Close ends every process in the sandbox.
func (s *Sandbox) Close() {
	s.end(ErrEnded)
	s.wait()
}

// Ended reports whether the sandbox has gone.
func (s *Sandbox) Ended() bool { return s.ctx.Err() != nil }

// Idle reports whether no process is left in the sandbox.
func (s *Sandbox) Idle() bool { return s.live.Load() == 0 }

// Lacks reports whether one of some folders is in a worktree that has been added since the sandbox was set up.
func (s *Sandbox) Lacks(folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return s.layout.Lacks(place.Resolve(folder)) })
}

// Process is a running command.
type Process struct {
	signal  func(syscall.Signal)
	network *network.Client
	// gone is called when the last process that descends from the command has ended.
	gone    context.CancelFunc
	stopped func(Stop)
	folder  *os.File
	env     fence.Env

	mu     sync.Mutex
	done   chan struct{}
	result Result
	heard  int
	err    error
}

// reportFolder runs a script as -c would, and then writes its folder to a descriptor that the script did not have.
const reportFolder = `__byleave=$1; shift; eval "$__byleave" 3>&-; { __byleave=$?; set +eux; } 2>/dev/null; command pwd >&3; exit $__byleave`

// Start runs a command. If it cannot be found or run, Wait says so.
func (s *Sandbox) Start(c Command) (p *Process, err error) {
	if len(c.Argv) == 0 || !filepath.IsAbs(c.Dir) || slices.Contains(c.Stdio[:], nil) {
		return nil, errors.New("a contained command needs a program, an absolute folder, and its input and output")
	} else if s.Ended() {
		return nil, context.Cause(s.ctx)
	}
	p = &Process{stopped: c.Stopped, env: c.Env, done: make(chan struct{})}
	files := c.Stdio[:]
	if c.Script != "" {
		if p.folder, err = scratchFile(nil); err != nil {
			return nil, err
		}
		c.Argv, files = []string{c.Argv[0], "-c", reportFolder, filepath.Base(c.Argv[0]), c.Script}, append(files, p.folder)
	}
	ctx, gone := context.WithCancel(s.ctx)
	s.live.Add(1)
	context.AfterFunc(ctx, func() { s.live.Add(-1) })
	p.gone, p.network = gone, network.NewClient(ctx, s.authority, c.Env, s.home, p.asking(c.Ask))
	terms := c.Terms
	terms.OnPath = slices.Concat(filepath.SplitList(fence.Env(c.Env).Get("PATH")), filepath.SplitList(os.Getenv("PATH")))
	c.Env = fence.Env(c.Env).Scrubbed().With(Marker, "1")
	if err := s.start(p, &c, terms, files); err != nil {
		gone()
		p.finish(0, 0, err)
		return nil, err
	}
	return p, nil
}

// Marker is a variable that is set inside a sandbox.
const Marker = "BYLEAVE_CONTAINED"

func (p *Process) asking(ask network.Ask) network.Ask {
	return func(ctx context.Context, d network.Destination) (err error) {
		if ask != nil {
			err = ask(ctx, d)
		} else if !d.Download {
			err = errors.New("nobody could be asked")
		}
		if err != nil && ctx.Err() == nil {
			p.stop(Stop{Verb: cmp.Or(map[bool]string{true: "sending " + d.Method + " to"}[d.Method != ""], fence.Connecting), Target: d.String(), Why: err.Error(), Asked: true})
		}
		return err
	}
}

// Signal signals the command's process group, as a terminal would, unless the command has ended.
func (p *Process) Signal(signal syscall.Signal) {
	select {
	case <-p.done:
	default:
		p.signal(signal)
	}
}

// Wait returns when the command's own process has ended. Its background jobs go on.
func (p *Process) Wait() (Result, error) {
	<-p.done
	return p.result, p.err
}

func (p *Process) finish(status int, signal syscall.Signal, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.done:
		return
	default:
	}
	p.result.Status, p.result.Signal, p.err = status, signal, err
	p.result.Note = note(p.result.Stops, p.env)
	if p.folder != nil {
		text, _ := io.ReadAll(io.NewSectionReader(p.folder, 0, 4096)) // the folder is then unknown
		if folder := strings.TrimSuffix(string(text), "\n"); filepath.IsAbs(folder) {
			p.result.Folder = folder
		}
		_ = p.folder.Close()
	}
	close(p.done)
}

// scratchFile returns an open file that has no name.
func scratchFile(content []byte) (*os.File, error) {
	file, err := os.CreateTemp("", "byleave-")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteAt(content, 0)
	if err := errors.Join(err, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// throughProxy points the proxy variables at an address: all of them, or only those that are set.
func throughProxy(env fence.Env, address fmt.Stringer, all bool) fence.Env {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"} {
		if all || env.Get(name) != "" {
			env = env.With(name, "http://"+address.String())
		}
	}
	return env
}

func (p *Process) exited(status syscall.WaitStatus) {
	if status.Signaled() {
		p.finish(0, status.Signal(), nil)
	} else {
		p.finish(status.ExitStatus(), 0, nil)
	}
}
