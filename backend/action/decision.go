package action

import (
	"fmt"
	"slices"
	"strings"
)

// Mode is how freely a session may act.
type Mode string

// The modes.
const (
	ModePlan        Mode = "plan"
	ModeAskAll      Mode = "ask_all"
	ModeManual      Mode = "manual"
	ModeAcceptEdits Mode = "accept_edits"
	ModeContained   Mode = "contained"
	ModeBypass      Mode = "bypass"
)

// Modes lists every mode.
var Modes = []Mode{ModePlan, ModeAskAll, ModeManual, ModeAcceptEdits, ModeContained, ModeBypass}

// ParseMode reads a mode's setting name, in any letter case.
func ParseMode(name string) (Mode, error) {
	mode := Mode(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(Modes, mode) {
		return "", fmt.Errorf("%q is not a mode; use plan, ask_all, manual, accept_edits, contained or bypass", name)
	}
	return mode, nil
}

// Label is the mode's name for people.
func (m Mode) Label() string {
	switch m {
	case ModePlan:
		return "Plan"
	case ModeAskAll:
		return "Ask for everything"
	case ModeManual:
		return "Ask before changes"
	case ModeAcceptEdits:
		return "Auto-approve file edits"
	case ModeContained:
		return "Contained"
	case ModeBypass:
		return "Don't ask"
	}
	return string(m)
}

// Verdict is what the decision table says. Lower is stricter, and the zero value refuses.
type Verdict uint8

// The verdicts.
const (
	Refuse Verdict = iota
	Ask
	Run
)

func (v Verdict) String() string { return [...]string{"refuse", "ask", "run"}[v] }

// Answer is a person's reply to a card.
type Answer string

// The answers, from the narrowest to the widest.
const (
	AnswerDeny    Answer = "deny"
	AnswerOnce    Answer = "once"
	AnswerSession Answer = "session"
	AnswerProject Answer = "project"
	AnswerAlways  Answer = "always"
)

// Remembers reports whether the answer outlasts the call that it was given for.
func (a Answer) Remembers() bool {
	return a == AnswerSession || a == AnswerProject || a == AnswerAlways
}

// Result is how a request ended.
type Result string

// The results. Only Allowed lets the action go ahead.
const (
	Allowed Result = "allowed"
	// Denied is a person's no; Refused is a rule's, or a failure's.
	Denied    Result = "denied"
	Refused   Result = "refused"
	Expired   Result = "expired"
	Cancelled Result = "cancelled"
	// Held is a routine's action that needs a person, who is not there.
	Held Result = "held"
)

// Outcome is what the caller is told.
type Outcome struct {
	Result Result `json:"result"`
	// Message says who decided and why, in words that an agent can act on.
	Message string `json:"message,omitempty"`
	// Unvouched says what an allowed action does that no answer, choice or rule of a person's covers.
	Unvouched Unvouched `json:"-"`
}

// Unvouched is what ran only because of the mode, and so must not skip an agent's own checks.
type Unvouched struct {
	// Change is anything but a read. OutsideRead is a read that may go beyond the session's project.
	Change, OutsideRead bool
}
