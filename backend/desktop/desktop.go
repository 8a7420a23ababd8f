// Package desktop is the gate's front on a desktop: what the window's screens
// call, the tray, and notifications.
package desktop

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"strings"
	"sync"
	"time"

	"byleave/backend/assistant/provider"
	"byleave/backend/client"
	"byleave/backend/service"
	"byleave/backend/watch"
)

// Shell is the window system.
type Shell interface {
	Show()
	// Emit sends an event to the page.
	Emit(event string, data ...any)
	Quit()
	OpenBrowser(address string)
	Notifications
}

// BackgroundFlag starts the app in the tray, with its window closed.
const BackgroundFlag = "--background"

// refreshEvery bounds how often a burst of changes redraws the window, the tray and notifications.
const refreshEvery = 25 * time.Millisecond

// App is the desktop front.
type App struct {
	shell         Shell
	notifications Notifications
	service       *service.Service
	assistant     *service.Assistant
	// argument is the command line's one argument: a link, BackgroundFlag or nothing.
	argument string

	stopWatching []func()
	watchers     sync.WaitGroup

	pageMu sync.Mutex
	// page is where the window was last asked to go, until the page takes it.
	page string
}

// New returns an app that has not started.
func New() *App { return &App{} }

// Screens returns the values whose methods the page can call. They work once Start has returned.
func (a *App) Screens() []any {
	return []any{
		&Frame{a}, &NeedsYou{a}, &Chat{a}, &Models{a}, &Routines{a}, &Remembered{a}, &Settings{a}, &Connectors{a}, &Agents{a}, &Organization{a}, &Activity{a}, &Sessions{a},
	}
}

// ErrHandedOver is returned by Start when a gate that was already running has opened the link.
var ErrHandedOver = errors.New("the link was opened in the Byleave that is already running")

// Start starts the gate. If one is running already, its window is shown instead, and that is an error.
func (a *App) Start(shell Shell, argument string) error {
	a.shell, a.notifications, a.argument = shell, notificationsOf(shell), argument
	if argument != "" && argument != BackgroundFlag && !strings.HasPrefix(argument, client.LinkScheme) {
		return fmt.Errorf("byleave-app takes %s or a %s link, not %q", BackgroundFlag, client.LinkScheme, argument)
	}
	folder, err := client.Home()
	if err != nil {
		return err
	}
	a.service, err = service.Start(service.Options{Folder: folder, Front: service.Window, Show: a.show})
	if err == nil {
		if a.assistant, err = a.service.StartAssistant(provider.Dial); err != nil {
			err = errors.Join(err, a.service.Close())
		}
	}
	if errors.Is(err, service.ErrRunning) && a.showOther(folder) == nil {
		if strings.HasPrefix(argument, client.LinkScheme) {
			return ErrHandedOver
		}
		return err
	} else if err != nil {
		// Started from a desktop icon, the app has no terminal to complain in.
		if a.notifications.StartNotifications(nil, func(string, string) {}) == nil {
			_ = a.notifications.Notify("failure", "", "Byleave could not start", err.Error()) // the error is returned as well
		}
		return err
	}
	a.watch(a.service.Changed, func() { shell.Emit("changed") })
	a.watch(a.assistant.Runner.Streamed, func() { shell.Emit("streamed") })
	a.watch(a.service.Changed, startTray(a).refresh)
	a.watch(a.service.Changed, newNotifier(a).refresh)
	return nil
}

func (a *App) showOther(folder string) error {
	if a.argument == BackgroundFlag {
		return nil
	}
	conn, err := client.Dial(folder)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Do(&client.Request{Op: client.OpShow, Name: pageOf(a.argument)}, nil)
	return err
}

// Ready is called when the page has loaded.
func (a *App) Ready() {
	if a.argument != BackgroundFlag {
		a.Open(a.argument)
	}
}

// Open brings the window forward at the page that a link names.
func (a *App) Open(link string) { a.show(pageOf(link)) }

// pageOf drops the slash that Windows adds to a link, before any query.
func pageOf(link string) string {
	path, query, hasQuery := strings.Cut(strings.TrimPrefix(link, client.LinkScheme), "?")
	if path = strings.TrimSuffix(path, "/"); hasQuery {
		return path + "?" + query
	}
	return path
}

// watch calls refresh now and after each change. Each has its own goroutine, so
// that a hung notification service holds up nothing else.
func (a *App) watch(signal *watch.Signal, refresh func()) {
	changed, stop := signal.Listen()
	a.stopWatching = append(a.stopWatching, stop)
	a.watchers.Go(func() {
		for open := true; open; _, open = <-changed {
			refresh()
			time.Sleep(refreshEvery)
		}
	})
}

// show brings the window forward, at a page if one is named.
func (a *App) show(page string) {
	a.pageMu.Lock()
	a.page = cmp.Or(page, a.page)
	a.pageMu.Unlock()
	a.shell.Emit("navigate")
	a.shell.Show()
}

// Close stops the gate, and withdraws its notifications.
func (a *App) Close() error {
	err := a.service.Close()
	for _, stop := range a.stopWatching {
		stop()
	}
	finished := make(chan struct{})
	go func() {
		a.watchers.Wait()
		close(finished)
	}()
	select {
	case <-finished:
	case <-time.After(time.Second):
		log.Print("the tray or the notification service is not answering")
	}
	return err
}
