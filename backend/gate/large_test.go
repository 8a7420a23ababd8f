package gate_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"byleave/backend/action"
	"byleave/backend/internal/gatetest"
)

// fill gives a folder the files from one number up to another. They are links, which are quicker to make.
func fill(w *gatetest.World, folder string, from, to int) {
	name := func(i int) string { return w.Path(fmt.Sprint(folder, "/", i, ".png")) }
	for i := from; i < to; i++ {
		if i%1000 == 0 {
			w.Write(name(i), "")
		} else {
			w.Must(os.Link(name(i-i%1000), name(i)))
		}
	}
}

func TestALargeFolderIsNeverRefused(t *testing.T) {
	w := gatetest.New(t)
	fill(w, "app/images", 0, 1000)
	var cards []*gatetest.Pending
	for range 50 {
		cards = append(cards, w.Send(w.Command("app", "optipng images/*.png")))
	}
	w.Answer(action.AnswerAlways, w.Command("app", "cargo build"))
	w.Until("fifty cards", func() bool { return w.Gate.Status().Waiting == len(cards) })
	w.Must(w.Book.AllowPattern("app", "pytest *"))
	w.Expect("run", w.Command("app", "cargo build"))
	for i, card := range w.Desk.Cards() {
		cards[i].Card = card
		w.Must(cards[i].Reply(action.AnswerDeny))
	}

	fill(w, "app/images", 1000, 60_000)
	for _, text := range []string{"mv images data", "rg x images", "cp -r images copy", "ls images/*", "rm -r images"} {
		if got := w.Gate.Check(t.Context(), w.Command("app", text), ""); got.Verdict == "refuse" || got.Verdict == "run" && got.Class != action.Read {
			t.Errorf("%s: %s: %s", text, got.Verdict, got.Reason)
		}
	}
	w.Write("app/images/z/.env", "KEY=1")
	w.Expect("ask", w.Command("app", "grep -r x images"))
}

func TestACardCountsEveryReplacementInALargeFile(t *testing.T) {
	w := gatetest.New(t)
	const lines = 800_000
	text := strings.Repeat("colour = red\n", lines)
	w.Write("app/big.txt", text)
	edit := action.File{Path: "big.txt", Op: action.OpReplace, Old: "colour", New: "color", All: true}
	card := w.Ask(w.Act("app", action.Action{Kind: action.KindEdit, Files: []action.File{edit}})).Card
	shown := fmt.Sprintf("%+v", card.Subject.Diffs)
	if strings.Contains(shown, "not found") || !strings.Contains(strings.ReplaceAll(shown, ",", ""), fmt.Sprint(lines)) {
		t.Errorf("the card shows %.500s", shown)
	}
	if edit.Apply(text) != strings.Repeat("color = red\n", lines) {
		t.Error("not every line is replaced")
	}
}
