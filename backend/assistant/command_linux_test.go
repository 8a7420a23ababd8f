package assistant

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// escapes are ways for a script to leave its command's process group.
var escapes = map[string]string{
	"timeout":     "timeout 120 ./migrate.sh | tail",
	"job control": "set -m; ./migrate.sh & wait",
	"setsid":      "setsid --wait ./migrate.sh",
	"double fork": "(setsid --fork env -i ./migrate.sh >/dev/null 2>&1 &); sleep 120",
}

// withScript makes a folder with a script that notes its process id and then takes long.
func withScript(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	t.Setenv("HOME", folder)
	const script = "#!/bin/sh\ntrap '' TERM HUP\necho $$ > pid\nsleep 120\n: > finished\n"
	if err := os.WriteFile(filepath.Join(folder, "migrate.sh"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return folder
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// scriptIn waits for the script to start, and returns a test of whether it has been ended.
func scriptIn(t *testing.T, folder string) (ended func() bool) {
	t.Helper()
	var pid int
	eventually(t, "the script to start", func() bool {
		text, _ := os.ReadFile(filepath.Join(folder, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})
	return func() bool {
		if _, err := os.Stat(filepath.Join(folder, "finished")); err == nil {
			t.Fatal("the script went on to its next step")
		}
		status, err := (&process.Process{Pid: int32(pid)}).Status()
		return err != nil || status[0] == process.Zombie
	}
}

func TestStoppingACommandEndsItsWholeTree(t *testing.T) {
	for name, command := range escapes {
		t.Run(name, func(t *testing.T) {
			folder, stopped, result := withScript(t), errors.New("stopped"), make(chan error, 1)
			ctx, stop := context.WithCancelCause(t.Context())
			go func() {
				_, err := runBash(ctx, "/bin/bash", command, folder)
				result <- err
			}()
			ended := scriptIn(t, folder)
			stop(stopped)
			if err := <-result; !errors.Is(err, stopped) || !ended() {
				t.Errorf("got %v, and the script has ended: %v", err, ended())
			}
		})
	}
}

func TestNoCommandOutlivesAKilledApp(t *testing.T) {
	const variable = "COMMAND_OF_THE_APP"
	if command := os.Getenv(variable); command != "" {
		t.Fatal(runBash(t.Context(), "/bin/bash", command, os.Getenv("HOME")))
	}
	for name, command := range escapes {
		app := exec.Command(os.Args[0], "-test.run", t.Name())
		t.Run(name, func(t *testing.T) {
			folder := withScript(t)
			t.Setenv(variable, command)
			if err := app.Start(); err != nil {
				t.Fatal(err)
			}
			ended := scriptIn(t, folder)
			_, _ = app.Process.Kill(), app.Wait()
			eventually(t, "the script to end", ended)
		})
	}
}

func TestWhatACommandLeavesBehindIsEnded(t *testing.T) {
	const started = "; until [ -s pid ]; do sleep 0.01; done; "
	for command, want := range map[string]string{
		"setsid --fork ./migrate.sh" + started + "echo done":       "done\n<nil>",
		"setsid --fork ./migrate.sh" + started + "exit 3":          "exit status 3",
		"setsid --fork ./migrate.sh" + started + "kill -KILL 0":    "exit status 137",
		"(timeout 120 ./migrate.sh &)" + started + "kill -9 $PPID": "signal: killed",
	} {
		folder := withScript(t)
		output, err := runBash(t.Context(), "/bin/bash", command, folder)
		if got := output + fmt.Sprint(err); got != want {
			t.Errorf("%s gave %q, want %q", command, got, want)
		}
		eventually(t, "the script to end", scriptIn(t, folder))
	}
}
