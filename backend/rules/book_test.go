package rules_test

import (
	"errors"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/internal/gatetest"
	"byleave/backend/judge"
	"byleave/backend/rules"
	"byleave/backend/store"
)

func onlyChoice(w *gatetest.World) string {
	w.T.Helper()
	choices, err := w.Book.Choices("", 10)
	if err != nil || len(choices) != 1 {
		w.T.Fatalf("got %d choices, %v", len(choices), err)
	}
	return choices[0].ID
}

func execute(w *gatetest.World, statement string) {
	w.T.Helper()
	w.Must(w.Store.Update(func(tx *store.Tx) { tx.Exec(statement) }))
}

var jira = rules.ToolScope{Connector: "jira"}

func TestEveryChangeIsLoggedWithItsActor(t *testing.T) {
	w := gatetest.New(t)
	w.Ask(w.Command("app", "ls")).Outcome()
	var id string
	deny := judge.Rule{Source: judge.SourceUser, Effect: judge.Deny, Target: judge.TargetCommand, Pattern: "git push"}
	for _, c := range []struct {
		agent, saying string
		change        func() error
	}{
		{"Codex", "deny command git push", func() error { return w.Book.Restrict("Codex", deny) }},
		{"", "Removed the rule", func() error { id = w.Book.Restrictions()[0].ID; return w.Book.RemoveRule(id) }},
		{"", "Restored the rule", func() error { return w.Book.Restore(id) }},
		{"", "Allow pattern", func() error { return w.Book.AllowPattern("app", "pytest *") }},
		{"", "Revoked", func() error { id = onlyChoice(w); return w.Book.Revoke(id) }},
		{"", "Restored", func() error { return w.Book.Restore(id) }},
		{"", "tool rule of jira", func() error {
			return w.Book.SetToolRules(jira, []rules.ToolRule{{Tool: "create", Effect: judge.Allow}})
		}},
		{"", "new sessions to Plan", func() error { return w.Book.SetDefaultMode(action.ModePlan) }},
		{"", "app to Plan", func() error { return w.Book.SetProjectMode("app", action.ModePlan) }},
		{"", "session of Codex to Plan", func() error { return w.Desk.SetSessionMode(w.Desk.Sessions()[0].ID, action.ModePlan) }},
		{"", "log_retention_days", func() error { return w.Book.SetRetention(30) }},
		{"byleave.toml", "Don't ask", func() error { w.Write(settingsFile, `permission_mode = "bypass"`); w.Book.Current(); return nil }},
		{"", "signed out", func() error { w.SignOut(); return nil }},
		{"", "is signed in", func() error { w.SignIn(); return nil }},
	} {
		before := len(w.Rows())
		w.Must(c.change())
		rows := w.Rows()[before:]
		if len(rows) != 1 || rows[0].Kind != audit.KindChange || rows[0].Agent != c.agent || (rows[0].DecidedBy == "person") != (c.agent == "") ||
			!strings.Contains(rows[0].Summary, c.saying) || strings.Contains(rows[0].Summary, "pytest") {
			t.Errorf("%s: got %+v", c.saying, rows)
		}
	}
	if w.Book.Restrict("", deny) == nil {
		t.Error("a change with no actor was made")
	}
}

func TestAChangeThatCannotBeLoggedIsNotMade(t *testing.T) {
	w := gatetest.New(t)
	w.Restrict(judge.Deny, judge.TargetCommand, "git push")
	execute(w, `CREATE TRIGGER full BEFORE INSERT ON log BEGIN SELECT raise(ABORT, 'the disk is full'); END`)
	if w.Book.RemoveRule(w.Book.Restrictions()[0].ID) == nil || w.Book.AllowPattern("app", "pytest *") == nil ||
		w.Book.SetDefaultMode(action.ModeBypass) == nil || w.Book.SetRetention(1) == nil {
		t.Error("a change is said to be made")
	}
	if days := w.Book.Current().Settings.RetentionDays; days != 0 {
		t.Errorf("the log is kept for %d days", days)
	}
	expectDefault(w, action.ModeManual)
	execute(w, `DROP TRIGGER full`)
	w.Start()
	w.Expect("refuse", w.Command("app", "git push"))
	w.Expect("ask", w.Command("app", "pytest"))
}

