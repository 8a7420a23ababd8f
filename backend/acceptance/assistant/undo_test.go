package assistant

import (
	"fmt"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/assistant"
	"byleave/backend/store"
)

func TestAChatsCommandsAndEditsAreUndone(t *testing.T) {
	m := newMachine(t, assistant.OpenAI)
	m.Write("notes", "first")
	// The calls of one turn run side by side, in no set order.
	m.script(command("touch made"))
	m.ended(m.chat("bypass", call{"edit_file", `{"path":"notes","old":"first","new":"second"}`}), store.Call)
	m.Holds("notes", "second")
	m.Write("diary", "typed by the person")
	rig.Contains(t, m.Undo(fmt.Sprint(m.Log()[0].Seq)), "remove  diary  [Changed by you or another program]\nremove  made\nrevert  notes")
	m.Holds("notes", "first")
	m.Exists("made", false)
	m.Undo()
	m.Holds("diary", "typed by the person")
}
