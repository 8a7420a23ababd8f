package socket

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	psnet "github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

const watchEvery = 200 * time.Millisecond

// agentWatch notices that an agent has gone while its hook lives on. Its zero value watches nothing.
type agentWatch struct {
	// needed are the processes of which none may end.
	needed []*process.Process
	// server, if set, is Codex's background server, when no terminal is known to be the session's.
	server *process.Process
	left   atomic.Bool
}

// start finds the agent behind a hook's process, and calls withdraw if it goes before ctx ends.
func (w *agentWatch) start(ctx context.Context, hook int, terminalFolder string, withdraw func()) {
	p, err := process.NewProcess(int32(hook))
	if hook == 0 || err != nil {
		return
	}
	// The agent is the first ancestor that is not a shell.
	for throughShell := true; throughShell; throughShell = isShell(p) {
		if p, err = p.Parent(); err != nil {
			return
		}
		w.needed = append(w.needed, p)
	}
	// Codex's terminals share a server that outlives them, and that does not say which of them a session is in.
	if argv, _ := p.CmdlineSlice(); terminalFolder != "" && slices.Contains(argv, "app-server") && slices.ContainsFunc(argv, isSocketAddress) {
		terminals := codexTerminals(terminalFolder)
		if w.needed = append(w.needed, terminals...); terminals == nil {
			w.server = p
		}
	}
	go func() {
		for !w.gone() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(watchEvery):
			}
		}
		withdraw()
	}()
}

func (w *agentWatch) gone() bool {
	if slices.ContainsFunc(w.needed, hasEnded) || w.server != nil && hasNoClient(w.server) {
		w.left.Store(true)
	}
	return w.left.Load()
}

func isSocketAddress(argument string) bool { return strings.Contains(argument, "unix://") }

func isShell(p *process.Process) bool {
	name, _ := p.Name()
	return slices.Contains([]string{"sh", "dash", "bash", "zsh", "ksh", "fish", "csh", "tcsh", "nu", "pwsh"}, name)
}

func hasEnded(p *process.Process) bool {
	if running, err := p.IsRunning(); !running && err == nil {
		return true
	}
	status, _ := (&process.Process{Pid: p.Pid}).Status()
	return slices.Contains(status, process.Zombie)
}

// codexTerminals returns the interactive Codex programs that were started in a folder, or told to work in it.
func codexTerminals(folder string) (terminals []*process.Process) {
	wanted, err := os.Stat(folder)
	if err != nil {
		return nil
	}
	all, _ := process.Processes() // with none, the server's clients are watched
	for _, p := range all {
		if name, _ := p.Name(); name != "codex" {
			continue
		}
		argv, _ := p.CmdlineSlice()
		cwd, err := p.Cwd()
		if err != nil || slices.Contains(argv, "app-server") || slices.Contains(argv, "exec") {
			continue
		}
		if i := slices.IndexFunc(argv, func(word string) bool { return word == "-C" || word == "--cd" }); i >= 0 && i+1 < len(argv) {
			if named := argv[i+1]; filepath.IsAbs(named) {
				cwd = named
			} else {
				cwd = filepath.Join(cwd, named)
			}
		}
		if found, err := os.Stat(cwd); err == nil && os.SameFile(found, wanted) {
			terminals = append(terminals, p)
		}
	}
	return terminals
}

// hasNoClient reports whether a server's only named socket is the one that it listens on. Only Linux says.
func hasNoClient(server *process.Process) bool {
	sockets, err := psnet.ConnectionsPidWithoutUids("unix", server.Pid)
	return err == nil && len(slices.DeleteFunc(sockets, func(s psnet.ConnectionStat) bool { return s.Laddr.IP == "" })) == 1
}
