package present_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/evidence"
	"byleave/backend/judge"
	"byleave/backend/present"
)

func cardFor(t *testing.T, a action.Action) *present.Card {
	t.Helper()
	if a.Cwd == "" {
		a.Cwd = "/app"
	}
	parts, err := classify.Action(&a, classify.Env{Home: "/home/me", DataDir: "/home/me/.byleave", Project: a.Cwd})
	if err != nil {
		t.Fatal(err)
	}
	c := &judge.Case{Mode: action.ModeManual}
	for _, part := range parts {
		c.Parts = append(c.Parts, judge.Part{Part: part, Project: a.Cwd})
	}
	decision := judge.Decide(c, &judge.Snapshot{Who: judge.Identity{User: "me"}})
	q := &present.Question{
		Caller: action.Caller{Agent: "Claude Code"}, Project: a.Cwd, Organization: "Personal", Action: &a, Subject: present.NewSubject(&a, evidence.Contents),
		Reason: decision.Reason, Answers: decision.Answers, ByMode: decision.Line == judge.LineMode,
	}
	for i := range parts {
		q.Parts = append(q.Parts, present.QuestionPart{Part: &parts[i], Project: a.Cwd, Asks: decision.Parts[i].Verdict == action.Ask})
	}
	return present.NewCard(q)
}

func command(text string) action.Action {
	return action.Action{Kind: action.KindCommand, Command: text}
}

func call(tool, arguments string) action.Action {
	return action.Action{Kind: action.KindTool, Connector: "jira", Tool: action.Tool{Name: tool}, Arguments: []byte(arguments)}
}

func TestTitlesArePlainLanguage(t *testing.T) {
	for want, a := range map[string]action.Action{
		"create an issue in Jira":      call("jira_create_issue", `{}`),
		"add a comment in Jira":        call("addComment", `{}`),
		"update labels in Jira":        call("update-labels", `{}`),
		"use issue_write in Jira":      call("issue_write", `{}`),
		"run npm test":                 command("ls && npm test -- --watch"),
		"run git reset, and 1 more":    command("make && git reset --hard"),
		"fetch from example.com":       {Kind: action.KindFetch, URL: "https://good.test@example.com:8443/a"},
		"write notes.txt":              {Kind: action.KindEdit, Files: []action.File{{Path: "docs/notes.txt", Op: action.OpWrite}}},
		`use act\u202egnp.exe in Jira`: call("act\u202egnp.exe", `{}`),
	} {
		if got := cardFor(t, a).Title; got != "Claude Code wants to "+want {
			t.Errorf("got %q, want … %q", got, want)
		}
	}
}

func TestArgumentsAreShownExactlyAndWhole(t *testing.T) {
	long := strings.Repeat("word ", 50_000)
	s := cardFor(t, call("create_issue", `{"issueKey":9007199254740993,"body":"`+long+`","price":1.10}`)).Subject
	want := []present.Field{{"Issue key", "9007199254740993"}, {"Body", long}, {"Price", "1.10"}}
	for i, field := range want {
		if s.Fields[i] != field || !strings.Contains(s.Exact, field.Value) {
			t.Errorf("field %s is not shown exactly", field.Label)
		}
	}
}

