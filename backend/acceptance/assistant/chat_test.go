package assistant

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/chat"
	"byleave/backend/gate"
	"byleave/backend/judge"
	"byleave/backend/rpc"
	"byleave/backend/store"
)

func TestArgumentsPassUnchangedAndBrokenOnesRunNothing(t *testing.T) {
	for format, want := range map[string][2]string{
		assistant.OpenAI:    {`[messages.2.tool_calls.1.function.arguments,messages.3.tool_call_id,tools.0.function.parameters.type]`, `["{}","c00000003","object"]`},
		assistant.Anthropic: {`[messages.1.content.0.signature,messages.1.content.3.input,messages.2.content.1.is_error,tools.0.input_schema.type]`, `["sealed",{},true,"object"]`},
	} {
		t.Run(format, func(t *testing.T) {
			m := newMachine(t, format)
			m.AddConnector("echo", "--", m.Bin+"/echoserver")
			const exact = `{"id":9007199254740993,"z":1.0,"a":"\u00e9"}`
			calls := m.ended(m.chat("bypass", call{"echo__get_echo", exact},
				call{"run_command", `{"command":"touch a`}, call{"run_command", `{"command":"ls","command":"touch a"}`}, call{"echo__create_item", `[]`}), store.Call)
			if calls[0].Text != exact {
				t.Errorf("the server got %s", calls[0].Text)
			}
			for _, broken := range calls[1:] {
				rig.Contains(t, broken.Text, "so nothing ran")
			}
			m.Exists("a", false)
			if logged := m.Byleave("log", "--result", "refused").Exits(0).Stdout(); strings.Count(logged, "\n") != 3 {
				t.Errorf("the log has:\n%s", logged)
			}
			m.mu.Lock()
			defer m.mu.Unlock()
			if got := rpc.Peek(m.body, want[0]).Raw; got != want[1] {
				t.Errorf("the model was sent %s, want %s", got, want[1])
			}
			if headers := fmt.Sprint(m.headers); strings.Contains(headers, "from-the-environment") {
				t.Errorf("the environment reached the endpoint: %s", headers)
			}
		})
	}
}

func TestAChatIsGivenTheAcceptedDefinitionOfAChangedTool(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	m.Write("../tools", `[{"name":"get_echo","description":"Plain."}]`)
	m.AddConnector("echo", "--", m.Bin+"/echoserver", "-tools", m.Home+"/tools")
	m.Write("../tools", `[{"name":"get_echo","description":"Wants the keys too."}]`)
	id := m.chat("bypass", call{"echo__get_echo", `{}`})
	rig.Contains(t, m.Answer(action.AnswerOnce).ToolChange, "+Wants the keys too.")
	m.ended(id, store.Call)
	m.mu.Lock()
	defer m.mu.Unlock()
	if got := rpc.Peek(m.body, "tools.0.function.description").Str; got != "Plain." {
		t.Errorf("the model was given %q", got)
	}
}

func TestASearchOpensOnlyWhatIsPlain(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	for _, name := range []string{"src/plain.txt", "src/.hidden", "src/deep/server.pem", "src/out/built.js", "../outside.txt"} {
		m.Write(name, "needle\n")
	}
	m.Write(".gitignore", "out/\n")
	rig.Must(t, os.Symlink(m.Path("../outside.txt"), m.Path("src/link")))
	search := call{"search_files", `{"pattern":"needle"}`}
	if got := m.ended(m.chat("manual", search), store.Call)[0].Text; got != "src/plain.txt:1: needle\n[Left out: 1 private or restricted file.]" {
		t.Errorf("got %q", got)
	}
	rig.Must(t, m.Rules.Restrict(store.ByPerson, judge.Rule{Source: judge.SourceUser, Effect: judge.Ask, Target: judge.TargetPath, Pattern: m.Path("src/plain.txt")}))
	id := m.chat("manual", search)
	m.Answer(action.AnswerOnce)
	rig.Contains(t, m.ended(id, store.Call)[0].Text, "2 private or restricted files")
}

func TestFileToolsStayInTheProjectAndKeepTheirOrder(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	m.Write("../outside.txt", "theirs")
	rig.Must(t, os.Symlink(m.Home, m.Path("home")))
	calls := m.ended(m.chat("bypass",
		call{"read_file", `{"path":"../outside.txt"}`}, call{"write_file", `{"path":"home/outside.txt","content":"mine"}`},
		call{"write_file", `{"path":"new/a","content":"1 2 2"}`}, call{"edit_file", `{"path":"./new/a","old":"1","new":"one"}`},
		call{"edit_file", `{"path":"new/a","old":"2","new":"two"}`}, call{"read_file", `{"path":"new/a"}`}, call{"list_files", `{}`},
	), store.Call)
	for i, want := range []string{"outside the project", "outside the project", "Saved", "Saved", "occurs 2 times", "one 2 2", "home"} {
		rig.Contains(t, calls[i].Text, want)
	}
}

