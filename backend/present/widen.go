package present

import (
	"fmt"
	"path/filepath"

	"byleave/backend/action"
)

// Widenable says which changes would quiet cards like one.
type Widenable struct {
	// Pattern is an Allow pattern that would cover the card, if there is one.
	Pattern                string
	AcceptEdits, Contained bool
}

// Widening is such a change, with the words of its confirmation.
type Widening struct {
	// Mode is empty for an Allow pattern.
	Mode    action.Mode `json:"mode"`
	Pattern string      `json:"pattern"`
	Label   string      `json:"label"`
	Covers  string      `json:"covers"`
	// Question heads the confirmation, Consequence says what follows, and Confirm is its button.
	Question    string `json:"question"`
	Consequence string `json:"consequence"`
	Confirm     string `json:"confirm"`
}

func widenings(w Widenable, project string) []Widening {
	name := EscapeLine(filepath.Base(project))
	const others = " Other cards that are waiting still need your answer."
	list := []Widening{}
	if w.Pattern != "" {
		list = append(list, Widening{
			Pattern: w.Pattern, Label: "Allow a pattern…", Covers: fmt.Sprintf("Commands like “%s”, in %s.", Clip(w.Pattern, nameLimit), name),
			Question: "Allow a pattern in " + name + "?", Confirm: "Add and run",
			Consequence: "This command runs now. From then on, ordinary commands that match run in " + name +
				" without a card, even if their scripts change. Destructive ones still ask. A * stands for any words.",
		})
	}
	if w.AcceptEdits {
		list = append(list, Widening{
			Mode: action.ModeAcceptEdits, Label: action.ModeAcceptEdits.Label() + "…", Covers: "Edits inside the project, for this session.",
			Question: "Auto-approve file edits for this session?", Confirm: "Turn on and run",
			Consequence: "This edit is made now. Until the session ends, reads and its edits inside the project need no card. Deleting and other commands still ask." + others,
		})
	}
	if w.Contained {
		list = append(list, Widening{
			Mode: action.ModeContained, Label: "Use Contained in this project…", Covers: "Edits, and commands in a sandbox, in " + name + ".",
			Question: "Use Contained in " + name + "?", Confirm: "Turn on and run",
			Consequence: "This request runs now, under that mode. In this session and in new ones in " + name +
				", edits need no card, nor do commands, which run in a sandbox. What is destructive or acts outside the project still asks." + others,
		})
	}
	return list
}