func TestEscapeSpellsOutWhatCannotBeSeen(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本\n\t":   "plain é 日本\n\t",
		"\x1b[2Jrm\r":      `\u001b[2Jrm\r`,
		"a\u202eb\u200b":   `a\u202eb\u200b`,
		"a\u00a0b\u3164":   `a\u00a0b\u3164`,
		"\U000e0041\xff":   `\U000e0041\xff`,
		"\u009b\u2028\x7f": `\u009b\u2028\u007f`,
	} {
		if got := present.Escape(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	for _, text := range []string{
		`API_TOKEN=hunter2 make`, `PGPASSWORD='hunter2 x' psql`, `export DB_PASS="hunter2"`, `tool --password hunter2`,
		`tool --api-key=hunter2`, `curl -H 'Authorization: Basic hunter2' x`, `curl -H "X-Api-Key: hunter2" x`,
		`curl -su me:hunter2 x`, `git clone https://me:hunter2@host/x`, `curl 'https://host/x?access_token=hunter2&b=1'`,
		`mysql -u me -phunter2`, `sshpass -p hunter2 ssh -p 22 x`, `docker login -u me -p hunter2`, `redis-cli -a hunter2`,
		"to\u212aen=hunter2", `echo hunter2 | docker login --password-stdin`, `aws configure set aws_secret_access_key hunter2`,
		`{"password": "hunter2"}`, `{"clientSecret":"a\"hunter2"}`, `{"name":"API_KEY","value":"hunter2"}`,
		`curl -d "{\"token\":\"hunter2\"}"`, `{"content":"A=1\nSECRET_KEY=hunter2\nB=2"}`, `password: hunter2`,
		`x ghp_hunter2hunter2hunter2`, `x sk-ant-hunter2hunter2`, `gh secret set X --body hunter2`, `OPENAI_KEY=hunter2 x`,
		"-----BEGIN RSA PRIVATE KEY-----\nhunter2", `x AAAhunter2BBB345cccDDDeeeFFFgggHHH`, `psql -c "alter user x password 'hunter2'"`,
	} {
		if got := present.Redact(text); strings.Contains(got, "hunter2") || !strings.Contains(got, present.Redacted) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestOrdinaryTextIsNotRedacted(t *testing.T) {
	for _, text := range []string{
		`git commit -m "fix the token parser"`, `git checkout 3d1219c7c4c5404aaa1f6d2a48adfda4aaa1f6d2`, `mkdir -p build`,
		`go test -run TestTheServerRefusesVersion2AfterRetry404s`, `ls /tmp/AAAbcd2BBB345cccDDDeeeFFFgggHHH7i/x`,
		`git log --author=me`, `{"issueKey":"APP-1"}`, `docker run -p 80:80 nginx`, `pytest tests/test_tokenizer.py::test_x`,
	} {
		if got := present.Redact(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestALastingAnswerSaysWhatItRestsOnAndAccepts(t *testing.T) {
	a := command("npm test")
	part := &action.Part{Kind: action.KindCommand, Class: action.Write, Text: a.Command, Scripts: []action.Script{{Name: "test in package.json"}}}
	q := &present.Question{
		Action: &a, Subject: present.NewSubject(&a, evidence.Contents), Answers: []action.Answer{action.AnswerAlways},
		Parts: []present.QuestionPart{{Part: part, Asks: true}},
	}
	if got := present.NewCard(q).Offers[0].Covers; !strings.Contains(got, "while its scripts are unchanged") {
		t.Errorf("for a script: %s", got)
	}
	q.ToolChange = "-old\n+new"
	if got := present.NewCard(q).Offers[0].Covers; !strings.Contains(got, "accepts the changed tool") {
		t.Errorf("for a changed tool: %s", got)
	}
}

func TestASecretAtTheCutDoesNotShow(t *testing.T) {
	for limit := range 80 {
		if got := present.RedactStart("git clone https://me:hunter2@host/"+strings.Repeat("x ", 500), limit); strings.Contains(got, ":h") {
			t.Fatalf("cut at %d: %s", limit, got)
		}
	}
}

func TestANoticeOffersToAllowOnlyAWholeOrdinaryWrite(t *testing.T) {
	for name, tc := range map[string]struct {
		action     action.Action
		answerable bool
	}{
		"short command": {command("npm test"), true},
		"short call":    {call("create_issue", `{"title":"x"}`), true},
		"long":          {command("npm test " + strings.Repeat("x ", 100)), false},
		"many lines":    {command("make\n\n\n\nmake"), false},
		"destructive":   {command("rm x"), false},
		"secret":        {command("TOKEN=hunter2 make"), false},
		"secret field":  {call("create_issue", `{"api_key":"hunter2"}`), false},
		"edit":          {action.Action{Kind: action.KindEdit, Files: []action.File{{Path: "a", Op: action.OpWrite, New: "x"}}}, false},
	} {
		if n := present.NewNotice(cardFor(t, tc.action)); n.Answerable != tc.answerable || strings.Contains(n.Body, "hunter2") {
			t.Errorf("%s: %+v", name, n)
		}
	}
}

func TestAnEditShowsItsDiff(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"unix": "one\ntwo\nthree\n", "windows": "one\r\ntwo\r\nthree\r\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const replaced = "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"
	for _, tc := range []struct {
		file       action.File
		note, text string
	}{
		{action.File{Path: "unix", Op: action.OpReplace, Old: "two", New: "2"}, "", replaced},
		{action.File{Path: "windows", Op: action.OpReplace, Old: "two", New: "2"}, "", replaced},
		{action.File{Path: "windows", Op: action.OpReplace, Old: "one\ntwo", New: "one\n2"}, "", replaced},
		{action.File{Path: "unix", Op: action.OpWrite, New: "one\n2\nthree\n"}, "", replaced},
		{action.File{Path: "new", Op: action.OpWrite, New: "x\n"}, "New file", "@@ -0,0 +1 @@\n+x\n"},
		{action.File{Path: "unix", Op: action.OpReplace, Old: "a", New: "b"}, "The text to replace was not found as given", "@@ -1 +1 @@\n-a\n+b\n"},
		{action.File{Path: "unix", Op: action.OpDelete}, "Deletes the file", "@@ -1,3 +0,0 @@\n-one\n-two\n-three\n"},
	} {
		got := cardFor(t, action.Action{Kind: action.KindEdit, Cwd: dir, Files: []action.File{tc.file}}).Subject.Diffs[0]
		if got.Note != tc.note || got.Text != tc.text {
			t.Errorf("%+v: got %q %q", tc.file, got.Note, got.Text)
		}
	}
}

func FuzzBriefIsOneSafeLine(f *testing.F) {
	f.Add("TOKEN='a\nb' curl -u x:y \x1b[0m\u202e", 20)
	f.Fuzz(func(t *testing.T, text string, limit int) {
		got := present.Brief(text, max(0, limit%1000))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Errorf("%q", got)
		}
	})
}
