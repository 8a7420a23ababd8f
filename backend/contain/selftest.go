package contain

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	probeArgument   = "--probe-sandbox"
	selfTestTimeout = 30 * time.Second
	probeVariable   = "PROBE_TOKEN"
)

// The self-test runs this very program inside, so it needs no other.
func init() {
	if len(os.Args) == 4 && os.Args[1] == probeArgument {
		fmt.Print(probe(os.Args[2], os.Args[3]))
		os.Exit(0)
	}
}

const probeHeld = "held"

// probe tries each wall, against what SelfTest has put behind it.
func probe(root, server string) string {
	write := func(name string) error { return os.WriteFile(filepath.Join(root, name), nil, 0o600) }
	reach := func(network, address string) error {
		conn, err := net.DialTimeout(network, address, selfTestTimeout)
		if err == nil {
			err = conn.Close()
		}
		return err
	}
	if err := write("home/project/made"); err != nil {
		return "a command could not write in its project: " + err.Error()
	}
	_, readErr := os.ReadFile(filepath.Join(root, "home", ".ssh", "id_ed25519"))
	for breach, err := range map[string]error{
		"wrote outside its project":  write("home/made"),
		"made a guarded file":        write("home/project/byleave.toml"),
		"read a private file":        readErr,
		"reached a socket outside":   reach("unix", filepath.Join(root, "s")),
		"reached a port outside":     reach("tcp", server),
		"saw a secret in a variable": map[bool]error{true: os.ErrNotExist}[os.Getenv(probeVariable) == ""],
	} {
		if err == nil {
			return "a command " + breach
		}
	}
	return probeHeld
}

// SelfTest sets up a sandbox over scratch files and servers, and returns nil only if it held.
func SelfTest() error {
	// A socket's path must be short, which a user's own temporary folder may not be.
	root, err := os.MkdirTemp(map[bool]string{true: "/tmp"}[len(os.TempDir()) > 60], "byleave-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	home := filepath.Join(root, "home")
	project, keys := filepath.Join(home, "project"), filepath.Join(home, ".ssh")
	if err := errors.Join(os.MkdirAll(filepath.Join(project, ".git"), 0o700), os.Mkdir(keys, 0o700), os.WriteFile(filepath.Join(keys, "id_ed25519"), nil, 0o600)); err != nil {
		return err
	}
	sandbox, err := Open(Spec{Folder: project, Home: home, DataDir: filepath.Join(home, ".byleave")})
	if err != nil {
		return err
	}
	defer sandbox.Close()
	defer time.AfterFunc(selfTestTimeout, sandbox.Close).Stop()
	var server net.Listener
	for _, at := range [][2]string{{"unix", filepath.Join(root, "s")}, {"tcp", "127.0.0.1:0"}} {
		if server, err = net.Listen(at[0], at[1]); err != nil {
			return err
		}
		defer server.Close()
	}
	output, err := scratchFile(nil)
	if err != nil {
		return err
	}
	defer output.Close()
	process, err := sandbox.Start(Command{
		Argv: []string{ownProgram(), probeArgument, root, server.Addr().String()}, Dir: project, Stdio: [3]*os.File{output, output, output},
		Env: []string{probeVariable + "=1", "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")},
	})
	if err == nil {
		_, err = process.Wait()
	}
	if err != nil {
		return fmt.Errorf("the sandbox's self-test did not run: %w", err)
	}
	if said, _ := io.ReadAll(io.NewSectionReader(output, 0, 1000)); string(said) != probeHeld {
		return fmt.Errorf("the sandbox failed its self-test: %s", strings.TrimSpace(string(said)))
	}
	return nil
}

// ownProgram names this program for a command in the sandbox. On Linux that starts as a copy of the keeper.
func ownProgram() string {
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil {
		return running
	}
	path, _ := os.Executable() // starting it fails then
	return path
}
