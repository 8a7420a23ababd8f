package present

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"byleave/backend/action"
)

// SettleTime is how long a new card ignores keys and clicks, which were meant for something else.
const SettleTime = 400 * time.Millisecond

// Card is everything that a person sees before answering. It never changes:
// when the facts do, a card with another Digest takes its place.
// When only its Findings do, that card has the same Digest and another Edition.
type Card struct {
	ID string `json:"id"`
	// Digest covers the rest of the card, except its Findings. An answer must name it.
	Digest string `json:"digest"`
	Findings
	Agent string `json:"agent"`
	// Session and Call are the caller's own names for where the request came from.
	Session      string `json:"session"`
	Call         string `json:"call"`
	Project      string `json:"project"`
	ProjectName  string `json:"projectName"`
	Organization string `json:"organization"`
	// Folder is where the request was made.
	Folder string `json:"folder"`

	Class action.Class `json:"class"`
	Risk  string       `json:"risk"`
	// Ordinary is set for a write that asks only because of the mode.
	Ordinary bool   `json:"ordinary"`
	Reason   string `json:"reason"`
	// Sandbox says on which side of the sandbox a command would run, where there is one.
	Sandbox string `json:"sandbox"`
	Purpose string `json:"purpose"`
	// ExpiresAt is in Unix milliseconds.
	ExpiresAt int64 `json:"expiresAt"`

	Subject *Subject `json:"subject"`
	// Parts is empty unless the action has several.
	Parts   []CardPart     `json:"parts"`
	Flashes []action.Flash `json:"flashes"`
	// ToolChange is a diff of the tool's definition since the person last saw it.
	ToolChange string `json:"toolChange"`
	// ConnectFirst is set while the connector needs its sign-in; only Deny is on offer.
	ConnectFirst bool    `json:"connectFirst"`
	Offers       []Offer `json:"offers"`
}

// Findings are what a card gains while it waits, without becoming another card.
type Findings struct {
	// Edition tells one state of them from another.
	Edition     string `json:"edition"`
	Title       string `json:"title"`
	SessionName string `json:"sessionName"`
	Branch      string `json:"branch"`
	// Evidence is set from the start on a card that will have any, so that room can be kept for it.
	Evidence  *action.Evidence `json:"evidence"`
	Widenings []Widening       `json:"widenings"`
}

// CardPart is one part of a chain or patch.
type CardPart struct {
	Text  string       `json:"text"`
	Why   string       `json:"why"`
	Class action.Class `json:"class"`
	Asks  bool         `json:"asks"`
}

// Offer is an answer, with what it would cover.
type Offer struct {
	Answer action.Answer `json:"answer"`
	Label  string        `json:"label"`
	Covers string        `json:"covers"`
}

// Question is what a card is made from.
type Question struct {
	ID                    string
	Caller                action.Caller
	Project, Organization string
	Expires               time.Time
	Action                *action.Action
	Subject               *Subject
	Parts                 []QuestionPart
	Reason                string
	Answers               []action.Answer
	// ByMode is set if it asks only because of the mode.
	ByMode       bool
	ToolChange   string
	ConnectFirst bool
	// Unkept, if set, is why there can be no restore point.
	Unkept string
	// Contained is set for a command that would run in the sandbox, and Outside for one that would leave it.
	Contained, Outside bool

	// SessionName and Branch are fit to show already.
	Folder, SessionName, Branch string
	Stakes                      *action.Stakes
	// Revision counts the times that the stakes have grown while it waited.
	Revision  int
	Widenable Widenable
}

// QuestionPart is a part of the action, with the project where it acts.
type QuestionPart struct {
	*action.Part
	Project string
	Asks    bool
}

// HighRisk is the highest of a card's risk levels.
const HighRisk = "High risk"

var risks = map[action.Class]string{
	action.Read: "Low risk", action.Write: "Medium risk", action.Device: HighRisk, action.Destructive: HighRisk,
}

