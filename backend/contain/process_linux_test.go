package contain_test

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"byleave/backend/contain"
)

func TestAllOfThisAsAnOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	folder, err := os.MkdirTemp("", "c")
	check(t, err)
	defer os.RemoveAll(folder)
	program, err := os.ReadFile("/proc/self/exe")
	check(t, errors.Join(err, os.Chmod(folder, 0o755), os.WriteFile(folder+"/test", program, 0o755)))
	again := exec.Command(folder + "/test")
	again.Dir, again.Env = folder, []string{"PATH=/usr/bin:/bin"}
	again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if said, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, said)
	}
}

func TestSelfTest(t *testing.T) {
	check(t, contain.SelfTest())
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	if err := contain.SelfTest(); err == nil || !strings.Contains(err.Error(), "not installed") {
		t.Errorf("without bubblewrap: %v", err)
	}
	check(t, os.WriteFile(folder+"/bwrap", []byte("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"), 0o755))
	if err := contain.SelfTest(); err == nil || !strings.Contains(err.Error(), "uid map") {
		t.Errorf("with bubblewrap refused: %v", err)
	}
}

func TestInputStatusFolderAndVariables(t *testing.T) {
	w := newWorld(t, "sub/input")
	w.command.Env = append(w.command.Env, "GITHUB_TOKEN=x", "DB_PASSWORD=x", "SSH_AUTH_SOCK=x", "DISPLAY=x", "PLAIN=kept\xff")
	w.prints(`echo "$GITHUB_TOKEN$DB_PASSWORD$SSH_AUTH_SOCK$DISPLAY$PLAIN" $# $(umask); ls /proc/self/fd`, "kept\xff 0 0022\n0\n1\n2\n3\n")
	input, err := os.Open(w.path("sub/input"))
	check(t, err)
	defer input.Close()
	c := w.script("cat; cd sub; (exit 7) # a comment")
	c.Stdio[0] = input
	if said, result := w.run(c); said != "original" || result.Status != 7 || result.Folder != w.path("sub") {
		t.Errorf("%q, %+v", said, result)
	}
	c.Argv, c.Script = []string{"no-such-program"}, ""
	process, _ := w.start(c)
	if _, err := process.Wait(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing program: %v", err)
	}
}

func firstLine(t *testing.T, r io.Reader) string {
	t.Helper()
	line, err := bufio.NewReader(r).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line)
}

func TestSignalsReachTheCommand(t *testing.T) {
	w := newWorld(t)
	process, output := w.start(w.script("echo up; sleep 600"))
	firstLine(t, output)
	process.Signal(syscall.SIGTERM)
	if result, err := process.Wait(); err != nil || result.Signal != syscall.SIGTERM {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestProcessesAreTheSessionsOwn(t *testing.T) {
	w, other := newWorld(t), newWorld(t)
	process, output := w.start(w.script("setsid sleep 600 & echo $!"))
	job := firstLine(t, output)
	_, err := process.Wait()
	check(t, err)
	w.can("signal " + job)
	w.prints("kill -TERM 1; kill -KILL 1; cat /proc/"+job+"/comm", "sleep\n")
	other.prints("cat /proc/[0-9]*/comm 2>/dev/null | grep -c sleep", "0\n")
	if os.Getpid() > 1000 { // the sandbox has numbers of its own below that
		w.cannot("", "signal "+strconv.Itoa(os.Getpid()))
	}
	running, _ := w.start(w.script("sleep 600"))
	w.sandbox().Close()
	if _, err := io.ReadAll(output); err != nil {
		t.Errorf("the job outlived its session: %v", err)
	}
	if _, err := running.Wait(); !errors.Is(err, contain.ErrEnded) {
		t.Errorf("a running command heard %v", err)
	}
}

func TestEverythingEndsWithTheGate(t *testing.T) {
	w := newWorld(t)
	argv := w.probe("gate " + w.project + " " + w.home).Argv
	gate := exec.Command(argv[0], argv[1:]...)
	output, err := gate.StdoutPipe()
	check(t, errors.Join(err, gate.Start(), output.(*os.File).SetDeadline(time.Now().Add(time.Minute))))
	firstLine(t, output)
	check(t, gate.Process.Kill())
	if _, err := io.ReadAll(output); err != nil {
		t.Errorf("a process outlived the gate: %v", err)
	}
	_ = gate.Wait()
}

func TestTheTerminalsInputIsSafe(t *testing.T) {
	w := newWorld(t)
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	check(t, err)
	defer keyboard.Close()
	check(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	check(t, err)
	w.command.Stdio[0], err = os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	defer w.command.Stdio[0].Close()
	w.cannot("", "type")
	_, err = keyboard.WriteString("typed\n")
	check(t, err)
	w.prints("test -t 0 && head -1 /dev/tty", "typed\n")
	// The output ends only once the reader that was left behind has. The hang-up reaches it as an end or as an error.
	w.prints("setsid cat <&0 2>/dev/null &", "")
}
