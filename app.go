package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"byleave/backend/desktop"
)

// app joins the desktop package to Wails, which nothing else imports.
type app struct {
	desktop *desktop.App
	ctx     context.Context
	// started is closed once the gate is running. The page is not served before.
	started   chan struct{}
	firstShow sync.Once
}

func newApp() *app { return &app{desktop: desktop.New(), started: make(chan struct{})} }

func (a *app) startup(ctx context.Context) {
	a.ctx = ctx
	// The main thread is inside GTK, with nothing open that would need closing.
	if err := a.desktop.Start(a, strings.Join(os.Args[1:], " ")); errors.Is(err, desktop.ErrHandedOver) {
		os.Exit(0)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "byleave:", err)
		os.Exit(1)
	}
	close(a.started)
}

func (a *app) untilStarted(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-a.started
		next.ServeHTTP(w, r)
	})
}

// ready shows the window once there is something in it.
func (a *app) ready(context.Context) {
	<-a.started
	a.firstShow.Do(a.desktop.Ready)
}

// openLink is for macOS, which sends a link as an event and not as an argument.
func (a *app) openLink(link string) {
	<-a.started
	a.desktop.Open(link)
}

func (a *app) close() error {
	select {
	case <-a.started:
		return a.desktop.Close()
	default:
		return nil
	}
}

func (a *app) Show() {
	runtime.WindowUnminimise(a.ctx)
	runtime.WindowShow(a.ctx)
}

func (a *app) Emit(event string, data ...any) { runtime.EventsEmit(a.ctx, event, data...) }

func (a *app) Quit() { runtime.Quit(a.ctx) }

func (a *app) OpenBrowser(address string) { runtime.BrowserOpenURL(a.ctx, address) }

func (a *app) StartNotifications(kinds map[string][]desktop.NotificationAction, respond func(id, action string)) error {
	if err := runtime.InitializeNotifications(a.ctx); err != nil {
		return err
	}
	var errs []error
	for kind, actions := range kinds {
		category := runtime.NotificationCategory{ID: kind}
		for _, action := range actions {
			category.Actions = append(category.Actions, runtime.NotificationAction{ID: action.ID, Title: action.Title})
		}
		errs = append(errs, runtime.RegisterNotificationCategory(a.ctx, category))
	}
	runtime.OnNotificationResponse(a.ctx, func(result runtime.NotificationResult) {
		respond(result.Response.ID, result.Response.ActionIdentifier)
	})
	_, err := runtime.RequestNotificationAuthorization(a.ctx)
	return errors.Join(append(errs, err)...)
}

func (a *app) Notify(id, kind, title, body string) error {
	return runtime.SendNotificationWithActions(a.ctx, runtime.NotificationOptions{ID: id, CategoryID: kind, Title: title, Body: body})
}

func (a *app) Withdraw(id string) error { return runtime.RemoveNotification(a.ctx, id) }
