package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/judge"
)

// Conversation is a chat, or one run of a routine.
type Conversation struct {
	ID        string      `json:"id"`
	RoutineID string      `json:"routineId"`
	Title     string      `json:"title"`
	Folder    string      `json:"folder"`
	Workspace string      `json:"workspace"`
	ModelID   string      `json:"modelId"`
	Mode      action.Mode `json:"mode"`
	// Status and StartedAt are those of its latest run.
	Status    string `json:"status"`
	StartedAt int64  `json:"startedAt"`
}

// The statuses of runs and calls. A call that the gate did not allow has its action.Result instead.
const (
	Running = "running"
	Done    = "done"
	Failed  = "failed"
	Stopped = "stopped"
)

// The roles of messages. A reply is one FromModel message, and then a Call for each tool it wants.
const (
	FromUser  = "user"
	FromModel = "model"
	Call      = "call"
	// Notice and Problem are Byleave's own words, which the model never sees.
	Notice  = "notice"
	Problem = "problem"
)

// Message is one item of a conversation.
type Message struct {
	Seq  int64  `json:"seq"`
	Role string `json:"role"`
	// Tool, Summary, Status and Arguments are a call's, and Text is then its result.
	Tool      string `json:"tool"`
	Summary   string `json:"summary"`
	Status    string `json:"status"`
	Text      string `json:"text"`
	Arguments string `json:"arguments"`
}

const (
	conversationColumns = `id, routine_id, title, folder, workspace, model_id, mode, status, started_at`
	ownConversations    = `SELECT ` + conversationColumns + ` FROM conversations WHERE user_id = ? AND organization_id = ?`
	messageColumns      = `seq, role, tool, summary, status, text, arguments`
)

func (c *Conversation) columns() []any {
	return []any{&c.ID, &c.RoutineID, &c.Title, &c.Folder, &c.Workspace, &c.ModelID, &c.Mode, &c.Status, &c.StartedAt}
}

func (m *Message) columns() []any {
	return []any{&m.Seq, &m.Role, &m.Tool, &m.Summary, &m.Status, &m.Text, &m.Arguments}
}

// ErrMissing completes an error that names what was looked for.
var ErrMissing = errors.New("was deleted, or belongs to another user or organization")

// only returns a query's one row, or an error saying that the thing is gone.
func only[T any](thing string, rows []T, err error) (row T, _ error) {
	if err != nil {
		return row, err
	}
	if len(rows) == 0 {
		return row, fmt.Errorf("that %s %w", thing, ErrMissing)
	}
	return rows[0], nil
}

// Conversation returns one of an identity's conversations.
func (s *Store) Conversation(who judge.Identity, id string) (Conversation, error) {
	rows, err := All(s, (*Conversation).columns, ownConversations+` AND id = ?`, who.User, who.Organization, id)
	return only("conversation", rows, err)
}

// Chats returns a workspace's chats whose title or words hold some text, newest first.
func (s *Store) Chats(who judge.Identity, workspace, text string, limit int) ([]Conversation, error) {
	like := "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(text) + "%"
	return All(s, (*Conversation).columns, ownConversations+` AND routine_id = '' AND workspace = ?3 AND (title LIKE ?4 ESCAPE '\' OR EXISTS (
		SELECT 1 FROM messages WHERE conversation_id = id AND role IN ('user', 'model') AND text LIKE ?4 ESCAPE '\'))
		ORDER BY started_at DESC LIMIT ?5`, who.User, who.Organization, workspace, like, limit)
}

// Runs returns a routine's runs, newest first.
func (s *Store) Runs(who judge.Identity, routineID string, limit int) ([]Conversation, error) {
	return All(s, (*Conversation).columns, ownConversations+` AND routine_id = ? ORDER BY started_at DESC LIMIT ?`, who.User, who.Organization, routineID, limit)
}

// Messages returns the end of a conversation, oldest first.
func (s *Store) Messages(id string, limit int) ([]Message, error) {
	messages, err := All(s, (*Message).columns, `SELECT `+messageColumns+` FROM messages WHERE conversation_id = ? ORDER BY seq DESC LIMIT ?`, id, limit)
	slices.Reverse(messages)
	return messages, err
}

// Outline returns the messages from a seq on, or with a negative one, that many from the
// end. It leaves out the calls' arguments and results, which can be large.
func (s *Store) Outline(id string, from int) ([]Message, error) {
	return All(s, (*Message).columns, `SELECT seq, role, tool, summary, status, iif(role = 'call', '', text), '' FROM messages
		WHERE conversation_id = ?1 AND seq >= iif(?2 < 0, (SELECT max(seq) FROM messages WHERE conversation_id = ?1) + 1 + ?2, ?2) ORDER BY seq`, id, from)
}

// Message returns one whole message.
func (s *Store) Message(id string, seq int64) (Message, error) {
	rows, err := All(s, (*Message).columns, `SELECT `+messageColumns+` FROM messages WHERE conversation_id = ? AND seq = ?`, id, seq)
	return only("message", rows, err)
}

// BeginRun stores a conversation that is starting to run. Of one that exists, only the run's own fields change.
func (tx *Tx) BeginRun(who judge.Identity, c *Conversation) {
	tx.Exec(`INSERT INTO conversations (user_id, organization_id, `+conversationColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET model_id = excluded.model_id, status = excluded.status, started_at = excluded.started_at`,
		append([]any{who.User, who.Organization}, c.columns()...)...)
}

// EndRun stores how a conversation's run ended.
func (tx *Tx) EndRun(id, status string) {
	tx.Exec(`UPDATE conversations SET status = ? WHERE id = ?`, status, id)
}

// EndAbandonedRuns closes the runs and calls that were under way when the app last died.
func (tx *Tx) EndAbandonedRuns(runText, callText string) {
	tx.Exec(`UPDATE messages SET status = 'failed', text = ? WHERE status = 'running'`, callText)
	tx.Exec(`INSERT INTO messages (conversation_id, `+messageColumns+`)
		SELECT id, (SELECT max(seq) + 1 FROM messages WHERE conversation_id = id), 'problem', '', '', '', ?, '' FROM conversations WHERE status = 'running'`, runText)
	tx.Exec(`UPDATE conversations SET status = 'failed' WHERE status = 'running'`)
}

// AddMessage stores a message.
func (tx *Tx) AddMessage(id string, m *Message) {
	tx.Exec(`INSERT INTO messages (conversation_id, `+messageColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, append([]any{id}, m.columns()...)...)
}

// UpdateCall stores a call's status and result.
func (tx *Tx) UpdateCall(id string, m *Message) {
	tx.Exec(`UPDATE messages SET status = ?, text = ? WHERE conversation_id = ? AND seq = ?`, m.Status, m.Text, id, m.Seq)
}

// RenameChat sets a chat's title.
func (tx *Tx) RenameChat(id, title string) {
	tx.Exec(`UPDATE conversations SET title = ? WHERE id = ?`, title, id)
}

// SetChatMode sets the mode that a chat keeps.
func (tx *Tx) SetChatMode(id string, mode action.Mode) {
	tx.Exec(`UPDATE conversations SET mode = ? WHERE id = ?`, mode, id)
}

// RemoveChat deletes a chat with its messages.
func (tx *Tx) RemoveChat(id string) { tx.Exec(`DELETE FROM conversations WHERE id = ?`, id) }
