package assistant

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/client"
	"byleave/backend/store"
)

// planted is in every secret of these tests.
const planted = "swordfish"

// holdsNoSecret searches every file of the data folder, both exports and the printed log.
func (m *machine) holdsNoSecret(readable ...string) {
	m.T.Helper()
	copies := []string{m.Byleave("log", "--json").Exits(0).Stdout()}
	for _, asCSV := range []bool{false, true} {
		path, err := m.Activity.Export(m.Home, client.Filter{}, asCSV)
		rig.Must(m.T, err)
		exported, err := os.ReadFile(path)
		rig.Must(m.T, err)
		copies = append(copies, string(exported))
	}
	for _, text := range copies {
		rig.Contains(m.T, text, readable...)
		if strings.Contains(text, planted) {
			m.T.Errorf("a secret was exported:\n%s", text)
		}
	}
	if m.Stored([]byte(planted)) || !m.Stored([]byte(readable[0])) {
		m.T.Errorf("the data folder holds a secret, or lacks %s", readable[0])
	}
}

func TestNoPlantedSecretReachesTheDatabaseOrAnExport(t *testing.T) {
	const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	m := newMachine(t, assistant.OpenAI)
	m.AddConnector("echo", "--", m.Bin+"/echoserver")
	m.Write(m.Path("settings.ini"), "[db]\npassword = "+planted+"\n")
	calls := []call{{"read_file", `{"path":"settings.ini"}`}, command("echo " + commit + " src/app/main.go")}
	for _, form := range []string{
		`curl "https://example.com?a=1&b=2" -u bob:%s`, `mysql -e "show tables;" -p%s`, `git clone https://%s@example.com/repo.git`,
		`psql postgres://app:a/%s@example.com/app`, `az --connection-string "AccountName=a;AccountKey=%s"`, `env PASS=%s make`,
		`sqlcmd -P %s`, `keytool -storepass %s`, `echo '<password>%s</password>'`,
	} {
		// The shell's : takes the words and runs nothing.
		calls = append(calls, command(": "+fmt.Sprintf(form, planted)))
	}
	for _, form := range []string{
		`{"pass":"%s"}`, `{"SecretString":"%s"}`, `{"selector":"#password","value":"%s"}`, `{"body":"one\n` + "ghp" + `_%[1]s%[1]s"}`,
	} {
		calls = append(calls, call{"echo__get_echo", fmt.Sprintf(form, planted)})
	}
	calls = append(calls, call{"run_command", `{"command":"true","purpose":"Try PASS=` + planted + `"}`})
	id := m.chat("bypass", calls...)
	rig.Contains(t, m.Answer(action.AnswerOnce).Title, "settings.ini")
	for _, stored := range m.ended(id, store.Call) {
		if stored.Status != store.Done {
			t.Errorf("%s ended as %s: %s", stored.Arguments, stored.Status, stored.Text)
		}
	}
	m.holdsNoSecret(commit, "src/app/main.go", "sqlcmd -P [redacted]")

	m.mu.Lock()
	defer m.mu.Unlock()
	// The run itself works with the real values.
	rig.Contains(t, string(m.body), "password = "+planted)
}

const heldArguments = `{"item":"chair","pass":"` + planted + `"}`

func TestAHeldCallKeepsItsSecretInTheVault(t *testing.T) {
	m, r := newRoutine(t)
	m.StartBus()
	m.StartKeyring()
	inVault := func() int {
		ids, err := m.Runner.Models.Vault.IDs("held-")
		rig.Must(t, err)
		return len(ids)
	}
	m.script(call{"echo__delete_item", heldArguments}, call{"echo__delete_item", `{"pass":"denied-` + planted + `"}`})
	rig.Must(t, m.Routines.RunNow(r.ID))
	m.Cards(2)
	m.restart()
	cards := m.Cards(2)
	if m.holdsNoSecret("chair"); inVault() != 2 {
		t.Errorf("the vault has %d calls", inVault())
	}
	for _, card := range cards {
		rig.Must(t, m.Reply(card, map[string]action.Answer{"3": action.AnswerOnce, "4": action.AnswerDeny}[card.Call]))
	}
	rig.Eventually(t, "the exact arguments to arrive, and to be erased", func() bool {
		heard, _ := os.ReadFile(m.Path("heard"))
		return strings.Contains(string(heard), heldArguments) && inVault() == 0
	})
	m.restart()
	m.holdsNoSecret("chair")
}

func TestASecretInAConnectorsCommandGoesToTheVault(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	m.StartBus()
	m.StartKeyring()
	m.AddConnector("echo", "--", "env", "PASS="+planted, m.Bin+"/echoserver")
	m.restart()
	rig.Contains(t, m.ended(m.chat("bypass", call{"echo__get_echo", `{"item":"chair"}`}), store.Call)[0].Text, "chair")
	m.holdsNoSecret("chair")
}

func TestWithNoKeyringACallWithASecretIsNotHeld(t *testing.T) {
	m, r := newRoutine(t)
	m.script(call{"echo__delete_item", heldArguments})
	rig.Must(t, m.Routines.RunNow(r.ID))
	stored := m.ended(m.runs(r.ID, 1)[0].ID, store.Call)[0]
	rig.Contains(t, stored.Text, "keyring", "It did not run")
	m.Cards(0)
	m.holdsNoSecret("chair")
}
