//go:build window

package window

import (
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
)

type object = map[string]any

func TestTheMainJob(t *testing.T) {
	d := newDesktop(t).open()
	d.Write("notes", "hello")
	// The server starts only if its secret reaches it, which after the restart means from the keyring.
	add := d.Byleave("connector", "add", "files", "--env", "FILES_TOKEN=hunter2", "--",
		"sh", "-c", `test "${#FILES_TOKEN}" = 7 && exec "$0" "$1"`, rig.Installed(t, "mcp-server-filesystem"), d.Project)
	d.answer("wants to add the connector “files”", "Allow once")
	add.Exits(0)
	if d.Stored([]byte("hunter2")) {
		t.Error("the data folder holds the connector's secret")
	}
	agent := d.Agent("files")
	mkdir := func(name string) int { return agent.Call("create_directory", object{"path": d.Path(name)}) }
	const mkdirTitle = "Claude Code wants to create a directory in Files"

	t.Log("a read runs unasked")
	rig.Contains(t, agent.Succeeds(agent.Call("read_text_file", object{"path": d.Path("notes")})), "hello")

	t.Log("Deny creates nothing")
	call := mkdir("denied")
	d.answer(mkdirTitle, "Deny")
	agent.Fails(call, "denied")
	d.Exists("denied", false)

	t.Log("Always allow holds across a restart")
	call = mkdir("allowed")
	d.answer(mkdirTitle, "Always allow")
	agent.Succeeds(call)
	touch := d.Byleave("run", "--", "touch", "touched")
	d.answer("wants to run touch", "Always allow")
	touch.Exits(0)
	agent = d.open().Agent("files")
	agent.Succeeds(mkdir("remembered"))
	d.Exists("remembered", true)

	t.Log("destructive actions have no Always allow")
	onlyOnce := func(title string) {
		d.see(title)
		if buttons := d.drive("buttons"); strings.Contains(buttons, "Always") || strings.Contains(buttons, "More answers") {
			t.Errorf("the window offers:\n%s", buttons)
		}
		d.answer(title, "Allow once")
	}
	call = agent.Call("write_file", object{"path": d.Path("notes"), "content": "new"})
	onlyOnce("wants to write a file")
	agent.Succeeds(call)
	remove := d.Byleave("run", "--", "rm", "notes")
	onlyOnce("wants to delete notes")
	remove.Exits(0)

	asksAfresh := func() {
		t.Helper()
		touch := d.Byleave("run", "--", "touch", "touched")
		d.answer("wants to run touch", "Deny")
		touch.Exits(77)
	}
	t.Log("another organization is asked afresh, and the tray switches back")
	d.press("Account", "New organization")
	d.drive("type", "Name", "acme")
	d.press("Create and switch")
	d.tray("acme")
	asksAfresh()
	d.tray("Personal")()
	d.see("Account: Personal")
	d.Byleave("run", "--", "touch", "touched").Exits(0)

	t.Log("another user is asked afresh")
	d.tray("Sign out…")()
	d.see("Erases 2 remembered choices")
	d.press("Sign out")
	d.see("You are signed out")
	d.Byleave("run", "--", "ls").Exits(77)
	d.press("New local account")
	d.drive("type", "Name", "guest")
	d.drive("type", "Passphrase", "correcthorse")
	d.drive("type", "Passphrase again", "correcthorse")
	d.press("Create and sign in")
	d.see("Account: Personal guest")
	asksAfresh()

	t.Log("after sign-out everything asks again")
	d.press("Account", "Sign out…")
	d.see("Sign out of Byleave?")
	d.press("Sign out", "Sign in as")
	d.see("Nothing needs you")
	asksAfresh()
	call = mkdir("again")
	d.answer(mkdirTitle, "Deny")
	agent.Fails(call, "denied")
}

func TestNotificationsAndTheTray(t *testing.T) {
	d := newDesktop(t).open()
	d.Output("wmctrl", "-c", "Byleave")
	rig.Eventually(t, "the window to close", func() bool { return !d.windowIsOpen() })

	t.Log("an action answers the card, with the window closed")
	touch := d.Byleave("run", "--", "touch", "<b>&")
	d.tray("1 request waiting")
	rig.Contains(t, d.pick("Allow once"), "#Deny", "#Always allow", "#Open")
	touch.Exits(0)
	rig.Contains(t, d.Output("dunstctl", "history"), "&lt;b&gt;&amp;")

	t.Log("a destructive action cannot be allowed from there")
	remove := d.Byleave("run", "--", "rm", "notes.txt")
	if offered := d.pick("Deny"); strings.Contains(strings.ToLower(offered), "allow") {
		t.Errorf("the notification offers:\n%s", offered)
	}
	remove.Exits(77)

	t.Log("dismissing answers nothing, and a notification goes with its card")
	dismissed := d.Byleave("run", "--", "touch", "dismissed")
	d.awaitNotifications("1")
	d.Output("dunstctl", "close")
	abandoned := d.Byleave("run", "--", "touch", "abandoned")
	d.tray("2 requests waiting")
	d.awaitNotifications("1")
	abandoned.Kill()
	d.awaitNotifications("0")
	if d.windowIsOpen() {
		t.Error("a card opened the window")
	}

	t.Log("starting the app again brings the window back")
	rig.Contains(t, d.launch().Exits(1).Stderr(), "already running")
	rig.Eventually(t, "the window", d.windowIsOpen)
	d.answer("touch dismissed", "Deny")
	dismissed.Exits(77)

	t.Log("a link opens its page in the app that is running")
	d.launch("byleave://activity/").Exits(0)
	d.see("Every decision")
	d.tray("Quit Byleave")()
	d.app.Exits(0)
}

func TestACommandStartsTheAppWhereThereIsADisplay(t *testing.T) {
	d := newDesktop(t)
	d.Byleave("status").Exits(69)
	touch := d.Byleave("run", "--", "touch", "x")
	d.answer("wants to run touch", "Allow once")
	touch.Exits(0)
	d.tray("Quit Byleave")()
	rig.Eventually(t, "the app to quit", func() bool { return d.Command("status").Run() != nil })
}
