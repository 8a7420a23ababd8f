package classify

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"byleave/backend/action"
)

func FuzzCommand(f *testing.F) {
	for _, line := range cases(f, "commands.txt") {
		_, text, _ := strings.Cut(line, " ")
		f.Add(text)
	}
	m := newMachine(f)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Words(text)
		for _, shell := range []action.Shell{"", action.PowerShell} {
			parts, err := Action(&action.Action{Kind: action.KindCommand, Command: text, Shell: shell, Cwd: m.Project}, m.Env)
			if !checkShape(t, parts, err) {
				return
			}
		}
		// A backslash at the end may leave the command incomplete; a blank line completes it.
		if strings.HasSuffix(text, `\`) {
			text += "\n"
		}
		parts, err := Action(&action.Action{Kind: action.KindCommand, Command: text + "\nrm x", Cwd: m.Project}, m.Env)
		if !errors.Is(err, ErrLimit) && action.ClassOf(parts) != action.Destructive {
			t.Errorf("%q hides the next line: got %s and %v", text, action.ClassOf(parts), err)
		}
	})
}

func FuzzTool(f *testing.F) {
	for _, line := range cases(f, "tools.txt") {
		fields := append(strings.SplitN(line, "|", 4), "{}")
		f.Add(fields[1], fields[2], fields[3])
	}
	m := newMachine(f)
	f.Fuzz(func(t *testing.T, name, description, arguments string) {
		a := toolAction(name, arguments)
		a.Tool.Description = description
		parts, err := Action(&a, m.Env)
		if checkShape(t, parts, err) && parts[0].Class.Rank() < ToolClass(a.Tool).Rank() {
			t.Errorf("the arguments lowered the class to %s", parts[0].Class)
		}
	})
}

// checkShape reports whether there are parts, which must then be well formed.
func checkShape(t *testing.T, parts []action.Part, err error) bool {
	t.Helper()
	if errors.Is(err, errFault) || err == nil && len(parts) == 0 {
		t.Fatalf("got no parts and error %v", err)
	}
	for _, part := range parts {
		if part.Class.Rank() < 0 || part.Why == "" || part.Class == action.Destructive && part.Key != "" ||
			part.Class == action.Device && part.Flash == nil || part.ProjectEdit && part.Class != action.Write {
			t.Errorf("malformed part %+v", part)
		}
	}
	return err == nil
}

func TestWrappingNeverLowersAClass(t *testing.T) {
	m := newMachine(t)
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	wrappers := []func(string) string{
		func(s string) string { return "( " + s + "\n)" },
		func(s string) string { return "ls && {\n" + s + "\n} | cat" },
		func(s string) string { return "echo \"$( " + s + "\n)\"" },
		func(s string) string { return "if true; then " + s + "\nfi" },
		func(s string) string { return "for i in 1 2; do " + s + "\ndone" },
		func(s string) string { return "timeout 5 bash -c " + quote(s) },
		func(s string) string { return "ssh host " + quote(s) },
		func(s string) string { return "eval " + quote(s) },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, line := range cases(t, "commands.txt") {
		class, text, _ := strings.Cut(line, " ")
		for range 3 {
			text = wrappers[random.IntN(len(wrappers))](text)
			if got := action.ClassOf(m.command(text)); got.Rank() < action.Class(class).Rank() {
				t.Errorf("%s: got %s, want at least %s", text, got, class)
			}
		}
	}
}
