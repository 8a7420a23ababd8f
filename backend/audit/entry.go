package audit

import (
	"encoding/hex"
	"time"

	"github.com/google/uuid"

	"byleave/backend/action"
	"byleave/backend/present"
	"byleave/backend/store"
)

// KindChange is the Kind of a row that records a change to rules, modes, accounts or connectors.
const KindChange = "change"

// KindStop is the Kind of a row that says what the sandbox kept a contained command from.
const KindStop = "stop"

// The limits on a row's text, in characters.
const (
	NameLimit   = 200
	ReasonLimit = 1000
)

// Entry is one decision or change. Its text is already redacted and bounded.
type Entry struct {
	Seq            int64  `json:"seq"`
	ID             string `json:"id"`
	Time           Millis `json:"time" ts_type:"string"`
	UserID         string `json:"-"`
	OrganizationID string `json:"-"`
	// Organization is its present name.
	Organization string `json:"organization"`
	Agent        string `json:"agent"`
	Project      string `json:"project"`
	Kind         string `json:"kind"`
	Connector    string `json:"connector"`
	Summary      string `json:"summary"`
	Detail       string `json:"detail"`
	// Digest is a keyed digest of the whole action.
	Digest    Hex    `json:"digest" ts_type:"string"`
	Class     string `json:"class"`
	Result    string `json:"result"`
	Line      int64  `json:"line"`
	Reason    string `json:"reason"`
	DecidedBy string `json:"decided_by"`
	// Answer is empty unless a person gave one.
	Answer   string `json:"answer"`
	WaitedMS int64  `json:"waited_ms"`
	// Outcome is how an allowed call ended, where Byleave carried it.
	Outcome string `json:"outcome"`
	// Contained is set for a command that was released into the sandbox.
	Contained bool `json:"contained"`

	Session string `json:"session"`
	Folder  string `json:"folder"`
	Mode    string `json:"mode"`
	Parts   Parts  `json:"parts" ts_type:"unknown[]"`
	Points  Points `json:"points" ts_type:"unknown[]"`

	// version says which columns the hash covers.
	version int64
	hash    []byte
}

const (
	entryColumns = `log.*, ifnull((SELECT iif(last_seq >= seq, outcome, '') FROM log_outcomes WHERE first_seq <= seq ORDER BY first_seq DESC LIMIT 1), ''),
		ifnull((SELECT name FROM organizations WHERE id = log.organization_id), ''), instr(parts, '"contained":true') > 0`
)

func (e *Entry) columns() []any {
	return []any{
		&e.Seq, &e.ID, (*int64)(&e.Time), &e.UserID, &e.OrganizationID, &e.Agent, &e.Project, &e.Kind, &e.Connector, &e.Summary, &e.Detail, (*[]byte)(&e.Digest),
		&e.Class, &e.Result, &e.Line, &e.Reason, &e.DecidedBy, &e.Answer, &e.WaitedMS, &e.hash,
		&e.version, &e.Session, &e.Folder, &e.Mode, (*string)(&e.Parts), (*string)(&e.Points), &e.Outcome, &e.Organization, &e.Contained,
	}
}

func (e *Entry) values() []any {
	return []any{
		e.Seq, e.ID, int64(e.Time), e.UserID, e.OrganizationID, e.Agent, e.Project, e.Kind, e.Connector, e.Summary, e.Detail, []byte(e.Digest),
		e.Class, e.Result, e.Line, e.Reason, e.DecidedBy, e.Answer, e.WaitedMS, e.hash, e.version, e.Session, e.Folder, e.Mode, string(e.Parts), string(e.Points),
	}
}

// Changed returns the row for a change that an actor made to what belongs to a user in an organization.
func Changed(by, what, userID, organizationID string) *Entry {
	e := &Entry{
		ID: uuid.NewString(), Time: Now(), UserID: userID, OrganizationID: organizationID,
		Kind: KindChange, Summary: present.Brief(what, ReasonLimit), Digest: Hex{}, Result: "changed", DecidedBy: "person",
	}
	if by != store.ByPerson {
		e.Agent, e.DecidedBy = present.Brief(by, NameLimit), "gate"
	}
	return e
}

// Millis is a time in Unix milliseconds, written in RFC 3339 form.
type Millis int64

// Now returns the present time.
func Now() Millis { return Millis(time.Now().UnixMilli()) }

func (m Millis) String() string {
	return time.UnixMilli(int64(m)).Format("2006-01-02T15:04:05.000Z07:00")
}

// MarshalText implements encoding.TextMarshaler.
func (m Millis) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Millis) UnmarshalText(text []byte) error {
	at, err := time.Parse(time.RFC3339, string(text))
	*m = Millis(at.UnixMilli())
	return err
}

// Hex is bytes, written as hexadecimal digits.
type Hex []byte

// MarshalText implements encoding.TextMarshaler.
func (h Hex) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// Part is what the log keeps of one part of an action.
type Part struct {
	Class   action.Class `json:"class"`
	Verdict string       `json:"verdict"`
	Text    string       `json:"text"`
	// Project is set where it acted in another than the row's.
	Project string `json:"project,omitempty"`
	// Words start a command that asked, and that an Allow pattern could cover.
	Words []string `json:"words,omitempty"`
	// Contained is set if it was released into the sandbox.
	Contained bool `json:"contained,omitempty"`
}

// Parts is a JSON list of [Part], kept as the text that the chain covers.
type Parts = List[Part]

// NewParts encodes parts.
func NewParts(parts []Part) Parts { return newList(parts) }
