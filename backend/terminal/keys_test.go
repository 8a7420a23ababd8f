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
