//go:build unix

package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Daemon starts a program in a process group of its own, which ends with the test.
func (m *Machine) Daemon(cmd *exec.Cmd) *Process {
	m.T.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Registered first, so that it runs after the program has had its chance to stop.
	m.T.Cleanup(func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group is usually gone
		}
	})
	return Spawn(m.T, cmd)
}

// Output runs a program to its end, and returns what it printed.
func (m *Machine) Output(program string, args ...string) string {
	m.T.Helper()
	return Spawn(m.T, exec.Command(program, args...)).Exits(0).Stdout()
}

// App prepares byleave-app, which only make build leaves.
func (m *Machine) App(args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(Root, "build", "bin", "byleave-app"), args...)
}

// StartDisplay gives the machine an X server of its own.
func (m *Machine) StartDisplay(args ...string) {
	m.T.Helper()
	screen := m.Daemon(exec.Command("Xvfb", append([]string{"-displayfd", "1", "-nolisten", "tcp", "-noreset"}, args...)...))
	Eventually(m.T, "the X server", func() bool { return strings.HasSuffix(screen.Stdout(), "\n") })
	m.T.Setenv("DISPLAY", ":"+strings.TrimSpace(screen.Stdout()))
}

// StartBus gives the machine a session bus of its own.
func (m *Machine) StartBus() {
	m.T.Helper()
	// Short, since socket addresses are.
	runtime, err := os.MkdirTemp("", "run")
	Must(m.T, err)
	m.T.Cleanup(func() { _ = os.RemoveAll(runtime) })
	m.T.Setenv("XDG_RUNTIME_DIR", runtime)
	m.T.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+runtime+"/bus")
	bus := m.Daemon(exec.Command("dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:path="+runtime+"/bus"))
	Eventually(m.T, "the session bus", func() bool { return bus.Stdout() != "" })
}

// AwaitBusName waits until a service is on the session bus.
func (m *Machine) AwaitBusName(name string) {
	m.T.Helper()
	m.Output("gdbus", "wait", "--session", "--timeout", "50", name)
}

// StartKeyring runs an unlocked GNOME keyring on the machine's session bus.
func (m *Machine) StartKeyring() *Process {
	m.T.Helper()
	keyring := exec.Command("gnome-keyring-daemon", "--foreground", "--replace", "--unlock", "--components=secrets")
	keyring.Stdin = strings.NewReader("keyring passphrase")
	started := m.Daemon(keyring)
	Eventually(m.T, "the keyring", func() bool {
		owner, _ := exec.Command("gdbus", "call", "--session", "--dest", "org.freedesktop.DBus", "--object-path", "/",
			"--method", "org.freedesktop.DBus.GetConnectionUnixProcessID", "org.freedesktop.secrets").Output()
		return strings.Contains(string(owner), fmt.Sprintf(" %d,", started.Process.Pid))
	})
	return started
}
