package terminal

import (
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"byleave/backend/present"
)

func TestANewCardIgnoresKeysAtFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &model{card: &present.Card{Offers: make([]present.Offer, 3)}, shownAt: time.Now()}
		for _, pause := range []time.Duration{399 * time.Millisecond, time.Millisecond} {
			time.Sleep(pause)
			m.press(tea.KeyPressMsg{Code: tea.KeyDown})
		}
		if m.cursor != 1 {
			t.Errorf("it took %d of the two keys, want the second alone", m.cursor)
		}
	})
}

func TestACardTakesNoKeysUntilItIsDrawn(t *testing.T) {
	for name, reply := range map[string]tea.Msg{"by its own reply": tea.CursorPositionMsg{}, "by a probe, when that is lost": tea.TerminalVersionMsg{}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := &model{asked: 1, replied: 1}
				takes := func() bool {
					time.Sleep(time.Minute)
					m.probe()
					m.press(tea.KeyPressMsg{Code: tea.KeyDown})
					return m.cursor > 0
				}
				m.show(&present.Card{Subject: &present.Subject{}, Offers: make([]present.Offer, 3)})
				m.flush()
				if takes() {
					t.Fatal("it took a key while it was being written")
				}
				m.noteProgress(printedMsg{})
				if takes() {
					t.Fatal("it took a key before the terminal had caught up")
				}
				m.noteProgress(reply)
				if !takes() {
					t.Error("it took no key once it was drawn")
				}
			})
		})
	}
}

func TestAHeldKeyCountsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &model{}
		for i, step := range []struct {
			pause time.Duration
			key   string
			held  bool
		}{
			{0, "y", false}, {660, "y", true}, {40, "y", true}, {700, "y", true}, {750, "y", false},
			{10, "n", false}, {10, "down", false}, {10, "down", false},
		} {
			time.Sleep(step.pause * time.Millisecond)
			if got := m.mayBeHeld(step.key); got != step.held {
				t.Errorf("key %d (%s): held is %v", i, step.key, got)
			}
		}
	})
}

func TestAQuestionFromTheBackgroundIgnoresKeysAtFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, confirmed := &model{}, false
		confirms := func(pause time.Duration) bool {
			time.Sleep(pause)
			m.press(tea.KeyPressMsg{Code: 'y', Text: "y"})
			return confirmed
		}
		m.ask(confirmMsg{text: "Policy", confirmed: func() { confirmed = true }})
		if confirms(time.Minute) {
			t.Fatal("it took a key before it was drawn")
		}
		time.Sleep(time.Minute)
		m.flush()
		m.noteProgress(printedMsg{})
		if confirms(present.SettleTime / 2) {
			t.Fatal("it took a key as it appeared")
		}
		if !confirms(time.Second) {
			t.Error("it took no key once it had settled")
		}
	})
}
