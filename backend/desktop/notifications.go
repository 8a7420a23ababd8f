package desktop

import (
	"log"
	"runtime"
	"strings"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/gate"
	"byleave/backend/present"
)

// NotificationAction is a button on a notification.
type NotificationAction struct{ ID, Title string }

const (
	// mostNotifications is how many cards get their own. The rest share one.
	mostNotifications = 3
	summaryID         = "summary"
	// settleTime is how long a new notification ignores a click that was meant for something else.
	settleTime = 400 * time.Millisecond

	actionOpen = "open"
	// actionDefault is a click on the notification itself. Linux also reports a dismissal so.
	actionDefault = "DEFAULT_ACTION"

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
	n.start = sync.OnceValue(func() error { return a.shell.StartNotifications(notificationKinds, n.respond) })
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
			n.check(n.app.shell.Withdraw(id))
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
			n.check(n.app.shell.Notify(summaryID, kindSummary, "More requests need you", "Open Byleave to see them all."))
		} else {
			n.check(n.app.shell.Withdraw(summaryID))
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
	n.check(n.app.shell.Notify(card.Digest, kind, withoutCDATAEnd(notice.Title), notificationBody(notice.Body)))
}

func (n *notifier) respond(id, chosen string) {
	if chosen == actionOpen || chosen == actionDefault && runtime.GOOS != "linux" {
		n.app.show("needs-you")
		return
	}
	n.mu.Lock()
	posted, known := n.posted[id]
	n.mu.Unlock()
	allows := chosen == once.ID || chosen == always.ID
	if !known || chosen != deny.ID && (!allows || !posted.answerable) {
		return
	}
	if time.Since(posted.at) < settleTime || n.app.service.Desk.Answer(gate.Reply{ID: posted.cardID, Digest: id, Answer: action.Answer(chosen)}) != nil {
		// The notification is gone and the answer was not taken, so show what is left.
		n.app.show("needs-you")
	}
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// notificationBody keeps text as text: Linux reads a body as markup, and Wails does not escape it.
func notificationBody(text string) string {
	if runtime.GOOS == "linux" {
		return markup.Replace(text)
	}
	return withoutCDATAEnd(text)
}

// withoutCDATAEnd keeps text inside the XML section that it is put in on Windows.
func withoutCDATAEnd(text string) string {
	if runtime.GOOS == "windows" {
		return strings.ReplaceAll(text, "]]>", "]]]]><![CDATA[>")
	}
	return text
}
