package desktop

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	busName     = "org.freedesktop.Notifications"
	busPath     = "/org/freedesktop/Notifications"
	busPatience = 5 * time.Second
)

// busNotifications speaks to the notification service itself. Wails' version
// takes an action from any sender, reports a dismissal as a click, does not
// escape markup, and cannot withdraw a notification once it has been acted on.
type busNotifications struct {
	bus   *dbus.Conn
	kinds map[string][]NotificationAction

	mu sync.Mutex
	// shown maps our ids to the service's.
	shown map[string]uint32
}

func notificationsOf(Shell) Notifications { return &busNotifications{shown: map[string]uint32{}} }

func (n *busNotifications) StartNotifications(kinds map[string][]NotificationAction, respond func(id, action string)) (err error) {
	if n.bus, err = dbus.ConnectSessionBus(); err != nil {
		return err
	}
	n.kinds = kinds
	signals := make(chan *dbus.Signal, 16)
	n.bus.Signal(signals)
	go func() {
		for signal := range signals {
			if id, action, ok := n.chosen(signal); ok {
				respond(id, action)
			}
		}
	}()
	return n.bus.AddMatchSignal(dbus.WithMatchSender(busName), dbus.WithMatchInterface(busName), dbus.WithMatchMember("ActionInvoked"))
}

func (n *busNotifications) chosen(signal *dbus.Signal) (id, action string, ok bool) {
	var theirs uint32
	var owner string
	// A signal addressed to us skips the match rule, so the sender is checked here too.
	if signal.Name != busName+".ActionInvoked" || dbus.Store(signal.Body, &theirs, &action) != nil ||
		n.bus.BusObject().Call("org.freedesktop.DBus.GetNameOwner", 0, busName).Store(&owner) != nil || signal.Sender != owner {
		return "", "", false
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for id, shown := range n.shown {
		if shown == theirs {
			return id, action, true
		}
	}
	return "", "", false
}

func (n *busNotifications) call(method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(context.Background(), busPatience)
	defer cancel()
	return n.bus.Object(busName, busPath).CallWithContext(ctx, busName+"."+method, 0, args...)
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (n *busNotifications) Notify(id, kind, title, body string) error {
	var capabilities []string
	if err := n.call("GetCapabilities").Store(&capabilities); err != nil {
		return err
	}
	if slices.Contains(capabilities, "body-markup") {
		body = markup.Replace(body)
	}
	var actions []string
	for _, action := range n.kinds[kind] {
		if action.ID == actionOpen {
			// This one is a click on the notification itself.
			actions = append(actions, "default", action.Title)
		}
		actions = append(actions, action.ID, action.Title)
	}
	const replacesNone, usualTimeout = uint32(0), int32(-1)
	var theirs uint32
	if err := n.call("Notify", "Byleave", replacesNone, "byleave", title, body, actions, map[string]dbus.Variant{}, usualTimeout).Store(&theirs); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	// A restarted service numbers from the start again, and an old id must not answer for this card.
	maps.DeleteFunc(n.shown, func(_ string, old uint32) bool { return old == theirs })
	n.shown[id] = theirs
	return nil
}

func (n *busNotifications) Withdraw(id string) error {
	n.mu.Lock()
	theirs, ok := n.shown[id]
	delete(n.shown, id)
	n.mu.Unlock()
	if ok {
		n.call("CloseNotification", theirs) // fails if the person has closed it already
	}
	return nil
}
