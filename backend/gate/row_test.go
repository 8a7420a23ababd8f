package gate_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/internal/gatetest"
)

func TestARowSaysWhereAndHowEachPartWasJudged(t *testing.T) {
	w := withPay(t)
	w.Must(w.Book.SetDefaultMode(action.ModeManual))
	p := w.Ask(w.Command("code/blog", "ls && git -C ../pay push"))
	w.Must(p.Reply(action.AnswerOnce))
	row := rowOf(w, p)
	if row.Session != w.Desk.Sessions()[0].ID || row.Folder != w.Path("code/blog") || row.Project != w.Path("code/pay") || row.Mode != "manual" || row.DecidedBy != "person" {
		t.Errorf("got %+v", row)
	}
	if parts := row.Parts.List(); len(parts) != 2 || parts[0].Verdict != "ask" || parts[1].Text != "ls" || parts[1].Project != w.Path("code/blog") {
		t.Errorf("got %s", row.Parts)
	}
}

func TestNoRowOrChoiceHoldsASecret(t *testing.T) {
	w := gatetest.New(t)
	const secret = "hunter2hunter2"
	for _, text := range []string{
		"ls && API_TOKEN=SECRET cargo publish", "export DB_PASSWORD=SECRET; cargo run", "ls; mysql -pSECRET shop", "ls; sshpass -p SECRET ssh build",
		"ls; curl -H 'Authorization: Bearer SECRET' https://example.com", "ls; curl -u me:SECRET https://example.com", "ls; git clone https://me:SECRET@example.com/a",
		"echo SECRET | docker login --password-stdin", "printf %s SECRET | sudo -S true", "ls; deploy --password SECRET", "bash -c 'ls; deploy --token=SECRET'",
		"ls; cat > .env <<END\nAPI_KEY=SECRET\nEND", "ls; deploy --password SECRET 'unclosed", "cat .env; deploy --password SECRET",
		"echo SECRET | gh secret set KEY", "ls; gh auth login --with-token <<< SECRET", "ls " + strings.Repeat("x", 20_000) + "; echo SECRET | docker login --password-stdin",
	} {
		p := w.Ask(w.Command("app", strings.ReplaceAll(text, "SECRET", secret)))
		if !p.Card.Offered(action.AnswerAlways) || p.Reply(action.AnswerAlways) != nil {
			w.Must(p.Reply(action.AnswerOnce))
		}
		choices, err := w.Book.Choices(secret, 1)
		w.Must(err)
		stored, err := json.Marshal([]any{rowOf(w, p), choices})
		if w.Must(err); strings.Contains(string(stored), secret) {
			t.Errorf("%.80s is stored as %.900s", text, stored)
		}
		for _, choice := range choices {
			w.Must(w.Book.Revoke(choice.ID))
		}
	}
}

func TestPatternsAreSuggestedFromWhatKeepsBeingAllowed(t *testing.T) {
	w := gatetest.New(t)
	w.Write("app/package.json", `{"scripts": {"lint": "eslint .", "build": "tsc"}}`)
	for _, name := range []string{"a", "b", "c"} {
		w.Write("app/"+name, "text")
		w.Write("app/tests/"+name+".py", "")
		for _, text := range []string{
			"timeout 60 pytest tests/NAME.py", "npm run lint -- NAME", "npm run build", "npm run NAME", "cargo build -p NAME",
			"sed -i s/x/y/ NAME", "cp NAME NAME.copy", "rm NAME", "python3 NAME", "curl https://example.com/NAME", "deploy --password hunter2hunter2 NAME",
		} {
			w.Answer(action.AnswerOnce, w.Command("app", strings.ReplaceAll(text, "NAME", name)))
		}
	}
	w.Answer(action.AnswerDeny, w.Command("app", "cargo build --release"))
	expect := func(want ...string) {
		t.Helper()
		suggestions, err := w.Book.Suggestions()
		w.Must(err)
		var got []string
		for _, s := range suggestions {
			if got = append(got, s.Pattern); s.Project != w.App || s.Allowed != 3 {
				t.Errorf("got %+v", s)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("npm run build *", "npm run lint *", "pytest *")
	w.Must(w.Book.AllowPattern("app", "pytest *"))
	w.Expect("run", w.Command("app", "timeout 60 pytest tests/d.py"))
	expect("npm run build *", "npm run lint *")
	w.Organize("Acme", "")
	expect()
}
