package desktop

import (
	"log"
	"reflect"
	"runtime"
	"strconv"
	"strings"

	"fyne.io/systray"

	"byleave/backend/present"
	"byleave/backend/service"
)

// tray shows the waiting count, the organizations and sign-out.
type tray struct {
	app   *App
	ready chan struct{}
	// identity and waiting are what the tray now shows.
	identity service.Identity
	waiting  int
	count    *systray.MenuItem
}

func startTray(a *App) *tray {
	t := &tray{app: a, ready: make(chan struct{}), waiting: -1}
	runTray(func() {
		systray.SetOnTapped(func() { a.show("") })
		close(t.ready)
	})
	return t
}

func (t *tray) refresh() {
	<-t.ready
	identity, err := t.app.service.Identity()
	if err != nil {
		log.Printf("the tray is out of date: %v", err)
	} else if !reflect.DeepEqual(identity, t.identity) {
		t.identity, t.waiting = identity, -1
		t.buildMenu()
	}
	if waiting := t.app.service.Gate.Status().Waiting; waiting != t.waiting && t.count != nil {
		t.waiting = waiting
		t.showCount()
	}
}

func (t *tray) showCount() {
	summary, title := "Nothing needs you", ""
	if t.identity.User == "" {
		summary = "Signed out"
	} else if t.waiting > 0 {
		summary, title = present.Count(t.waiting, "request")+" waiting", strconv.Itoa(t.waiting)
	}
	if runtime.GOOS != "darwin" {
		// Only macOS draws the title beside the icon. Elsewhere it names the icon.
		title = "Byleave"
	}
	t.count.SetTitle(summary)
	systray.SetTitle(title)
	systray.SetTooltip("Byleave: " + summary)
	if icon, err := trayIcon(t.waiting); err != nil {
		log.Printf("cannot draw the tray icon: %v", err)
	} else {
		systray.SetIcon(icon)
	}
}

func (t *tray) buildMenu() {
	systray.ResetMenu()
	t.count = onClick(systray.AddMenuItem("", ""), func() { t.app.show("needs-you") })
	onClick(systray.AddMenuItem("Open Byleave", ""), func() { t.app.show("") })
	systray.AddSeparator()
	for _, name := range t.identity.Organizations {
		onClick(systray.AddMenuItemCheckbox(menuLabel(name), "", name == t.identity.Organization), func() {
			if err := t.app.service.Switch(name); err != nil {
				log.Printf("cannot switch organization: %v", err)
				t.app.show("")
			}
		})
	}
	if t.identity.User == "" {
		onClick(systray.AddMenuItem("Sign in…", ""), func() { t.app.show("") })
	} else {
		systray.AddSeparator()
		onClick(systray.AddMenuItem("Sign out…", ""), func() { t.app.show("sign-out") })
	}
	onClick(systray.AddMenuItem("Quit Byleave", ""), t.app.shell.Quit)
}

// menuLabel doubles the character that a menu would take for a keyboard shortcut.
func menuLabel(text string) string {
	marker := map[string]string{"linux": "_", "windows": "&"}[runtime.GOOS]
	return strings.ReplaceAll(text, marker, marker+marker)
}

// onClick calls act for each click, until the item is removed.
func onClick(item *systray.MenuItem, act func()) *systray.MenuItem {
	go func() {
		for range item.ClickedCh {
			act()
		}
	}()
	return item
}
