package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"byleave/backend/acceptance/rig"
)

// screen is `byleave serve` in a real terminal.
type screen struct {
	*rig.Machine
	// read is how much of the scrollback earlier steps have consumed.
	read int
}

func serveInTerminal(t *testing.T) *screen {
	t.Helper()
	return serveOn(rig.New(t))
}

func serveOn(m *rig.Machine) *screen {
	s, t := &screen{Machine: m}, m.T
	t.Helper()
	s.tmux("new-session", "-d", "-x", "120", "-y", "40", filepath.Join(s.Bin, "byleave"), "serve")
	t.Cleanup(func() {
		s.tmux("send-keys", "C-c")
		rig.Eventually(t, "the gate to stop", func() bool { return exec.Command("tmux", "-S", s.Home+"/tmux", "has-session").Run() != nil })
	})
	s.shows("nothing needs you")
	s.read = 0
	return s
}

func (s *screen) tmux(args ...string) string {
	s.T.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-S", s.Home + "/tmux"}, args...)...).CombinedOutput()
	if err != nil {
		s.T.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

// shows waits for text to appear after whatever was last waited for.
func (s *screen) shows(text string) {
	s.T.Helper()
	var all string
	defer func() {
		if s.T.Failed() {
			s.T.Log(all)
		}
	}()
	rig.Eventually(s.T, text, func() bool {
		all = s.tmux("capture-pane", "-p", "-J", "-S", "-")
		i := strings.Index(all[min(s.read, len(all)):], text)
		if i >= 0 {
			s.read += i + 1
		}
		return i >= 0
	})
}

// answers runs a command, waits for its card to take keys, and presses some.
func (s *screen) answers(argv string, keys ...string) *rig.Process {
	s.T.Helper()
	run := s.Byleave(append([]string{"run", "--"}, strings.Fields(argv)...)...)
	s.shows("Command: " + argv)
	time.Sleep(500 * time.Millisecond)
	s.tmux(append([]string{"send-keys"}, keys...)...)
	return run
}

func (s *screen) enter(line, reply string) {
	s.T.Helper()
	s.tmux("send-keys", line, "Enter")
	s.shows(reply)
}

func TestCardsInTheTerminal(t *testing.T) {
	s := serveInTerminal(t)
	s.answers("touch a", "n").Exits(77)
	s.answers("touch a", "Escape").Exits(77)
	s.answers("touch a", "Enter").Exits(77)
	rig.Contains(t, s.answers("touch a", "d", "not now", "Enter").Exits(77).Stderr(), "not now")
	s.Exists("a", false)
	hostile := s.Byleave("run", "--", "touch", "\x1b[2J")
	s.shows(`\u001b[2J`)
	hostile.Kill()

	s.answers("touch a", "y").Exits(0)
	s.answers("touch a", "a").Exits(0)
	s.Byleave("run", "--", "touch", "a").Exits(0)
	s.answers("touch b", "Down", "Down", "Enter").Exits(0)
	s.shows("Allow for this session")
	s.answers("rm a", "a", "n").Exits(77)
	s.Exists("a", true)

	const flash = "esptool --port /dev/ttyUSB0 write_flash 0x0 app.bin"
	s.Write(s.Home+"/bin/esptool", "#!/bin/sh\n")
	rig.Must(t, exec.Command("chmod", "+x", s.Home+"/bin/esptool").Run())
	t.Setenv("PATH", s.Home+"/bin:"+os.Getenv("PATH"))
	s.answers(flash, "s").Exits(77)
	s.shows("Device: /dev/ttyUSB0")
	s.answers(flash, "f").Exits(0)
	s.answers(flash, "a").Exits(0)
	s.Byleave(append([]string{"run", "--"}, strings.Fields(flash)...)...).Exits(0)
	s.answers("esptool --port /dev/ttyUSB0 erase_flash", "s").Exits(77)
}

func TestEvidenceAndWideningInTheTerminal(t *testing.T) {
	s := serveInTerminal(t)
	s.Write(s.Path("src/a.js"), "work")
	s.Write(s.Path("src/b.js"), "work")
	press := func(keys ...string) {
		time.Sleep(time.Second)
		s.tmux(append([]string{"send-keys"}, keys...)...)
	}
	remove := s.Byleave("run", "--", "rm", "-r", "src")
	s.shows("2 files with work that is in no commit")
	rig.Contains(t, s.tmux("capture-pane", "-p"), "wants to delete 2 files in src", "e evidence")
	press("e")
	s.read = 0
	s.shows("! src/b.js  ← never committed")
	press("n")
	remove.Exits(77)

	// The first of the ways to be asked less comes after the five answers.
	toPattern := []string{"Down", "Down", "Down", "Down", "Down", "Enter"}
	run := s.answers("not-installed one", toPattern...)
	s.read = 0
	s.shows("Pattern (Enter goes on, Esc cancels): not-installed *")
	press("Enter", "n")
	s.read = 0
	s.shows("Nothing was changed.")
	rig.Contains(t, s.Byleave("check", "--", "not-installed", "two").Exits(0).Stdout(), "ask (write)")
	press("Enter")
	press("Enter", "y")
	run.Exits(127)
	rig.Contains(t, s.Byleave("check", "--", "not-installed", "two").Exits(0).Stdout(), "run (write)")
}

func TestACardTakesNoKeyBeforeItIsDrawn(t *testing.T) {
	s := serveInTerminal(t)
	s.answers("touch first", "n").Exits(77)
	s.shows("nothing needs you")

	// Ctrl+S with flow control on stops the terminal's output, as a slow link would.
	tty := strings.TrimSpace(s.tmux("display-message", "-p", "#{pane_tty}"))
	rig.Must(t, exec.Command("sh", "-c", `stty ixon < "$0"`, tty).Run())
	s.tmux("send-keys", "C-s")
	run := s.Byleave("run", "--", "touch", "unseen")
	time.Sleep(2 * time.Second)
	s.tmux("send-keys", "y", "C-q")
	s.shows("Command: touch unseen")
	time.Sleep(time.Second)
	s.tmux("send-keys", "n")
	run.Exits(77)
}

func TestAHeldKeyAnswersOneCard(t *testing.T) {
	s := serveInTerminal(t)
	first := s.answers("touch first", "Up")
	second := s.Byleave("run", "--", "touch", "second")
	s.shows("1 more waiting")
	var hold []string
	for range 30 {
		hold = append(hold, "send-keys", "y", ";", "run-shell", "-d", "0.05", ";")
	}
	s.tmux(append(hold, "send-keys", "n")...)
	first.Exits(0)
	second.Exits(77)
}

func TestTheTerminalNamesAMistakeInTheSettings(t *testing.T) {
	s := serveInTerminal(t)
	s.Write(s.Home+"/.byleave/byleave.toml", `permission_mode = "fast"`)
	s.Byleave("run", "--", "ls").Exits(77)
	s.shows("Everything is refused")
}

func TestSlashCommandsInTheTerminal(t *testing.T) {
	s := serveInTerminal(t)
	s.answers("touch a", "a").Exits(0)
	s.enter("/org new Acme Inc", "You are in Acme Inc")
	rig.Contains(t, s.Byleave("status", "--json").Exits(0).Stdout(), `"organization":"Acme Inc"`)
	s.answers("touch a", "n").Exits(77)
	s.enter("/org personal", "You are in Personal")
	s.Byleave("run", "--", "touch", "a").Exits(0)

	s.enter("/permissions", "2  touch a")
	s.enter("/permissions revoke 2", "Revoked")
	s.answers("touch a", "a").Exits(0)
	s.enter("/permissions nonsense", "is not a mode")

	s.enter("/signout", "Erases 1 remembered choice")
	s.tmux("send-keys", "n")
	s.shows("Nothing was changed")
	s.enter("/signout", "Erases 1 remembered choice")
	s.tmux("send-keys", "y")
	s.shows("Signed out.")
	s.Byleave("run", "--", "ls").Exits(77)
	s.enter("/signin", "Signed in as")
	s.answers("touch a", "n").Exits(77)
}
