//go:build window

package window

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/client"
)

func TestAnInstallWorksOutsideTheCheckout(t *testing.T) {
	d := newBareDesktop(t)
	prefix := filepath.Join(d.Home, "my apps")
	rig.Make(t, "install", "PREFIX="+prefix)
	d.Bin = prefix + "/bin"
	for _, program := range []string{"byleave", "byleave-serve", "byleave-app"} {
		rig.Contains(t, d.Output(filepath.Join(d.Bin, program), "--version"), client.Version)
	}
	rig.Contains(t, d.Output("cat", prefix+"/share/doc/byleave/copyright"), "The Byleave authors", "## mvdan.cc/sh/v3", "react-dom", "SIL OPEN FONT LICENSE")

	t.Log("a link starts the app, through the desktop entry")
	d.Output("desktop-file-validate", prefix+"/share/applications/byleave.desktop")
	t.Setenv("XDG_DATA_HOME", prefix+"/share")
	d.Daemon(exec.Command("gio", "open", "byleave://activity"))
	d.see("Every decision")
	d.press("Account", "Quit")
	rig.Eventually(t, "the app to quit", func() bool { return d.Command("status").Run() != nil })

	t.Log("the completions know each command and option of the help")
	complete := func(line string) string {
		cmd := d.Command("--complete")
		cmd.Env = append(os.Environ(), "COMP_LINE="+line)
		return " " + strings.Join(strings.Fields(rig.Spawn(t, cmd).Exits(0).Stdout()), " ") + " "
	}
	for _, usage := range regexp.MustCompile(`(?m)^  byleave (\w+)(.*)`).FindAllStringSubmatch(d.Byleave("--help").Exits(0).Stdout(), -1) {
		rig.Contains(t, complete("byleave "), " "+usage[1]+" ")
		for _, option := range regexp.MustCompile(`\[(--[a-z-]+)`).FindAllStringSubmatch(usage[2], -1) {
			rig.Contains(t, complete("byleave "+usage[1]+" --"), " "+option[1]+" ")
		}
	}
	if got := complete("byleave check --mode a") + complete("byleave run -- s"); got != " ask_all accept_edits   " {
		t.Errorf("got %q", got)
	}

	rig.Make(t, "uninstall", "PREFIX="+prefix)
	// WebKit keeps its own files in byleave-app.
	if left := d.Output("find", prefix, "-type", "f", "-ipath", "*/my apps/*byleave*", "-not", "-path", "*/share/byleave-app/*"); left != "" {
		t.Errorf("these are left:\n%s", left)
	}
}

func TestTheMacBundleHoldsWhatItsPropertyListNames(t *testing.T) {
	m := rig.New(t)
	rig.Make(t, "bundle")
	contents := filepath.Join(rig.Root, "build", "dist", "Byleave.app", "Contents")
	defer os.RemoveAll(filepath.Dir(contents))
	const read = `import plistlib, sys
p = plistlib.load(open(sys.argv[1], "rb"))
print("MacOS/" + p["CFBundleExecutable"], "Resources/" + p["CFBundleIconFile"], p["CFBundleVersion"], p["CFBundleURLTypes"][0]["CFBundleURLSchemes"][0])`
	named := strings.Fields(m.Output("/usr/bin/python3", "-c", read, contents+"/Info.plist"))
	m.Output("ls", filepath.Join(contents, named[0]), filepath.Join(contents, named[1]), contents+"/MacOS/byleave")
	if named[2] != client.Version || named[3]+"://" != client.LinkScheme {
		t.Errorf("got %v", named)
	}
}
