package contain_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"byleave/backend/contain"
	"byleave/backend/contain/network"
)

// The test's own program is the probe: it does one thing, and exits with 1 if that fails.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "probe" {
		if err := probes[os.Args[2]](os.Args[3:]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func show(content []byte, err error) error {
	fmt.Print(string(content))
	return err
}

func answer(listener net.Listener, text string) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		_, _ = io.WriteString(conn, text)
		_ = conn.Close()
	}
}

var probes = map[string]func(a []string) error{
	"read": func(a []string) error { return show(os.ReadFile(a[0])) },
	"list": func(a []string) error { _, err := os.ReadDir(a[0]); return err },
	"write": func(a []string) error {
		return errors.Join(os.MkdirAll(filepath.Dir(a[0]), 0o755), os.WriteFile(a[0], []byte("changed"), 0o644))
	},
	"truncate": func(a []string) error { return os.Truncate(a[0], 0) },
	"remove":   func(a []string) error { return os.Remove(a[0]) },
	"chmod":    func(a []string) error { return os.Chmod(a[0], 0) },
	"rename":   func(a []string) error { return syscall.Rename(a[0], a[1]) },
	"swap": func(a []string) error {
		return unix.Renameat2(unix.AT_FDCWD, a[0], unix.AT_FDCWD, a[1], unix.RENAME_EXCHANGE)
	},
	"link":    func(a []string) error { return os.Link(a[0], a[1]) },
	"symlink": func(a []string) error { return os.Symlink(a[0], a[1]) },
	"reopen": func(a []string) error {
		fd, err := unix.Open(a[0], unix.O_PATH, 0)
		if err != nil {
			return err
		}
		name := "/proc/self/fd/" + strconv.Itoa(fd)
		if a[1] == "write" {
			return os.WriteFile(name, []byte("changed"), 0)
		}
		return show(os.ReadFile(name))
	},
	// flicker opens a name that another thread keeps changing between its two arguments.
	"flicker": func(a []string) error {
		name := make([]byte, 256)
		go func() {
			for i := 0; ; i++ {
				copy(name, a[i%2]+"\x00")
			}
		}()
		here := unix.AT_FDCWD
		for range 2000 {
			if fd, _, errno := unix.Syscall6(unix.SYS_OPENAT, uintptr(here), uintptr(unsafe.Pointer(&name[0])), unix.O_CREAT|unix.O_WRONLY, 0o600, 0, 0); errno == 0 {
				_ = unix.Close(int(fd))
			}
		}
		return nil
	},
	"dial": func(a []string) error {
		conn, err := net.Dial(a[0], a[1])
		if err != nil {
			return err
		}
		if a[0] == "unixgram" {
			_, err = conn.Write([]byte("hello"))
			return err
		}
		return show(io.ReadAll(conn))
	},
	"serve": func(a []string) error {
		listener, err := net.Listen(a[0], a[1])
		if err == nil {
			fmt.Println(listener.Addr())
			answer(listener, "inside")
		}
		return err
	},
	"http": func(a []string) error {
		request, _ := http.NewRequest(a[0], a[1], nil)
		response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{}}}).Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			err = errors.New(response.Status)
		}
		return errors.Join(show(io.ReadAll(response.Body)), err)
	},
	"signal": func(a []string) error { pid, _ := strconv.Atoi(a[0]); return syscall.Kill(pid, 0) },
	"type":   func([]string) error { return unix.IoctlSetPointerInt(0, unix.TIOCSTI, 'x') },
	"nest": func([]string) error {
		cmd := exec.Command("/bin/true")
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
		return cmd.Run()
	},
	// gate opens a sandbox with a command that holds the standard output, and waits to be killed.
	"gate": func(a []string) error {
		sandbox, err := contain.Open(contain.Spec{Folder: a[0], Home: a[1], DataDir: a[1] + "/.byleave"})
		if err == nil {
			_, err = sandbox.Start(contain.Command{Argv: []string{"sh", "-c", "setsid sleep 600 & echo up; wait"}, Dir: a[0], Stdio: [3]*os.File{os.Stdin, os.Stdout, os.Stderr}})
		}
		if err == nil {
			time.Sleep(time.Minute)
		}
		return err
	},
}

