// Package client holds the socket's messages and the client that sends them.
// It must stay small: agents start a program built on it for every tool call.
//
// A connection carries one Request, as a line of JSON, and its Replies likewise, or one HookCall or Entry.
// No request can answer a card, loosen a rule, or change who is signed in.
package client

import (
	"encoding/json"

	"byleave/backend/action"
)

// Version is the release that this program belongs to.
const Version = "0.1.0"

// LinkScheme starts a link to a page of the window.
const LinkScheme = "byleave://"

// LargestRequest bounds a request on the socket.
const LargestRequest = 32 << 20

// Op is what a request asks for.
type Op string

// The operations.
const (
	// OpAsk judges Action. A reply with Waiting may come before the one with Outcome.
	OpAsk Op = "ask"
	// OpCheck reports what OpAsk would decide. More such requests may follow on the connection.
	OpCheck  Op = "check"
	OpStatus Op = "status"
	// OpShow brings the window forward, at the page called Name if there is one.
	OpShow Op = "show"
	// OpMCP turns the connection, after one reply, into MCP for the connector called Name, or for all.
	OpMCP Op = "mcp"
	// OpConnect proposes the connector called Name, reached by Launch.
	OpConnect Op = "connect"
	// OpRestrict puts Effect on Name, a connector or connector/tool.
	OpRestrict Op = "restrict"
	// OpLink returns a link to the permissions page of the connector called Name.
	OpLink Op = "link"
	// OpLog replies once for each row, and then once without.
	OpLog    Op = "log"
	OpVerify Op = "verify"
	// OpUndo proposes to put the caller's project back as it was before log row Seq or, with none, before its last change.
	OpUndo Op = "undo"
	// OpPoints replies once for each restore point of that project, and then once without.
	OpPoints Op = "points"
)

// Request is a message to the gate.
type Request struct {
	Op     Op            `json:"op"`
	Caller action.Caller `json:"caller,omitzero"`
	Action action.Action `json:"action,omitzero"`
	Mode   action.Mode   `json:"mode,omitempty"`
	Name   string        `json:"name,omitempty"`
	Effect string        `json:"effect,omitempty"`
	Launch Launch        `json:"launch,omitzero"`
	// Except names the connectors that an agent reaches another way, to leave out of the combined lists.
	Except []string `json:"except,omitempty"`
	// Lends says that the client's standard input and output follow the reply to OpMCP.
	// The gate then speaks MCP on those, and replies once more when the agent has left.
	Lends bool `json:"lends,omitempty"`
	// Everywhere proposes a connector for all the user's organizations.
	Everywhere bool `json:"everywhere,omitempty"`
	// Runs says that the client runs the allowed command, with an Entry if it is given a Ticket, and ends when that does.
	Runs bool  `json:"runs,omitempty"`
	Seq  int64 `json:"seq,omitempty"`
	// Filter, Follow and CSV are for OpLog.
	Filter Filter `json:"filter,omitzero"`
	Follow bool   `json:"follow,omitempty"`
	CSV    bool   `json:"csv,omitempty"`
	// Line is a line of `byleave check --json`, which then stands in for Action.
	Line string `json:"line,omitempty"`
}

// Launch says how to reach a connector: by Command or by URL.
type Launch struct {
	Command []string `json:"command,omitempty"`
	// Folder is where the command runs. Found is a folder to look for its program in first.
	Folder string            `json:"folder,omitempty"`
	Found  string            `json:"found,omitempty"`
	Env    map[string]string `json:"env,omitempty"`

	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// ClientID and ClientSecret are for an OAuth server that does not register clients itself.
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
}

// Reply is a message from the gate.
type Reply struct {
	Error   string `json:"error,omitempty"`
	Waiting bool   `json:"waiting,omitempty"`

	Outcome action.Outcome `json:"outcome,omitzero"`
	// Ticket is set for an allowed command that may run only in the sandbox.
	Ticket string `json:"ticket,omitempty"`
	// Report is a Check, a Status, a row of the log or other result, as JSON.
	Report json.RawMessage `json:"report,omitempty"`
	// Text is the same for people. It is safe to print in a terminal.
	Text string `json:"text,omitempty"`
}

// Check is what the gate would decide.
type Check struct {
	Class   action.Class    `json:"class"`
	Verdict string          `json:"verdict"`
	Answers []action.Answer `json:"answers"`
	Reason  string          `json:"reason"`
	// Contained is set for what would run in the sandbox.
	Contained bool `json:"contained,omitempty"`
	// Line is the line of the decision table, and Source who or what set it.
	Line   int         `json:"line"`
	Source string      `json:"source"`
	Parts  []CheckPart `json:"parts"`
	// Title and Evidence are what a card would show, with secrets redacted. Title is set only for what would ask.
	Title    string           `json:"title,omitempty"`
	Evidence *action.Evidence `json:"evidence,omitempty"`
}

// CheckPart is the verdict on one part of an action.
type CheckPart struct {
	Text    string       `json:"text"`
	Class   action.Class `json:"class"`
	Verdict string       `json:"verdict"`
	Reason  string       `json:"reason"`
}

// Status describes a running gate. User and Organization are empty while nobody is signed in.
type Status struct {
	User         string `json:"user"`
	Organization string `json:"organization"`
	Waiting      int    `json:"waiting"`
	// Front is "window", "terminal" or "none".
	Front   string `json:"front"`
	Version string `json:"version"`
	// Policy is set if the active organization's policy comes from elsewhere.
	Policy *PolicyStatus `json:"policy,omitempty"`
	// Obstacle, if set, is why the gate refuses everything.
	Obstacle string `json:"obstacle,omitempty"`
	// Heard says when each agent last asked, in Unix milliseconds.
	Heard map[string]int64 `json:"heard"`
}

// PolicyStatus describes a signed policy that is in force.
type PolicyStatus struct {
	Version int64 `json:"version"`
	// AgeSeconds is how long ago its host last confirmed it.
	AgeSeconds int64  `json:"age_seconds"`
	Problem    string `json:"problem,omitempty"`
}

// Filter picks rows of the log. An empty field picks any.
type Filter struct {
	Text      string `json:"text,omitempty"`
	Agent     string `json:"agent,omitempty"`
	Connector string `json:"connector,omitempty"`
	Project   string `json:"project,omitempty"`
	Class     string `json:"class,omitempty"`
	Result    string `json:"result,omitempty"`
	Session   string `json:"session,omitempty"`
	// Since is in Unix milliseconds, and After is a row's number.
	Since          int64  `json:"since,omitempty"`
	After          int64  `json:"-"`
	OrganizationID string `json:"-"`
}
