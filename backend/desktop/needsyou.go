package desktop

import (
	"context"
	"os"
	"path/filepath"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/present"
)

// NeedsYou is the screen of waiting cards.
type NeedsYou struct{ app *App }

// Waiting names a card without its contents, which can be large.
type Waiting struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
	// Edition is that of the card's findings.
	Edition string `json:"edition"`
	Title   string `json:"title"`
	// Session and Call are as on the card.
	Session string `json:"session"`
	Call    string `json:"call"`
}

// Waiting lists the cards, oldest first.
func (n *NeedsYou) Waiting() []Waiting {
	cards := n.app.service.Desk.Cards()
	list := make([]Waiting, len(cards))
	for i, card := range cards {
		list[i] = Waiting{card.ID, card.Digest, card.Edition, card.Title, card.Session, card.Call}
	}
	return list
}

// Card returns a whole card.
func (n *NeedsYou) Card(id string) (*present.Card, error) {
	for _, card := range n.app.service.Desk.Cards() {
		if card.ID == id {
			return card, nil
		}
	}
	return nil, gate.ErrEnded
}

// Findings returns what a card has gained while it waits, without the rest of it.
func (n *NeedsYou) Findings(id string) (*present.Findings, error) {
	card, err := n.Card(id)
	if err != nil {
		return nil, err
	}
	return &card.Findings, nil
}

// Widen makes one of the changes that a card offers, and lets that card run by it.
func (n *NeedsYou) Widen(w gate.Widen) error { return n.app.service.Desk.Widen(w) }

// Answer answers a card.
func (n *NeedsYou) Answer(reply gate.Reply) error { return n.app.service.Desk.Answer(reply) }

// Trial is how the "Try it" request ended.
type Trial struct {
	Result action.Result `json:"result"`
	// Asked is set if a person answered, and not a rule or a choice.
	Asked   bool   `json:"asked"`
	Message string `json:"message"`
	Path    string `json:"path"`
}

// TryIt asks the gate to write a small file in the cache folder, and writes it if allowed.
func (n *NeedsYou) TryIt() (Trial, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return Trial{}, err
	}
	file := action.File{Path: filepath.Join(cache, "byleave", "hello.txt"), Op: action.OpWrite, New: "Hello from Byleave.\n"}
	outcome := n.app.service.Gate.Ask(context.Background(), &gate.Request{
		Caller: action.Caller{Agent: "The demo", Folder: "/", Purpose: "Show what a card looks like. The file is harmless."},
		Action: action.Action{Kind: action.KindEdit, Cwd: cache, Files: []action.File{file}},
	})
	trial := Trial{Result: outcome.Result, Asked: outcome.Answer != "", Message: outcome.Message, Path: file.Path}
	if outcome.Result != action.Allowed {
		return trial, nil
	}
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o700); err != nil {
		return trial, err
	}
	return trial, os.WriteFile(file.Path, []byte(file.New), 0o600)
}
