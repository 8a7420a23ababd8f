package desktop

import (
	"log"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/present"
)

// Notifications is the desktop's notification service. It shows text as it is given.
type Notifications interface {
	// StartNotifications declares the actions of each kind of notification, and who hears of them.
	StartNotifications(kinds map[string][]NotificationAction, respond func(id, action string)) error
	Notify(id, kind, title, body string) error
	Withdraw(id string) error
}

// NotificationAction is a button on a notification.
type NotificationAction struct{ ID, Title string }

const (
	// mostNotifications is how many cards get their own. The rest share one.
	mostNotifications = 3
	summaryID         = "summary"

	actionOpen = "open"

	kindSummary, kindReview, kindOnce, kindAlways = "summary", "review", "once", "always"
)

var (
	open   = NotificationAction{actionOpen, "Open"}
	deny   = NotificationAction{string(action.AnswerDeny), "Deny"}
	once   = NotificationAction{string(action.AnswerOnce), "Allow once"}
	always = NotificationAction{string(action.AnswerAlways), "Always allow"}

	notificationKinds = map[string][]NotificationAction{
		kindSummary: {open}, kindReview: {deny, open}, kindOnce: {deny, once, open}, kindAlways: {deny, once, always, open},
	}
)

// notifier keeps a notification up for each waiting card, and none for any other.
type notifier struct {
	app   *App
	start func() error
	// complain reports the first failure. Cards are still in the window and the tray.
	complain   sync.Once
	summarized bool

	mu sync.Mutex
	// posted is keyed by the card's digest, which is the notification's id.
	posted map[string]posting
}

type posting struct {
	cardID     string
	answerable bool
	at         time.Time
}

func newNotifier(a *App) *notifier {
	n := &notifier{app: a, posted: map[string]posting{}}
	n.start = sync.OnceValue(func() error { return a.notifications.StartNotifications(notificationKinds, n.respond) })
	return n
}

func (n *notifier) check(err error) {
	if err != nil {
		n.complain.Do(func() { log.Printf("desktop notifications are not available: %v", err) })
	}
}

func (n *notifier) refresh() {
	if err := n.start(); err != nil {
		n.check(err)
		return
	}
	cards := n.app.service.Desk.Cards()
	waiting := make(map[string]bool, len(cards))
	for _, card := range cards {
		waiting[card.Digest] = true
	}
	// Only this goroutine changes posted, so it may read without the lock.
	for id := range n.posted {
		if !waiting[id] {
			n.mu.Lock()
			delete(n.posted, id)
			n.mu.Unlock()
			n.check(n.app.notifications.Withdraw(id))
		}
	}
	for _, card := range cards {
		// While a summary stands, answering one card does not pop up the next.
		if _, posted := n.posted[card.Digest]; !posted && len(n.posted) < mostNotifications && (!n.summarized || len(cards) <= mostNotifications) {
			n.post(card)
		}
	}
	if overflow := len(cards) > len(n.posted); overflow != n.summarized {
		if n.summarized = overflow; overflow {
			n.check(n.app.notifications.Notify(summaryID, kindSummary, "More requests need you", "Open Byleave to see them all."))
		} else {
			n.check(n.app.notifications.Withdraw(summaryID))
		}
	}
}

func (n *notifier) post(card *present.Card) {
	notice := present.NewNotice(card)
	kind := kindReview
	if notice.Answerable && card.Offered(action.AnswerAlways) {
		kind = kindAlways
	} else if notice.Answerable {
		kind = kindOnce
	}
	n.mu.Lock()
	n.posted[card.Digest] = posting{card.ID, notice.Answerable, time.Now()}
	n.mu.Unlock()
	n.check(n.app.notifications.Notify(card.Digest, kind, notice.Title, notice.Body))
}

// respond takes a notification's action as an answer if it can. Anything else,
// such as a click on the notification itself, opens the window.
func (n *notifier) respond(id, chosen string) {
	n.mu.Lock()
	posted, known := n.posted[id]
	n.mu.Unlock()
	answers := chosen == deny.ID || posted.answerable && (chosen == once.ID || chosen == always.ID)
	if !known || !answers || time.Since(posted.at) < present.SettleTime ||
		n.app.service.Desk.Answer(gate.Reply{ID: posted.cardID, Digest: id, Answer: action.Answer(chosen)}) != nil {
		n.app.show("needs-you")
	}
}
