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
	synctest.Test(t, func(t *testing.T) {
		m := &model{asked: 1, replied: 1}
		takes := func() bool {
			m.noteDrawn()
			time.Sleep(time.Minute)
			m.press(tea.KeyPressMsg{Code: tea.KeyDown})
			return m.cursor > 0
		}
		m.show(&present.Card{Subject: &present.Subject{}, Offers: make([]present.Offer, 3)})
		if takes() {
			t.Fatal("it took a key before it was written")
		}
		m.flush()
		if takes() {
			t.Fatal("it took a key while it was being written")
		}
		m.printing = false
		if takes() {
			t.Fatal("it took a key before the terminal had caught up")
		}
		m.replied++
		if !takes() {
			t.Error("it took no key once it was drawn")
		}
	})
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