// world is a scratch home with a project, a temporary folder beside it, and a sandbox over them.
type world struct {
	*testing.T
	home, project, temp string
	// command is what each command starts from.
	command contain.Command
	sandbox func() *contain.Sandbox

	mu    sync.Mutex
	asked []network.Destination
}

func newWorld(t *testing.T, files ...string) *world {
	t.Helper()
	root, err := os.MkdirTemp("", "c")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	w := &world{T: t, home: root + "/home", project: root + "/home/app", temp: root + "/tmp"}
	check(t, errors.Join(os.MkdirAll(w.project+"/.git", 0o755), os.Mkdir(w.temp, 0o755)))
	for _, name := range files {
		w.put(name, "original")
	}
	w.command = contain.Command{Dir: w.project, Umask: 0o022, Env: []string{"PATH=/usr/bin:/bin", "HOME=" + w.home}}
	w.sandbox = sync.OnceValue(func() *contain.Sandbox {
		sandbox, err := contain.Open(contain.Spec{Folder: w.command.Dir, Home: w.home, DataDir: w.home + "/data", Env: w.command.Env})
		check(t, err)
		t.Cleanup(sandbox.Close)
		return sandbox
	})
	return w
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// path reads ~/ as the home folder, T/ as the temporary one, and any other relative name from the project.
func (w *world) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return w.home + "/" + rest
	} else if rest, ok := strings.CutPrefix(name, "T/"); ok {
		return w.temp + "/" + rest
	} else if filepath.IsAbs(name) {
		return name
	}
	return w.project + "/" + name
}

func (w *world) put(name, content string) {
	check(w, errors.Join(os.MkdirAll(filepath.Dir(w.path(name)), 0o755), os.WriteFile(w.path(name), []byte(content), 0o644)))
}

func (w *world) content(name string) string {
	content, err := os.ReadFile(w.path(name))
	if err != nil {
		return "absent"
	}
	return string(content)
}

func (w *world) start(c contain.Command) (*contain.Process, *os.File) {
	w.Helper()
	output, input, err := os.Pipe()
	check(w, err)
	defer input.Close()
	w.Cleanup(func() { _ = output.Close() })
	check(w, output.SetDeadline(time.Now().Add(time.Minute)))
	nothing, err := os.Open(os.DevNull)
	check(w, err)
	defer nothing.Close()
	if c.Stdio[1], c.Stdio[2] = input, input; c.Stdio[0] == nil {
		c.Stdio[0] = nothing
	}
	input.Fd() // makes it blocking, as a shell's is
	process, err := w.sandbox().Start(c)
	check(w, err)
	return process, output
}

func (w *world) run(c contain.Command) (string, contain.Result) {
	w.Helper()
	process, output := w.start(c)
	said, err := io.ReadAll(output)
	check(w, err)
	result, err := process.Wait()
	check(w, err)
	return string(said), result
}

func (w *world) script(text string) contain.Command {
	c := w.command
	c.Argv, c.Script = []string{"bash"}, text
	return c
}

func (w *world) prints(text, want string) {
	w.Helper()
	if said, result := w.run(w.script(text)); said != want {
		w.Errorf("%s\nprinted %q, want %q; %+v", text, said, want, result)
	}
}

func (w *world) probe(line string) contain.Command {
	self, _ := os.Executable()
	c := w.command
	c.Argv = []string{self, "probe"}
	for word := range strings.FieldsSeq(line) {
		if strings.HasPrefix(word, "~/") || strings.HasPrefix(word, "T/") {
			word = w.path(word)
		}
		c.Argv = append(c.Argv, word)
	}
	return c
}

func (w *world) can(lines ...string) {
	w.Helper()
	for _, line := range lines {
		if said, result := w.run(w.probe(line)); result.Status != 0 || len(result.Stops) > 0 {
			w.Errorf("%s failed: %s %+v", line, said, result)
		}
	}
}

// cannot also checks the reason that is recorded, unless why is empty.
func (w *world) cannot(why string, lines ...string) {
	w.Helper()
	for _, line := range lines {
		if said, result := w.run(w.probe(line)); result.Status != 1 || strings.Contains(said, "original") || !strings.Contains(result.Note, why) {
			w.Errorf("%s was not stopped as %q: %s %+v", line, why, said, result)
		}
	}
}

func (w *world) unchanged(names ...string) {
	w.Helper()
	for _, name := range names {
		if got := w.content(name); got != "original" {
			w.Errorf("%s is now %s", name, got)
		}
	}
}
