package acceptance

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"byleave/backend/acceptance/rig"
)

// TestCommandLine runs the files in testdata/script. Each has a home folder of its own, and these commands:
//
//	serve [ARG…]     starts a gate with no terminal, and waits until it answers
//	exits N ARG…     runs byleave, which must exit with that status
func TestCommandLine(t *testing.T) {
	bin, err := rig.Programs()
	rig.Must(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+env.WorkDir+"/no-bus")
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Cd += "/app"
			return exec.Command("git", "init", "-q", env.Cd).Run()
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": func(ts *testscript.TestScript, _ bool, args []string) {
				gate := exec.Command(bin+"/byleave", append([]string{"serve"}, args...)...)
				gate.Env = []string{"HOME=" + ts.Getenv("HOME"), "PATH=" + ts.Getenv("PATH"), "DBUS_SESSION_BUS_ADDRESS=" + ts.Getenv("DBUS_SESSION_BUS_ADDRESS")}
				ts.Check(gate.Start())
				ts.Defer(func() { ts.Check(errors.Join(gate.Process.Signal(os.Interrupt), gate.Wait())) })
				for deadline := time.Now().Add(rig.Patience); ts.Exec("byleave", "status") != nil; time.Sleep(10 * time.Millisecond) {
					if time.Now().After(deadline) {
						ts.Fatalf("the gate does not answer")
					}
				}
			},
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status, err := 0, ts.Exec("byleave", args[1:]...)
				if exit := new(exec.ExitError); errors.As(err, &exit) {
					status, err = exit.ExitCode(), nil
				}
				if ts.Check(err); strconv.Itoa(status) != args[0] {
					ts.Fatalf("byleave exited with %d", status)
				}
			},
		},
	})
}
