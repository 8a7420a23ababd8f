package action_test

import (
	"os/exec"
	"strings"
	"testing"

	"byleave/backend/action"
)

func TestBashReadsACommandLineBackAsTheSameWords(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", `"$HOME"`, "`id`", "a;b", "a\nb", "*", "~", "#x", "{a,b}", "k=v", "caf\xe9", "é", `\`}
	out, err := exec.Command("bash", "-c", action.CommandLine(append([]string{"printf", `%s\0`}, words...))).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("got %q, %v\nwant %q", out, err, want)
	}
}

func TestAProgramNameIsNeverTakenForAVariableSetting(t *testing.T) {
	if got := action.CommandLine([]string{"A=b", "ls"}); got != "'A=b' ls" {
		t.Errorf("got %s", got)
	}
}