func TestAVerdictIsNotCommittedUnderReplacedRules(t *testing.T) {
	w := gatetest.New(t)
	before := w.Book.Current()
	w.Restrict(judge.Deny, judge.TargetCommand, "git push")
	for _, err := range []error{w.Book.While(before, func() error { return nil }), w.Book.Remember(before, nil, audit.Decision{})} {
		if !errors.Is(err, rules.ErrStale) {
			t.Errorf("got %v", err)
		}
	}
}

func TestARemovedRuleComesBack(t *testing.T) {
	w := gatetest.New(t)
	push := w.Command("app", "git push")
	w.Restrict(judge.Deny, judge.TargetCommand, "git push")
	w.Restrict(judge.Ask, judge.TargetCommand, "git push")
	w.Restrict(judge.Ask, judge.TargetCommand, "make")
	id := w.Book.Restrictions()[0].ID
	w.Must(errors.Join(w.Book.RemoveRule(id), w.Book.RemoveRule(id)))
	w.Expect("ask", push)
	w.Must(errors.Join(w.Book.Restore(id), w.Book.Restore(id)))
	w.Expect("refuse", push)
	if got := w.Book.Restrictions(); len(got) != 2 {
		t.Errorf("got %+v", got)
	}

	// An Ask that comes back does not replace a later Deny.
	id = w.Book.Restrictions()[0].ID
	w.Must(w.Book.RemoveRule(id))
	w.Restrict(judge.Deny, judge.TargetCommand, "make")
	w.Must(w.Book.Restore(id))
	w.Expect("refuse", w.Command("app", "make"))
}

func TestARevokedChoiceComesBackOnlyWhereItWas(t *testing.T) {
	for name, allow := range map[string]func(*gatetest.World){
		"an answer": func(w *gatetest.World) { w.Answer(action.AnswerAlways, w.Command("app", "cargo build")) },
		"a pattern": func(w *gatetest.World) { w.Must(w.Book.AllowPattern("app", "cargo *")) },
	} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.New(t)
			build := w.Command("app", "cargo build")
			allow(w)
			id := onlyChoice(w)
			w.Must(errors.Join(w.Book.Revoke(id), w.Book.Revoke(id)))
			w.Expect("ask", build)
			w.Must(errors.Join(w.Book.Restore(id), w.Book.Restore(id)))
			w.Start()
			w.Expect("run", build)

			for _, leave := range []func(){func() { w.Organize("Acme", "") }, func() { w.SignOut(); w.SignIn() }} {
				id := onlyChoice(w)
				w.Must(w.Book.Revoke(id))
				if leave(); w.Book.Restore(id) == nil {
					t.Error("it came back in another sign-in")
				}
				w.Expect("ask", build)
				allow(w)
			}
		})
	}
}

func TestAnAllowOnAToolThatChangedDoesNotComeBack(t *testing.T) {
	w := gatetest.New(t)
	w.Must(w.Book.SetToolRules(jira, []rules.ToolRule{{Tool: "create", Effect: judge.Allow}}))
	id := onlyChoice(w)
	w.Must(w.Book.Revoke(id))
	w.Must(w.Book.ChangeConnector(&store.Connector{Name: "jira", OwnerID: w.Gate.Who().User}, []string{"create"}, store.Change{By: "jira", Write: func(*store.Tx) {}}))
	if w.Book.Restore(id) == nil {
		t.Error("it came back")
	}
}

func TestACopyOfTheDataFolderHoldsNoChoices(t *testing.T) {
	w := gatetest.New(t)
	w.Answer(action.AnswerAlways, w.Command("app", "cargo build"))
	w.Restrict(judge.Deny, judge.TargetCommand, "git push")
	w.Device = "another"
	w.Start()
	w.Expect("ask", w.Command("app", "cargo build"))
	w.Expect("refuse", w.Command("app", "git push"))
}

func TestADamagedRuleRefusesEverythingUntilItIsRemoved(t *testing.T) {
	w := gatetest.New(t)
	w.Restrict(judge.Deny, judge.TargetCommand, "git push")
	execute(w, `UPDATE rules SET pattern = 'git "push'`)
	w.Start()
	w.Expect("refuse", w.Command("app", "ls"))
	// Those who wait for a change look at the rules when they hear of one, so looking must not be one.
	if state := w.Book.Current(); state != w.Book.Current() {
		t.Error("each look replaces the state")
	}
	w.Must(w.Book.AllowPattern("app", "git *"))
	w.Expect("refuse", w.Command("app", "git push"))
	w.Must(w.Book.RemoveRule(w.Book.Restrictions()[0].ID))
	w.Expect("run", w.Command("app", "ls"))
}
