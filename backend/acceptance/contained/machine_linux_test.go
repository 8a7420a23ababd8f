package contained

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/audit"
)

// builtVariable names programs that are built already, for a user who cannot build them.
const builtVariable = "BYLEAVE_TEST_PROGRAMS"

func TestMain(m *testing.M) {
	if bin := os.Getenv(builtVariable); bin != "" {
		rig.Programs = func() (string, error) { return bin, nil }
	}
	m.Run()
}

func TestAllOfThisAsAnOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	bin, err := rig.Programs()
	rig.Must(t, err)
	self, err := os.Executable()
	rig.Must(t, err)
	top, err := os.MkdirTemp("", "user")
	rig.Must(t, err)
	defer os.RemoveAll(top)
	folder := filepath.Join(top, "backend")
	rig.Spawn(t, exec.Command("install", "-D", "-m", "755", "-t", folder, self, bin+"/byleave", bin+"/byleave-serve")).Exits(0)
	rig.Must(t, os.Chmod(top, 0o755))
	// Root's toolchains may be in its own home.
	again := exec.Command(filepath.Join(folder, filepath.Base(self)), "-test.skip", "Project$")
	again.Dir, again.Env = folder, []string{"PATH=/usr/bin:/bin", builtVariable + "=" + folder}
	again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if said, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, said)
	}
}

// machine has Contained as its default mode.
type machine struct{ *rig.Machine }

func newMachine(t *testing.T) machine {
	t.Helper()
	m := machine{rig.New(t)}
	m.Write(m.Data+"/byleave.toml", `permission_mode = "contained"`)
	return m
}

func started(t *testing.T) machine {
	t.Helper()
	m := newMachine(t)
	m.Start()
	return m
}

// opaque makes a program of some shell text, and returns its name. The classifier cannot tell what that does.
func (m machine) opaque(text string) string {
	m.T.Helper()
	folder, err := os.MkdirTemp(m.Project, "tool")
	rig.Must(m.T, err)
	shell, err := os.ReadFile("/bin/bash")
	rig.Must(m.T, err)
	rig.Must(m.T, os.WriteFile(folder+"/tool", shell, 0o700))
	m.Write(folder+"/job", text)
	name := "./" + filepath.Base(folder)
	return name + "/tool " + name + "/job"
}

func (m machine) run(text string) *rig.Process {
	m.T.Helper()
	return m.Byleave(append([]string{"run", "--"}, strings.Fields(m.opaque(text))...)...)
}

// logged returns the log's rows of one kind.
func (m machine) logged(kind string) []audit.Entry {
	m.T.Helper()
	return slices.DeleteFunc(m.Log(), func(e audit.Entry) bool { return e.Kind != kind })
}