// NewCard words a question.
func NewCard(q *Question) *Card {
	const purposeLimit = 1000
	card := &Card{
		ID: q.ID, Agent: Brief(q.Caller.Agent, nameLimit), Project: EscapeLine(q.Project), Organization: EscapeLine(q.Organization),
		Reason: EscapeLine(q.Reason), Purpose: EscapeLine(Clip(q.Caller.Purpose, purposeLimit)),
		ExpiresAt: q.Expires.UnixMilli(), ToolChange: Escape(q.ToolChange), ConnectFirst: q.ConnectFirst,
		Session: Clip(q.Caller.Session, nameLimit), Call: Clip(q.Caller.Call, 4*nameLimit), Parts: []CardPart{}, Flashes: []action.Flash{},
	}
	if q.Project != "" {
		card.ProjectName = EscapeLine(filepath.Base(q.Project))
	}
	for _, part := range q.Parts {
		card.Class = action.Stricter(card.Class, part.Class)
	}
	if !strings.Contains(q.Reason, q.Unkept) {
		card.Reason += EscapeLine(" It could not be undone (" + q.Unkept + ").")
	}
	card.Risk, card.Folder = risks[card.Class], EscapeLine(q.Folder)
	if q.Contained {
		card.Sandbox = "runs inside the sandbox"
	} else if q.Outside {
		card.Sandbox = "runs outside the sandbox"
	}
	if q.ConnectFirst {
		card.Reason = "This connector needs you to sign in. The request is then judged afresh."
	}
	card.Ordinary = card.Class == action.Write && q.ByMode && q.ToolChange == "" && !q.ConnectFirst

	hash := sha256.New()
	var asking []action.Part
	var projects []string
	for _, part := range q.Parts {
		if part.Asks {
			asking, projects = append(asking, *part.Part), append(projects, EscapeLine(filepath.Base(part.Project)))
		}
		if len(q.Parts) > 1 {
			card.Parts = append(card.Parts, CardPart{Escape(part.Text), EscapeLine(part.Why), part.Class, part.Asks})
		}
		if f := part.Flash; f != nil {
			card.Flashes = append(card.Flashes, action.Flash{
				Operation: f.Operation, Target: EscapeLine(f.Target), Device: EscapeLine(f.Device), Firmware: EscapeLine(f.Firmware), Erase: f.Erase,
			})
		}
		if part.Guarded != "" || part.Private {
			card.Risk = HighRisk
		}
		// A link that now leads elsewhere makes it another action, though it reads the same.
		_, _ = fmt.Fprintln(hash, part.Key, part.Paths, part.Folders, part.Project, part.Scripts, q.Revision)
	}
	slices.Sort(projects)
	card.Offers = offers(q, card, coverage(asking), strings.Join(slices.Compact(projects), " and "))

	hash.Write(q.Subject.digest[:])
	_ = json.NewEncoder(hash).Encode(card) // plain data always encodes, and a hash takes any write
	card.Digest, card.Subject = hex.EncodeToString(hash.Sum(nil)), q.Subject
	card.Findings = findings(q, card.Ordinary)
	return card
}

func findings(q *Question, ordinary bool) Findings {
	stakes := cmp.Or(q.Stakes, &action.Stakes{})
	f := Findings{
		Title: Title(q.Caller.Agent, q.Action, q.Parts, stakes), SessionName: q.SessionName, Branch: q.Branch,
		Evidence: NewEvidence(q.Action, q.Parts, stakes, ScriptsWhole), Widenings: []Widening{},
	}
	if f.Evidence != nil && q.Revision > 0 {
		f.Evidence.Summary = "Changed while it waited · " + f.Evidence.Summary
	}
	if ordinary {
		f.Widenings = widenings(q.Widenable, q.Project)
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(f) // as for the card
	f.Edition = hex.EncodeToString(hash.Sum(nil)[:8])
	return f
}

func offers(q *Question, card *Card, covered, projects string) []Offer {
	answers := q.Answers
	if q.ConnectFirst {
		answers = []action.Answer{action.AnswerDeny}
	}
	deny, once := "Deny", "Allow once"
	if card.Class == action.Device && len(card.Flashes) > 0 {
		deny, once = "Skip", capitalize(card.Flashes[0].Operation)+" now"
	}
	covers, end := "Covers "+covered, "."
	if q.ToolChange != "" {
		end = ". It also accepts the changed tool."
	}
	all := []Offer{
		{action.AnswerDeny, deny, "Nothing runs, and nothing is remembered."},
		{action.AnswerOnce, once, "Covers this one call, with exactly these arguments."},
		{action.AnswerSession, "Allow for this session", covers + ", until this session ends" + end},
		{action.AnswerProject, "Always allow in this project", covers + ", in " + projects + end},
		{action.AnswerAlways, "Always allow", covers + ", from now on in " + card.Organization + end},
	}
	return slices.DeleteFunc(all, func(o Offer) bool { return !slices.Contains(answers, o.Answer) })
}

// Offered reports whether the card offers an answer.
func (c *Card) Offered(answer action.Answer) bool {
	return slices.ContainsFunc(c.Offers, func(o Offer) bool { return o.Answer == answer })
}
