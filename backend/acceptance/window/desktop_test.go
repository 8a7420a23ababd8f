//go:build window

package window

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"byleave/backend/acceptance/rig"
)

// desktop is a machine with a screen.
type desktop struct {
	*rig.Machine
	app *rig.Process
}

// newBareDesktop has no keyring, notifications or tray.
func newBareDesktop(t *testing.T) *desktop {
	t.Helper()
	d := &desktop{Machine: rig.New(t)}
	d.Bin = filepath.Join(rig.Root, "build", "bin")
	d.StartDisplay("-screen", "0", "1400x900x24")
	d.StartBus()
	d.Daemon(exec.Command("openbox"))
	return d
}

func newDesktop(t *testing.T) *desktop {
	t.Helper()
	d := newBareDesktop(t)
	d.StartKeyring()

	// dunst offers actions through a menu program. This one notes what was offered, and picks what the test wrote.
	d.Write(d.Home+"/menu", `tee "$HOME/offered" | grep -m 1 -F "#$(cat "$HOME/pick") ("`)
	d.Write(d.Home+"/dunstrc", "[global]\nmarkup = full\ndmenu = /bin/sh "+d.Home+"/menu\n[urgency_normal]\ntimeout = 0\n")
	d.Daemon(exec.Command("dunst", "-config", d.Home+"/dunstrc"))
	d.AwaitBusName("org.freedesktop.Notifications")

	panel, err := os.ReadFile("testdata/xfce4-panel.xml")
	rig.Must(t, err)
	d.Write(d.Home+"/.config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml", string(panel))
	d.Daemon(exec.Command("xfce4-panel", "--disable-wm-check", "--sm-client-disable"))
	d.AwaitBusName("org.kde.StatusNotifierWatcher")
	return d
}

func (d *desktop) launch(args ...string) *rig.Process {
	d.T.Helper()
	return d.Daemon(d.App(args...))
}

// open starts the app, after stopping any that it started before.
func (d *desktop) open() *desktop {
	d.T.Helper()
	if d.app != nil {
		d.app.Stop()
	}
	d.app = d.launch()
	d.see("Needs you")
	return d
}

func (d *desktop) drive(args ...string) string {
	d.T.Helper()
	// The system's Python is the one that has pyatspi.
	return d.Output("/usr/bin/python3", append([]string{"testdata/drive.py"}, args...)...)
}

func (d *desktop) see(text string) { d.T.Helper(); d.drive("see", text) }

func (d *desktop) press(names ...string) {
	d.T.Helper()
	for _, name := range names {
		d.drive("press", name)
	}
}

// answer presses a button of the one waiting card, and waits for the card to go.
func (d *desktop) answer(title, button string) {
	d.T.Helper()
	d.see(title)
	d.press(button)
	d.see("Nothing needs you")
}

func (d *desktop) windowIsOpen() bool { return strings.Contains(d.Output("wmctrl", "-l"), "Byleave") }

func (d *desktop) awaitNotifications(count string) {
	d.T.Helper()
	rig.Eventually(d.T, count+" notifications", func() bool { return strings.TrimSpace(d.Output("dunstctl", "count", "displayed")) == count })
}

// pick chooses an action of the one notification, and returns all that it offered.
func (d *desktop) pick(action string) string {
	d.T.Helper()
	d.awaitNotifications("1")
	time.Sleep(500 * time.Millisecond) // a new notification takes no answer
	d.Write(d.Home+"/pick", action)
	d.Output("dunstctl", "context")
	d.awaitNotifications("0")
	offered, err := os.ReadFile(d.Home + "/offered")
	rig.Must(d.T, err)
	return string(offered)
}

// trayItem is a menu entry, as the tray's host sees it.
type trayItem struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

// tray waits for the tray's menu to have an entry, and returns a function that clicks it.
func (d *desktop) tray(label string) (click func()) {
	d.T.Helper()
	bus, err := dbus.ConnectSessionBus()
	rig.Must(d.T, err)
	d.T.Cleanup(func() { _ = bus.Close() })
	rig.Eventually(d.T, label+" in the tray", func() bool {
		var icons []string
		watcher := bus.Object("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher")
		if watcher.StoreProperty("org.kde.StatusNotifierWatcher.RegisteredStatusNotifierItems", &icons) != nil || len(icons) != 1 {
			return false
		}
		owner, _, _ := strings.Cut(icons[0], "/")
		menu := bus.Object(owner, "/StatusNotifierItem/menu")
		var revision uint32
		var root, item trayItem
		if menu.Call("com.canonical.dbusmenu.GetLayout", 0, 0, -1, []string{}).Store(&revision, &root) != nil {
			return false
		}
		for _, child := range root.Children {
			if child.Store(&item) == nil && item.Properties["label"].Value() == label {
				click = func() {
					rig.Must(d.T, menu.Call("com.canonical.dbusmenu.Event", 0, item.ID, "clicked", dbus.MakeVariant(""), uint32(0)).Err)
				}
				return true
			}
		}
		return false
	})
	return click
}
