//go:build window

package window

import (
	"testing"
	"time"

	"byleave/backend/acceptance/rig"
	"byleave/backend/present"
)

// ask runs a command, and waits until its card takes input.
func (d *desktop) ask(program, file string) *rig.Process {
	d.T.Helper()
	run := d.Byleave("run", "--", program, file)
	d.see(program + " " + file)
	settle()
	return run
}

func settle() { time.Sleep(2 * present.SettleTime) }

func TestOneKeyPressGivesOneAnswer(t *testing.T) {
	d := newBareDesktop(t).open()
	d.Write("thesis.txt", "years of work")
	const note = "Note to the agent, sent with Deny"

	t.Log("Ctrl+Enter in the second card's note denies that card alone")
	remove := d.ask("rm", "thesis.txt")
	touch := d.ask("touch", "noted")
	d.drive("keys", "Down", "Down", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter")
	d.drive("type", note, "later")
	d.drive("keys", "Ctrl+Enter")
	rig.Contains(t, touch.Exits(77).Stderr(), "later")

	t.Log("a held shortcut answers the card with the focus, and no next one")
	touch = d.ask("touch", "held")
	d.drive("keys", "Down", "Down")
	d.drive("hold", "Ctrl+Enter")
	touch.Exits(0)

	t.Log("in the bar of ticked cards it answers those alone")
	touch = d.ask("touch", "ticked")
	d.drive("keys", "Down", "Down", "Tab", "Space")
	d.drive("focus", "Allow 1 once")
	d.drive("keys", "Ctrl+Enter")
	touch.Exits(0)

	t.Log("a held Enter opens a note without sending it, and Ctrl+Enter there denies a lone card")
	settle()
	d.drive("focus", "Add a note")
	d.drive("hold", "Enter")
	d.drive("type", note, "never")
	d.drive("keys", "Ctrl+Enter")
	rig.Contains(t, remove.Exits(77).Stderr(), "never")
	d.Exists("thesis.txt", true)
}

func TestMovingAndDoubleClickingChangeNoMoreThanWasMeant(t *testing.T) {
	d := newBareDesktop(t).open()
	for _, file := range []string{"a", "b"} {
		touch := d.ask("touch", file)
		d.answer("touch "+file, "Always allow")
		touch.Exits(0)
	}

	d.press("Settings")
	d.drive("focus", "Ask before changes")
	d.drive("keys", "Down", "Down", "Esc")
	d.Exists("../.byleave/byleave.toml", false)

	d.press("Remembered")
	d.drive("double-click", "Revoke touch b")
	settle()
	d.see("Undo removing touch b")
	d.Byleave("run", "--", "touch", "a").Exits(0)
	d.press("Undo")
	d.see("Revoke touch b")
	d.Byleave("run", "--", "touch", "b").Exits(0)
}
