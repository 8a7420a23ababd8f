package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/gate"
)

func TestUndoBringsBackWhatAScriptDestroyed(t *testing.T) {
	m := rig.New(t).Start()
	rig.Contains(t, m.Byleave("undo").Exits(1).Stderr(), "no restore points")
	m.Write("notes", "line\r\n")
	m.Write("clean.sh", "rm -rf notes .git; touch litter")
	rig.Must(t, exec.Command("sh", "-ec", `cd "$0"; git add notes; git -c user.name=a -c user.email=a@example.com commit -qm unpushed`, m.Project).Run())
	script := m.Byleave("run", "--", "sh", "clean.sh")
	m.Answer(once)
	script.Exits(0)

	listed := gjson.Parse(m.Byleave("undo", "--list", "--json").Exits(0).Stdout())
	if seq := m.Log()[0].Seq; listed.Get("seq").Int() != seq || listed.Get("summary").Str != "sh clean.sh" || listed.Get("changed").Int() < 2 {
		t.Errorf("row %d is listed as %s", seq, listed)
	}
	rig.Contains(t, m.Byleave("undo", "--list").Exits(0).Stdout(), "sh clean.sh")

	rig.Must(t, m.Rules.SetDefaultMode(action.ModeBypass))
	m.Start()
	denied := m.Byleave("undo")
	wantError(t, m.Reply(m.Cards(1)[0], always), gate.ErrNotOffered)
	rig.Contains(t, m.Answer(deny).Reason, "Guarded")
	denied.Exits(77)
	m.Exists("notes", false)

	rig.Contains(t, m.Undo(), "restore notes", "remove  litter", ".git/config  [Guarded")
	m.Holds("notes", "line\r\n")
	m.Exists("litter", false)
	rig.Contains(t, m.Byleave("run", "--", "git", "log").Exits(0).Stdout(), "unpushed")
	rig.Contains(t, m.Byleave("undo", listed.Get("seq").Raw).Exits(0).Stdout(), "Nothing was changed")

	again := m.Byleave("undo", "--json")
	m.Answer(once)
	if result := gjson.Parse(again.Exits(0).Stdout()); !result.Get(`files.#(path=="litter")`).Exists() {
		t.Errorf("got %s", result)
	}
	m.Exists("notes", false)
	m.Byleave("log", "verify").Exits(0)
	for _, wrong := range [][]string{{"undo", "x"}, {"undo", "0"}, {"undo", "1", "2"}, {"undo", "--list", "1"}} {
		m.Byleave(wrong...).Exits(64)
	}
}

func TestAnUndoDoesOnlyWhatItsCardListed(t *testing.T) {
	m := rig.New(t).Start()
	made := m.Byleave("run", "--", "touch", "a")
	m.Answer(once)
	made.Exits(0)
	undo := m.Byleave("undo")
	m.Cards(1)
	m.Write("b", "written while the card waited")
	m.Answer(once)
	rig.Contains(t, undo.Exits(1).Stderr(), "nothing was undone")
	m.Exists("a", true)
	m.Exists("b", true)
}

func TestWithNobodyToAskThereIsNoUndo(t *testing.T) {
	m := rig.New(t)
	m.Serve("--mode", "bypass")
	m.Byleave("run", "--", "touch", "a").Exits(0)
	m.Byleave("undo").Exits(77)
	m.Exists("a", true)
}

func TestAConnectorsWritesAreUndone(t *testing.T) {
	m := withFiles(t)
	m.Write("notes", "mine")
	agent := m.Agent("files")
	for _, c := range []struct {
		tool      string
		arguments object
	}{
		{"write_file", object{"path": m.Path("notes"), "content": "theirs"}},
		{"move_file", object{"source": m.Path("notes"), "destination": m.Path("moved")}},
	} {
		id := agent.Call(c.tool, c.arguments)
		m.Answer(once)
		agent.Succeeds(id)
	}
	rig.Contains(t, m.Undo(), "remove  moved", "restore notes")
	m.Holds("notes", "theirs")
	m.Undo(fmt.Sprint(m.Log()[1].Seq))
	m.Holds("notes", "mine")
}

// confirm says yes to a question, whose line what follows then replaces.
func (s *screen) confirm() {
	read := s.read
	s.shows("y/N")
	s.read = read
	time.Sleep(1100 * time.Millisecond)
	s.tmux("send-keys", "y")
}

func TestSessionsAndUndoInTheTerminal(t *testing.T) {
	s := serveInTerminal(t)
	s.Write("my notes", "mine\n")
	s.Write("other", "too\n")
	s.Write("clean.sh", "rm my* other")
	s.answers("sh clean.sh", "y").Exits(0)
	s.enter("/sessions 1", "use a number from the list")
	s.enter("/sessions", s.Project)
	s.enter("/sessions 1", "removed my notes")
	s.enter("/undo diff 1", "-mine")
	s.enter("/undo one", "expected a row")
	s.enter("/undo 1 'my notes'", "restore my notes")
	s.confirm()
	s.shows("Put back 1 file")
	s.Holds("my notes", "mine\n")
	s.Exists("other", false)

	s.enter("/undo off "+s.Project, "Undo is off")
	s.enter("/undo", "· off")
	s.tmux("send-keys", "/undo erase "+s.Project, "Enter")
	s.confirm()
	s.shows("Erased.")
	s.enter("/undo 1", "no longer kept")
	s.enter("/sessions 1 plan", "now in Plan")
}

func TestAnUndoThatAKillCutShortIsFinishedOrTakenBack(t *testing.T) {
	const files = 2000
	for verb, want := range map[string]int{"finish": files, "back": 0} {
		t.Run(verb, func(t *testing.T) {
			m := rig.New(t)
			for i := range files {
				m.Write(fmt.Sprint("file", i), fmt.Sprint(i))
			}
			first := m.Serve("--mode", "bypass")
			m.Byleave("run", "--", "touch", "marker").Exits(0)
			first.Stop()
			made, _ := filepath.Glob(m.Path("file*"))
			for _, path := range made {
				rig.Must(t, os.Remove(path))
			}

			s := &screen{Machine: m}
			pid := s.tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", filepath.Join(s.Bin, "byleave"), "serve")
			s.shows("nothing needs you")
			s.tmux("send-keys", "/undo 1", "Enter")
			s.read = 0
			s.confirm()
			rig.Eventually(t, "the undo to begin", func() bool {
				entries, _ := os.ReadDir(m.Project)
				return len(entries) > 2
			})
			rig.Must(t, exec.Command("kill", "-KILL", strings.TrimSpace(pid)).Run())
			rig.Eventually(t, "the terminal to close", func() bool { return exec.Command("tmux", "-S", s.Home+"/tmux", "has-session").Run() != nil })

			s = serveOn(m)
			s.shows("/undo back")
			rig.Contains(t, m.Byleave("undo", "1").Exits(1).Stderr(), "cut short")
			s.enter("/undo "+verb+" "+m.Project, map[string]string{"finish": "Finished.", "back": "Taken back."}[verb])
			m.Exists("marker", want == 0)
			back, _ := filepath.Glob(m.Path("file*"))
			if litter, _ := filepath.Glob(m.Path(".byleave-undo-*")); len(back) != want || len(litter) > 0 {
				t.Errorf("there are %d files, want %d, and %d temporary ones", len(back), want, len(litter))
			}
		})
	}
}
