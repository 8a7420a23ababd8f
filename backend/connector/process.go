package connector

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

// exitGrace is how long a server has to exit, first by itself and then when told to.
const exitGrace = time.Second

// inherited names the variables, or with * their prefixes, that a server gets
// from the gate. Any other might hold a secret that is not the server's own.
var inherited = strings.Fields(`HOME USER LOGNAME SHELL TERM LANG LANGUAGE LC_* TZ TMPDIR DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_*
	HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE DOCKER_HOST
	APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE HOMEPATH PATHEXT PROGRAMDATA PROGRAMFILES* SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE`)

// process is a local server, spoken to on its standard streams.
type process struct {
	*rpc.Stream
	cmd           *exec.Cmd
	stdin, stdout *os.File
	output        outputTail
	// exited is closed once exitErr is set.
	exited  chan struct{}
	exitErr error
	closing sync.Once
}

func startProcess(launch *client.Launch) (transport, error) {
	program, path, err := locate(launch)
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(program, launch.Command[1:]...), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stderr, p.cmd.WaitDelay = launch.Folder, environment(launch, path), &p.output, exitGrace/4
	p.output.secrets = launch.Env

	// Pipes of our own, because Wait closes the command's before its last output is read.
	theirIn, ourIn, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	ourOut, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, ourIn.Close())
	}
	defer theirOut.Close()
	p.cmd.Stdin, p.cmd.Stdout, p.stdin, p.stdout = theirIn, theirOut, ourIn, ourOut
	if err := startTied(p.cmd); err != nil {
		return nil, errors.Join(fmt.Errorf("the server could not be started: %w", err), ourIn.Close(), ourOut.Close())
	}
	p.Stream = rpc.NewStream(ourOut, ourIn, nil)
	go func() {
		p.exitErr = p.cmd.Wait()
		// Its children would otherwise linger, and hold the pipe open.
		killTree(p.cmd.Process)
		close(p.exited)
	}()
	return p, nil
}

// locate finds a server's program, and the PATH to give it.
func locate(launch *client.Launch) (program, path string, err error) {
	name := launch.Command[0]
	folders := filepath.SplitList(cmp.Or(launch.Env["PATH"], os.Getenv("PATH")))
	if launch.Found != "" {
		folders = slices.Insert(folders, 0, launch.Found)
	}
	if filepath.Base(name) != name {
		// A script's interpreter is often beside it.
		program, folders = name, append(folders, filepath.Dir(name))
	} else if program = findIn(folders, name); program == "" {
		folders = append(filepath.SplitList(loginPath()), folders...)
		program = findIn(folders, name)
	}
	if program == "" {
		return "", "", fmt.Errorf("the command %s was not found; install it, or give its full path", present.Brief(name, 200))
	}
	return program, joinAbsolute(folders), nil
}

func findIn(folders []string, name string) string {
	for _, folder := range folders {
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return program
		}
	}
	return ""
}

func environment(launch *client.Launch, path string) []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(setting), "=")
		return !slices.ContainsFunc(inherited, func(pattern string) bool {
			prefix, isPrefix := strings.CutSuffix(pattern, "*")
			return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
		})
	})
	for name, value := range launch.Env {
		env = append(env, name+"="+value)
	}
	return append(env, "PATH="+path)
}

// Close ends the server: by closing its input, then by asking, then by force.
func (p *process) Close() error {
	p.closing.Do(func() {
		_ = p.stdin.Close() // the signals below do not depend on it
		for _, next := range []func(*os.Process){interruptTree, killTree} {
			select {
			case <-p.exited:
			case <-time.After(exitGrace):
				next(p.cmd.Process)
			}
		}
		<-p.exited
		_ = p.stdout.Close()
	})
	return nil
}

func (p *process) greeted(string) {}

func (p *process) Output() string { return p.output.String() }

func (p *process) Ending() error {
	<-p.exited
	cause := errors.New("the server exited")
	if p.exitErr != nil && !errors.Is(p.exitErr, exec.ErrWaitDelay) {
		cause = fmt.Errorf("the server exited (%w)", p.exitErr)
	}
	if last := lastLines(p.Output(), 3); last != "" {
		cause = fmt.Errorf("%w: %s", cause, present.Brief(last, 400))
	}
	return cause
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], " ")
}
