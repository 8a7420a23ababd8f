package acceptance

import (
	"bufio"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/client"
	"byleave/backend/gate"

	"byleave/backend/acceptance/rig"
)

func TestRunExitsWithTheCommandsStatusOrItsOwn(t *testing.T) {
	m := rig.New(t)
	rig.Contains(t, m.Byleave("run", "--", "touch", "x").Exits(69).Stderr(), "byleave serve")
	m.Byleave("status").Exits(69)
	m.Start()
	rig.Contains(t, m.Byleave("run", "--", "echo", "a; rm b", "$HOME").Exits(0).Stdout(), "a; rm b $HOME")

	denied := m.Byleave("run", "--", "touch", "x")
	card := m.Cards(1)[0]
	if status := gjson.Parse(m.Byleave("status", "--json").Exits(0).Stdout()); status.Get("waiting").Int() != 1 ||
		status.Get("organization").Str != "Personal" || status.Get("user").Str == "" {
		t.Errorf("status: %s", status)
	}
	rig.Must(t, m.Desk.Answer(gate.Reply{ID: card.ID, Digest: card.Digest, Answer: deny, Note: "use y"}))
	rig.Contains(t, denied.Exits(77).Stderr(), "denied", "use y")
	m.Exists("x", false)

	for status, argv := range map[int][]string{3: {"sh", "-c", "touch x; exit 3"}, 127: {"no-such-program"}} {
		allowed := m.Byleave(append([]string{"run", "--"}, argv...)...)
		m.Answer(once)
		allowed.Exits(status)
	}
	m.Exists("x", true)
	m.Byleave("run", "touch", "y").Exits(64)
	rig.Contains(t, m.Byleave("log", "verify").Exits(0).Stdout(), "4 rows")
}

func TestWithoutATerminalWhatWouldAskIsRefused(t *testing.T) {
	m := rig.New(t)
	gate := m.Serve()
	m.Byleave("run", "--", "ls").Exits(0)
	rig.Contains(t, m.Byleave("run", "--", "touch", "x").Exits(77).Stderr(), "no window or terminal")
	gate.Stop()
	gate.Exits(0)

	m.Serve("--mode", "bypass")
	m.Byleave("run", "--", "touch", "x").Exits(0)
	m.Write("work", "the person's own")
	m.Byleave("run", "--", "rm", "work").Exits(77)
	m.Exists("work", true)
}

func TestOneGatePerDataFolder(t *testing.T) {
	m := rig.New(t)
	// Deep enough that the socket's path does not fit a socket address.
	t.Setenv("BYLEAVE_HOME", filepath.Join(m.Home, strings.Repeat("a folder?#/", 12)))
	m.Write(os.Getenv("BYLEAVE_HOME")+"/byleave.toml", `permission_mode = "plan"`)
	first := m.Serve()
	rig.Contains(t, m.Byleave("serve").Exits(1).Stderr(), "already running")
	m.Byleave("run", "--", "ls").Exits(0)

	rig.Contains(t, m.Byleave("check", "--", "touch", "x").Exits(0).Stdout(), "is Plan")
	m.Exists("../.byleave", false)

	first.Kill()
	rig.Contains(t, m.Byleave("run", "--", "ls").Exits(69).Stderr(), "not running")
	m.Serve()
	if rows := len(m.Log()); rows != 1 {
		t.Errorf("%d log rows survived the kill, want 1", rows)
	}
}

func TestTheDataFolderIsPrivate(t *testing.T) {
	m := rig.New(t)
	rig.Must(t, os.Mkdir(m.Data, 0o755))
	m.Start()
	m.Byleave("run", "--", "ls").Exits(0)
	rig.Must(t, filepath.Walk(m.Data, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestAnUnusableDataFolderIsNamedAndLeftAlone(t *testing.T) {
	t.Run("read-only", func(t *testing.T) {
		m := rig.New(t)
		rig.Must(t, os.Mkdir(m.Data, 0o500))
		rig.Contains(t, m.Byleave("serve").Exits(1).Stderr(), m.Data, "read-only")
	})
	t.Run("not a database", func(t *testing.T) {
		m := rig.New(t)
		damaged := strings.Repeat("not SQLite ", 1000)
		m.Write(m.Data+"/byleave.db", damaged)
		rig.Contains(t, m.Byleave("serve").Exits(1).Stderr(), "byleave.db", "not a database")
		if kept, _ := os.ReadFile(m.Data + "/byleave.db"); string(kept) != damaged {
			t.Error("the file was changed")
		}
	})
	t.Run("from a newer version", func(t *testing.T) {
		m := rig.New(t).Start()
		rig.Must(t, m.Close())
		execSQL(m, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
		rig.Contains(t, m.Byleave("serve").Exits(1).Stderr(), "newer Byleave")
	})
}

func TestABadRequestOnTheSocketRunsNothingAndHarmsNothing(t *testing.T) {
	m := rig.New(t).Start()
	waiting := ask(m, "make")
	card := m.Cards(1)[0]
	const read = `"caller":{"agent":"x"},"action":{"kind":"command","cwd":"/","command":"ls"`
	for line, want := range map[string]string{
		`junk`: "not valid JSON",
		`{"op":"ask",` + read + `,"command":"rm x"}}`:                              `\"command\" is repeated`,
		`{"op":"ask",` + read + `,"Command":"rm x"}}`:                              "not a request",
		`{"op":"ask","action":{"kind":"teleport"}}`:                                `"refused"`,
		`{"op":"ask","name":"` + strings.Repeat("x", client.LargestRequest) + `"}`: "limit of 32 MiB",
		`{"op":"answer","name":"` + card.ID + `","effect":"once"}`:                 "no operation",
		`{"op":"restrict","name":"x","effect":"allow"}`:                            "no connector",
		`{"op":"signout"}`: "no operation",
	} {
		conn, err := client.Dial(m.Data)
		rig.Must(t, err)
		go func() { _, _ = conn.Write([]byte(line + "\n")) }()
		reply, _ := bufio.NewReader(conn).ReadString('\n')
		rig.Contains(t, reply, want)
		if strings.Contains(reply, `"allowed"`) {
			t.Errorf("got %s", reply)
		}
		rig.Must(t, conn.Close())
	}
	waiting.asks(m)
}

func TestTheClientLinksNoPolicyAndNoC(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "./backend/cmd/byleave")
	list.Dir = rig.Root
	deps, err := list.Output()
	rig.Must(t, err)
	for _, heavy := range []string{"sqlite", "wails", "byleave/backend/judge", "mvdan.cc", "net/http\n"} {
		if strings.Contains(string(deps), heavy) {
			t.Errorf("the client links %s", heavy)
		}
	}
}
