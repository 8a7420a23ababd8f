package audit

import (
	"slices"

	"byleave/backend/store"
)

// sessionRows sums rows up as log_sessions does.
const (
	sessionRows = `SELECT session, user_id, min(seq) first_seq, max(seq) last_seq, min(time) started FROM log
		WHERE session != '' AND kind != '` + KindChange + `'`
	allSessions = `(SELECT session, min(first_seq) first_seq, max(last_seq) last_seq, min(started) started FROM (
			SELECT * FROM log_sessions UNION ALL ` + sessionRows + ` AND seq > (SELECT log_indexed FROM state) GROUP BY 1, 2
		) WHERE user_id = ?1 AND ?2 IN ('', session) GROUP BY session)`
)

// Session is what the log knows of one. Times are Unix milliseconds.
type Session struct {
	ID, Agent, Project, Mode string
	// Name and Branch are the last that were noted.
	Name, Branch       string
	StartedAt, HeardAt int64

	first, last int64
}

// Sessions returns up to limit of a user's sessions, or the one with an id, from the last heard.
func (l *Log) Sessions(userID, id string, limit int) ([]Session, error) {
	return store.All(l.store, func(s *Session) []any {
		return []any{&s.ID, &s.Agent, &s.Project, &s.Mode, &s.Name, &s.Branch, &s.StartedAt, &s.HeardAt, &s.first, &s.last}
	}, `SELECT s.session, last.agent, ifnull(nullif(first.project, ''), last.project), last.mode, ifnull(name, ''), ifnull(branch, ''), started, last.time, first_seq, last_seq
		FROM `+allSessions+` s JOIN log last ON last.seq = last_seq LEFT JOIN log first ON first.seq = first_seq LEFT JOIN session_names n ON n.session = s.session
		ORDER BY last_seq DESC LIMIT ?3`, userID, id, limit)
}

// Changing returns up to limit of a session's rows that are no reads, newest first, with the undos that went back to one of them.
func (l *Log) Changing(userID string, s *Session, limit int) ([]Entry, error) {
	own, err := store.All(l.store, (*Entry).columns, `SELECT `+entryColumns+` FROM log
		WHERE seq BETWEEN ? AND ? AND session = ? AND class != 'read' ORDER BY seq DESC LIMIT ?`, s.first, s.last, s.ID, limit)
	if err != nil {
		return nil, err
	}
	later, err := store.All(l.store, (*Entry).columns, `SELECT `+entryColumns+` FROM log
		WHERE points != '' AND user_id = ? AND seq > ? AND session = ? ORDER BY seq DESC LIMIT ?`, userID, s.last, s.ID, limit)
	all := slices.Concat(later, own)
	return all[:min(len(all), limit)], err
}

// Row returns one of a user's rows as it is stored, or nil.
func (l *Log) Row(userID string, seq int64) (*Entry, error) {
	rows, err := store.All(l.store, (*Entry).columns, `SELECT `+entryColumns+` FROM log WHERE seq = ? AND user_id IN (?, '')`, seq, userID)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}
