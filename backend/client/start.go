package client

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// HowToStart is the advice that goes with ErrNoGate.
const HowToStart = "open the Byleave app, or run `byleave serve` in a terminal"

// startTimeout allows for a first launch on a busy machine.
const startTimeout = 30 * time.Second

// Sibling returns the path of another of Byleave's programs, which are installed side by side.
func Sibling(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", err
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name))
	if err != nil {
		return "", fmt.Errorf("%s is not installed beside %s", name, self)
	}
	return path, nil
}

// HasDisplay reports whether a window could open.
func HasDisplay() bool {
	return runtime.GOOS != "linux" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

// Connect is Dial, but where there is a display it starts the app if no gate is running.
func Connect(folder string) (*Conn, error) {
	conn, err := Dial(folder)
	if err == nil {
		return conn, nil
	}
	if HasDisplay() {
		if conn, err = startApp(folder); err == nil {
			return conn, nil
		}
		return nil, fmt.Errorf("%w, and the app did not start (%w); run byleave-app to see why, or `byleave serve` in a terminal", ErrNoGate, err)
	}
	return nil, fmt.Errorf("%w; %s", ErrNoGate, HowToStart)
}

func startApp(folder string) (*Conn, error) {
	program, err := Sibling("byleave-app")
	if err != nil {
		return nil, err
	}
	app := exec.Command(program)
	// The app outlives this command, and must not hold on to its folder.
	app.Dir = filepath.Dir(program)
	app.Env = append(os.Environ(), "BYLEAVE_HOME="+folder)
	app.SysProcAttr = detached()
	if err := app.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- app.Wait() }()

	failure := errors.New("it took too long")
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); {
		if conn, err := Dial(folder); err == nil {
			return conn, nil
		}
		select {
		case err := <-exited:
			// It may have lost to another copy started at the same moment.
			failure, deadline = errors.Join(errors.New("it exited"), err), time.Now().Add(time.Second)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil, failure
}
