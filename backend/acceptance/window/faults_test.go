//go:build window

package window

import (
	"fmt"
	"testing"

	"byleave/backend/client"

	"byleave/backend/acceptance/rig"
)

func TestWithNoTrayRunningCardsStillWork(t *testing.T) {
	d := newBareDesktop(t)
	d.open()
	touch := d.Byleave("run", "--", "touch", "x")
	d.answer("wants to run touch", "Allow once")
	touch.Exits(0)
}

func TestAThousandCardsLeaveTheWindowUsable(t *testing.T) {
	d := newDesktop(t).open()
	for i := range 1000 {
		conn, err := client.Dial(d.Data)
		rig.Must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = fmt.Fprintf(conn, `{"op":"ask","caller":{"agent":"Codex","folder":%q},"action":{"kind":"command","cwd":%[1]q,"command":"make %d"}}`+"\n", d.Project, i)
		rig.Must(t, err)
	}
	d.tray("1,000 requests waiting")
	d.awaitNotifications("4") // the first three, and one for the rest
	d.Byleave("run", "--", "ls").Exits(0)
	d.press("Deny")
	d.tray("999 requests waiting")
	d.press("Activity")
	d.see("Denied")
}
