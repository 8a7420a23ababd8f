package present

import (
	"strings"
	"unicode/utf8"

	"byleave/backend/action"
)

// Notice is a card cut down to a desktop notification.
type Notice struct {
	Title, Body string
	// Answerable is set when the notice shows the whole action and that is an
	// ordinary write whose evidence warns of nothing. Only then may it offer to allow.
	Answerable bool
}

// Notification services cut longer bodies short without saying so.
const (
	noticeCharacters = 140
	noticeLines      = 3
)

// NewNotice words a card for a notification, with secrets redacted.
func NewNotice(card *Card) Notice {
	s := card.Subject
	var lines []string
	switch {
	case s.Kind == action.KindTool:
		lines = append(lines, s.Connector+" / "+s.Tool)
	case s.Command != "":
		lines = append(lines, s.Command)
	}
	for _, field := range s.Fields {
		// Any of a new connector's variables may be a secret, whatever its name.
		if s.Kind != action.KindConnect {
			lines = append(lines, field.Label+": "+field.Value)
		}
	}
	for _, diff := range s.Diffs {
		lines = append(lines, diff.Path)
	}
	whole := strings.Join(lines, "\n")
	// Labels are prettified, so "api_key" would no longer be recognised in the body.
	if s.Exact != "" && RedactStart(s.Exact, 4096) != Clip(s.Exact, 4096) {
		first, _, _ := strings.Cut(whole, "\n")
		return Notice{Title: card.Title, Body: RedactStart(first, noticeCharacters)}
	}
	body := RedactStart(whole, 4*noticeCharacters)
	if shown := strings.SplitN(body, "\n", noticeLines+1); len(shown) > noticeLines {
		body = strings.Join(shown[:noticeLines], "\n") + "…"
	}
	if utf8.RuneCountInString(body) > noticeCharacters {
		body = string([]rune(body)[:noticeCharacters]) + "…"
	}
	return Notice{Title: card.Title, Body: body, Answerable: card.Ordinary && body == whole && len(s.Diffs) == 0 && (card.Evidence == nil || !card.Evidence.Warns && !card.Evidence.Pending)}
}
