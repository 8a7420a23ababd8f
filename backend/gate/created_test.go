package gate_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"byleave/backend/action"
	"byleave/backend/internal/gatetest"
)

func TestOnlyWhatASessionMadeIsItsCleanUp(t *testing.T) {
	for _, c := range []struct {
		// Each step is allowed and run. One after "other: " is another session's, and one after "denied: " is run by the person.
		steps         []string
		deletion      string
		isOnlyCleanUp bool
	}{
		{[]string{"echo 1 > scratch.txt"}, "rm scratch.txt", true},
		{[]string{"mkdir tmp", "echo 1 > tmp/a", "echo 2 >> tmp/a"}, "rm -r tmp", true},
		{[]string{"mkdir tmp", "echo 1 > tmp/a"}, "rm tmp/a", true},
		{[]string{"cp thesis.txt copy.txt"}, "rm copy.txt", true},
		{[]string{"echo 1 > a", "mv a b"}, "rm b", true},
		{[]string{"mkdir tmp"}, "echo 1 > tmp/a && rm -r tmp", true},

		{[]string{"echo 1 > scratch.txt"}, "rm scratch.txt thesis.txt", false},
		{[]string{"echo 1 >> thesis.txt"}, "rm thesis.txt", false},
		{[]string{"mkdir -p chapters"}, "rm -r chapters", false},
		{[]string{"echo 1 > chapters/new.txt"}, "rm -r chapters", false},
		{[]string{"other: echo 1 > scratch.txt"}, "rm scratch.txt", false},
		{[]string{"denied: echo 1 > scratch.txt"}, "rm scratch.txt", false},
		{[]string{"echo 1 > scratch.txt", "other: echo 2 >> scratch.txt"}, "rm scratch.txt", false},
		{[]string{"mkdir tmp", "other: echo 1 > tmp/a"}, "rm -r tmp", false},
		{[]string{"echo 1 > scratch.txt", "rm scratch.txt", "denied: echo 2 > scratch.txt"}, "rm scratch.txt", false},
		{[]string{"ln -s chapters link"}, "rm -r link/", false},
		{[]string{"mv thesis.txt scratch.txt"}, "rm scratch.txt", false},
		{[]string{"echo 1 > scratch.txt", "mv thesis.txt scratch.txt"}, "rm scratch.txt", false},
		{[]string{"mv thesis.txt scratch.txt", "echo 1 >> scratch.txt"}, "rm scratch.txt", false},
		{[]string{"git mv thesis.txt scratch.txt", "echo 1 >> scratch.txt"}, "rm scratch.txt", false},
		{[]string{"mkdir tmp", "mv thesis.txt tmp/", "touch tmp/thesis.txt"}, "rm -r tmp", false},
		{[]string{"touch a", "mv a b", "denied: echo 1 > a"}, "rm a", false},
		{[]string{"./tidy.sh notes.txt || true", "denied: echo 1 > notes.txt"}, "rm notes.txt", false},
		{[]string{"mkdir tmp", "mv thesis.txt tmp/"}, "rm -r tmp", false},
		{[]string{"mkdir tmp", "mv -t tmp chapters"}, "rm -r tmp", false},
		{[]string{"mkdir tmp", "git mv thesis.txt tmp/"}, "rm -r tmp", false},
		{[]string{"mkdir tmp", "mv *.txt tmp"}, "rm -r tmp", false},
		{[]string{"mkdir tmp", `mv "$(ls *.txt)" tmp`}, "rm -r tmp", false},
		{[]string{"mkdir tmp", `find chapters -type f -exec mv {} tmp \;`}, "rm -r tmp", false},
		{[]string{"mkdir tmp", `ls *.txt | xargs -I{} mv {} tmp`}, "rm -r tmp", false},
		{[]string{"mkdir tmp", `sh tidy.sh`}, "rm -r tmp", false},
		{[]string{"mkdir tmp", `perl -e 'rename "thesis.txt", "tmp/a"'`}, "rm -r tmp", false},
		{[]string{"mkdir tmp", "denied: mv thesis.txt tmp/"}, "rm -r tmp", false},
		{[]string{"mkdir tmp"}, "mv thesis.txt tmp/ && rm -r tmp", false},
		{[]string{"echo 1 > scratch.txt"}, "mv thesis.txt scratch.txt; rm scratch.txt", false},
	} {
		t.Run(strings.Join(append(c.steps, c.deletion), ", "), func(t *testing.T) {
			t.Parallel()
			w := gatetest.New(t)
			for _, name := range []string{"app/thesis.txt", "app/chapters/one.md"} {
				w.Write(name, "a year's work")
				w.Must(os.Chtimes(w.Path(name), time.Time{}, time.Now().Add(-time.Minute)))
			}
			w.Write("app/tidy.sh", "mv thesis.txt tmp/\n")
			w.Git("-C", "app", "add", "thesis.txt")
			for _, step := range c.steps {
				text, byOther := strings.CutPrefix(step, "other: ")
				text, denied := strings.CutPrefix(text, "denied: ")
				req, answer := w.Command("app", text), action.AnswerOnce
				if byOther {
					req.Caller.Session = "another"
				} else if denied {
					answer = action.AnswerDeny
				}
				w.Answer(answer, req)
				shell := exec.Command("sh", "-c", text)
				shell.Dir = w.App
				w.Must(shell.Run())
			}
			got := w.Expect("ask", w.Command("app", c.deletion))
			if (got.Class == action.Write) != c.isOnlyCleanUp || len(got.Answers) != 2 {
				t.Errorf("it is %s, and offers %v: %s", got.Class, got.Answers, got.Reason)
			}
		})
	}
}