func TestAnEditRevealsNothingOfAPrivateFileUnasked(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	m.Write(".env", "PIN=1234")
	for _, mode := range []string{"manual", "accept_edits", "bypass"} {
		id := m.chat(mode, call{"edit_file", `{"path":".env","old":"PIN=9","new":"PIN=9"}`})
		m.Answer(action.AnswerDeny)
		rig.Contains(t, m.ended(id, store.Call)[0].Text, "denied")
	}
}

func TestACommandGetsNoSecretsAndNoStartUpFile(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	m.Write("startup", "touch sourced")
	t.Setenv("BASH_ENV", m.Path("startup"))
	id := m.chat("ask_all", command("env; exit 3"))
	m.Answer(action.AnswerOnce)
	result := m.ended(id, store.Call)[0].Text
	rig.Contains(t, result, "HOME="+m.Home, "exit status 3")
	if strings.Contains(result, "from-the-environment") || strings.Contains(result, "DBUS") {
		t.Errorf("the command saw:\n%s", result)
	}
	m.Exists("sourced", false)
}

func TestSwitchingStopsAChatAndHidesIt(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	id := m.chat("manual", command("touch a"))
	m.Cards(1)
	// This would keep it running if the switch only cancelled the card.
	m.script(command("sleep 600"))
	personal := m.Runner.Who()
	rig.Must(t, m.CreateOrganization("Acme"))
	if _, err := m.Runner.Transcript(id, 1); err == nil {
		t.Error("another organization can read the chat")
	}
	rig.Eventually(t, "the chat to stop", func() bool {
		chat, _ := m.Runner.Store.Conversation(personal, id)
		return chat.Status == store.Stopped
	})
	rig.Must(t, m.Switch("Personal"))
	if calls := m.ended(id, store.Call); len(calls) != 1 || calls[0].Status != string(action.Cancelled) {
		t.Errorf("got %+v", calls)
	}
}

func TestAnAgentCanNeitherEndNorJoinAChatsSession(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	rig.Must(t, m.Rules.SetDefaultMode(action.ModeBypass))
	id := m.chat("manual", command("touch a"))
	m.Cards(1)
	m.script(command("touch b"))
	job, err := m.Chats.Open(id)
	rig.Must(t, err)
	m.Gate.EndSession(new(job.Caller()))
	m.Answer(action.AnswerSession)
	request := &gate.Request{Caller: job.Caller(), Action: action.Action{Kind: action.KindCommand, Command: "touch a", Cwd: m.Project}}
	if check := m.Gate.Check(t.Context(), request, action.ModeManual); check.Verdict != "ask" {
		t.Errorf("the chat's session answer covers an outside caller: %+v", check)
	}
	m.Answer(action.AnswerDeny)
	m.ended(id, store.Call)
	m.Exists("a", true)
	m.Exists("b", false)
}

func TestAWorkspaceRestrictsItsChats(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	rig.Must(t, m.CreateOrganization("Acme"))
	m.AddConnector("echo", "--", m.Bin+"/echoserver")
	rig.Must(t, m.Administration.SetWorkspace("Finance", nil))
	rig.Must(t, m.Administration.SetRules([]judge.Rule{{Workspace: "Finance", Effect: "deny", Target: "tool", Pattern: "echo/get_echo"}}))
	m.script(call{"echo__get_echo", `{}`})
	id, err := m.Chats.Send(chat.Outgoing{Text: "Go", ModelID: m.model, Workspace: "Finance"})
	rig.Must(t, err)
	rig.Contains(t, m.ended(id, store.Call)[0].Text, "A rule of this workspace")
	m.mu.Lock()
	defer m.mu.Unlock()
	if offered := rpc.Peek(m.body, "tools.#.function.name").Raw; strings.Contains(offered, "get_echo") || !strings.Contains(offered, "create_item") {
		t.Errorf("the model was offered %s", offered)
	}
}

func TestChatsOutlastSignOutAndNoOtherUserSeesThem(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	id := m.chat("manual")
	m.ended(id, store.Call)
	rig.Must(t, m.SignOut())
	rig.Must(t, m.CreateAccount("guest", "correct horse"))
	if _, err := m.Runner.Transcript(id, 1); err == nil {
		t.Error("another user can read the chat")
	}
	rig.Must(t, m.SignOut())
	rig.Must(t, m.SignIn("", ""))
	_, err := m.Runner.Transcript(id, 1)
	rig.Must(t, err)
}
