package terminal

import (
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/present"
)

// shortcuts gives the key of each answer that has one.
func shortcuts(card *present.Card) map[action.Answer]string {
	if card.Class == action.Device {
		return map[action.Answer]string{action.AnswerDeny: "s", action.AnswerOnce: "f", action.AnswerSession: "a"}
	}
	return map[action.Answer]string{action.AnswerDeny: "n", action.AnswerOnce: "y", action.AnswerAlways: "a"}
}

// repeatDelay is longer than desktops wait, by default, before they repeat a key that is held down.
const repeatDelay = 750 * time.Millisecond

// mayBeHeld notes a key, and reports whether it could be the last one repeating. A terminal sends
// both alike, and a held key would answer each card in turn. Keys that only move may repeat.
func (m *model) mayBeHeld(key string) bool {
	again := key == m.lastKey && time.Since(m.lastKeyAt) < repeatDelay
	m.lastKey, m.lastKeyAt = key, time.Now()
	return again && key != "up" && key != "down" && key != "tab"
}

func (m *model) answerKey(key string) {
	card := m.card
	switch key {
	case "up":
		m.cursor = max(m.cursor-1, 0)
	case "down":
		m.cursor = min(m.cursor+1, len(choices(card))-1)
	case "enter":
		if m.cursor < len(card.Offers) {
			m.answer(card, card.Offers[m.cursor], "")
		} else {
			m.widen(card, card.Widenings[m.cursor-len(card.Offers)])
		}
	case "e":
		if card.Evidence != nil && !card.Evidence.Pending {
			m.print(renderEvidence(card.Evidence))
		}
	case "n", "esc":
		m.answer(card, card.Offers[0], "")
	case "d":
		m.prompt = &prompt{label: "Deny, with this note to the agent: ", submit: func(note string) { m.answer(card, card.Offers[0], note) }}
	case "c":
		if card.ConnectFirst {
			m.connect(card.Subject.Connector)
		}
	case "j":
		if card.Subject.Exact != "" {
			m.print(card.Subject.Exact)
		}
	case "tab":
		if len(m.cards) > 1 {
			m.show(m.cards[(m.position()+1)%len(m.cards)])
		}
	default:
		for _, offer := range card.Offers {
			if shortcuts(card)[offer.Answer] == key {
				m.answer(card, offer, "")
			}
		}
	}
}

func (m *model) answer(card *present.Card, offer present.Offer, note string) {
	err := m.service.Desk.Answer(gate.Reply{ID: card.ID, Digest: card.Digest, Answer: offer.Answer, Note: note})
	m.answered(card, err, offer.Label)
}

func (m *model) answered(card *present.Card, err error, how string) {
	m.report(err, "→ "+how)
	if err == nil && m.card != nil && m.card.ID == card.ID {
		m.card = nil
	}
}

// widen asks for a confirmation, after the pattern if there is one to edit.
func (m *model) widen(card *present.Card, w present.Widening) {
	confirm := func(pattern string) {
		what := strings.TrimSuffix(w.Label, "…")
		if w.Mode == "" {
			what = "Allow the pattern " + present.EscapeLine(pattern)
		}
		m.prompt = &prompt{label: what + "? (y/n) ", confirm: true, submit: func(string) {
			m.answered(card, m.service.Desk.Widen(gate.Widen{ID: card.ID, Digest: card.Digest, Mode: w.Mode, Pattern: pattern}), what)
		}}
	}
	m.print(bold.Render(w.Question) + " " + w.Consequence)
	if w.Mode == "" {
		m.prompt = &prompt{label: "Pattern (Enter goes on, Esc cancels): ", text: w.Pattern, submit: confirm}
	} else {
		confirm("")
	}
}

// prompt is a line being typed. With confirm, the first key ends it, and only y submits.
// A sudden one did not follow directly on a key.
type prompt struct {
	label, text             string
	secret, confirm, sudden bool
	submit                  func(text string)
}

func (p *prompt) line() string {
	if p.secret {
		return p.label + strings.Repeat("•", utf8.RuneCountInString(p.text)) + "█"
	}
	return p.label + present.EscapeLine(p.text) + "█"
}

func (m *model) edit(key tea.KeyPressMsg) {
	p := m.prompt
	switch name := key.String(); {
	case p.confirm && !strings.EqualFold(key.Text, "y"):
		m.closePrompt()
		m.print("Nothing was changed.")
	case p.confirm || name == "enter":
		m.closePrompt()
		p.submit(p.text)
	case name == "esc":
		m.closePrompt()
	case name == "backspace":
		_, size := utf8.DecodeLastRuneInString(p.text)
		p.text = p.text[:len(p.text)-size]
	default:
		p.text += key.Text
	}
}

// closePrompt hands the keys back to the card, which may have arrived while the person was typing.
func (m *model) closePrompt() { m.prompt, m.shownAt = nil, time.Now() }
