package rules_test

import (
	"errors"
	"os"
	"testing"

	"byleave/backend/action"
	"byleave/backend/internal/gatetest"
	"byleave/backend/store"
)

const settingsFile = ".byleave/byleave.toml"

func expectDefault(w *gatetest.World, want action.Mode) {
	w.T.Helper()
	if got := w.Book.DefaultMode(w.Book.Current()); got != want {
		w.T.Errorf("new sessions get %s, want %s", got, want)
	}
}

func TestTheDefaultModeBelongsToOneAccount(t *testing.T) {
	for name, choose := range map[string]func(*gatetest.World){
		"in the window": func(w *gatetest.World) { w.Must(w.Book.SetDefaultMode(action.ModeBypass)) },
		"in the file":   func(w *gatetest.World) { w.Write(settingsFile, `permission_mode = "bypass"`) },
		"for one run":   func(w *gatetest.World) { w.Mode = action.ModeBypass; w.Start(); w.Mode = "" },
	} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.New(t)
			choose(w)
			w.SignOut()
			w.SignIn()
			expectDefault(w, action.ModeBypass)
			w.SignOut()
			w.NewAccount()
			expectDefault(w, action.ModeManual)
			w.Expect("ask", w.Command("app", "touch x"))
			w.Must(w.Book.SetRetention(30))
			w.Start()
			expectDefault(w, action.ModeManual)
		})
	}
}

func TestOneAccountsModeLeavesAnothersAlone(t *testing.T) {
	w := gatetest.New(t)
	w.Must(w.Book.SetDefaultMode(action.ModePlan))
	w.SignOut()
	w.NewAccount()
	w.Must(w.Book.SetDefaultMode(action.ModeBypass))
	w.SignOut()
	w.SignIn()
	expectDefault(w, action.ModePlan)
}

func TestAnEditWhileSignedOutIsNotForANewAccount(t *testing.T) {
	w := gatetest.New(t)
	w.SignOut()
	w.Write(settingsFile, `permission_mode = "bypass"`)
	w.NewAccount()
	expectDefault(w, action.ModeManual)
}

func TestAMistakeInTheFileHandsNoModeToTheNextAccount(t *testing.T) {
	w := gatetest.New(t)
	w.Must(w.Book.SetDefaultMode(action.ModeBypass))
	w.Write(settingsFile, `permission_mode = bypass`)
	w.Expect("refuse", w.Command("app", "ls"))
	w.SignOut()
	w.NewAccount()
	w.Write(settingsFile, `permission_mode = "bypass"`)
	expectDefault(w, action.ModeManual)
}

func TestNothingChangesWhileSignedOut(t *testing.T) {
	w := gatetest.New(t)
	w.SignOut()
	for name, err := range map[string]error{
		"the default mode": w.Book.SetDefaultMode(action.ModeBypass), "a project's mode": w.Book.SetProjectMode("app", action.ModeBypass),
		"a pattern": w.Book.AllowPattern("app", "pytest *"), "retention": w.Book.SetRetention(1), "a rule": w.Book.RemoveRule("any"),
	} {
		if !errors.Is(err, store.ErrSignedOut) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := os.Stat(w.Path(settingsFile)); err == nil {
		t.Error("the settings were written")
	}
	w.SignIn()
	expectDefault(w, action.ModeManual)
}

func TestAModeMustBePermitted(t *testing.T) {
	w := gatetest.New(t)
	w.Book.TestSandbox = func() error { return errors.New("it leaks") }
	w.Organize("Acme", `forbidden_modes = ["bypass"]`)
	for _, mode := range []action.Mode{action.ModeBypass, action.ModeContained, "yolo", ""} {
		if w.Book.SetDefaultMode(mode) == nil || w.Book.SetProjectMode("app", mode) == nil {
			t.Errorf("%q was taken", mode)
		}
	}
	w.Write(settingsFile, `permission_mode = "bypass"`)
	w.Expect("ask", w.Command("app", "touch x"))
}

func TestAProjectsModeIsKeptLikeAChoice(t *testing.T) {
	w := gatetest.New(t)
	expect := func(want action.Mode) {
		t.Helper()
		if got := w.Book.OwnMode("app/src"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	w.Must(w.Book.SetProjectMode("app", action.ModeAcceptEdits))
	w.Must(w.Book.SetProjectMode("app", action.ModePlan))
	w.Start()
	expect(action.ModePlan)
	w.Organize("Acme", "")
	expect("")
	w.Switch("Personal")
	modes, err := w.Book.ProjectModes()
	w.Must(err)
	w.Must(w.Book.Revoke(modes[0].ID))
	expect("")
	w.Must(w.Book.SetProjectMode("app", action.ModeBypass))
	if w.Book.Restore(modes[0].ID) == nil {
		t.Error("Plan is said to be back")
	}
	expect(action.ModeBypass)
	w.SignOut()
	w.SignIn()
	expect("")
}
