package assistant

import (
	"strings"
	"testing"
	"unicode/utf8"

	"byleave/backend/store"
)

func TestTrimmingDropsOldExchangesAndThenShortensResults(t *testing.T) {
	long := strings.Repeat("x", 5000)
	turns := []Turn{
		{FromUser: true, Text: long}, {Text: long},
		{FromUser: true, Text: "now"}, {Calls: []store.Message{{Text: long}}}, {Calls: []store.Message{{Text: long}}},
	}
	if got, whole := fit(turns, 30_000); !whole || len(got) != 5 {
		t.Errorf("trimmed what fits, to %d turns", len(got))
	}
	got, whole := fit(turns, 6000)
	if whole || len(got) != 3 || got[0].Text != "now" || got[2].Calls[0].Text != long || sizeOf(got) > 6000 {
		t.Errorf("got %d turns of %d bytes", len(got), sizeOf(got))
	}
	if got, _ := fit(turns, 0); len(got) != 3 || turns[3].Calls[0].Text != long {
		t.Error("a call was forgotten, or the conversation itself was changed")
	}
}

func FuzzWhatAModelSendsStaysBoundedText(f *testing.F) {
	f.Add("run_command", `{"command":"ls"}`)
	f.Add(suggestTool, `{"steps":["a\nb",1,"c","d","e"]}`)
	f.Add("é/..", strings.Repeat("é", 1000))
	f.Fuzz(func(t *testing.T, tool, text string) {
		if clipped := clip(text, shortestResult); len(clipped) > shortestResult || !utf8.ValidString(clipped) {
			t.Errorf("clipped to %q", clipped)
		}
		call := &store.Message{Tool: wireName(tool), Arguments: text}
		if summary := summarize(call); strings.Count(summary, "\n") > 2 || notInNames.MatchString(call.Tool) || len(call.Tool) > 64 {
			t.Errorf("got %q, %q", call.Tool, summary)
		}
	})
}
