package store

import (
	"math"
	"sort"
	"strings"
	"unicode"

	"byleave/backend/judge"
)

// Filter picks rows of the log. An empty field picks any.
type Filter struct {
	// UserID picks a user's rows, and the changes from while nobody was signed in.
	UserID         string
	AnyUser        bool
	OrganizationID string

	Text                                     string
	Agent, Connector, Project, Class, Result string
	// Since is a time. After and Before are sequence numbers.
	Since, After, Before int64
}

const (
	// entryPage bounds each read, so that a slow reader never holds the write-ahead log open.
	entryPage = 1000
	// recentRows are searched one by one, which finds what is common soonest. The index finds what is rare.
	recentRows = 1000
)

func (f *Filter) exact() [5][2]string {
	return [...][2]string{{"agent", f.Agent}, {"connector", f.Connector}, {"project", f.Project}, {"class", f.Class}, {"result", f.Result}}
}

func (f *Filter) where() (clause string, args []any) {
	clause, args = `time >= ?`, []any{f.Since}
	if !f.AnyUser {
		clause, args = clause+` AND user_id IN (?, '')`, append(args, f.UserID)
	}
	if f.OrganizationID != "" {
		clause, args = clause+` AND organization_id = ?`, append(args, f.OrganizationID)
	}
	for _, field := range f.exact() {
		if field[1] != "" {
			clause, args = clause+` AND log.`+field[0]+` = ? COLLATE NOCASE`, append(args, field[1])
		}
	}
	for _, word := range strings.Fields(f.Text) {
		clause, args = clause+` AND instr(lower(log.summary || ' ' || log.detail), lower(?))`, append(args, word)
	}
	return clause, args
}

// indexQuery returns the words by which the index can narrow the filter down. Only letters and digits reach it.
func (f *Filter) indexQuery() string {
	words := func(text string) []string {
		// The index folds the case of ASCII only.
		return strings.FieldsFunc(strings.Map(func(r rune) rune {
			if r <= unicode.MaxASCII {
				return unicode.ToLower(r)
			}
			return r
		}, text), func(r rune) bool { return r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	var terms []string
	for _, word := range words(f.Text) {
		terms = append(terms, word+"*")
	}
	if terms != nil {
		return strings.Join(terms, " ")
	}
	for _, field := range f.exact() {
		if all := words(field[1]); len(all) > 0 {
			terms = append(terms, field[0]+":"+all[len(all)-1])
		}
	}
	return strings.Join(terms, " ")
}

// after returns a sequence number that every row of the filter comes after.
func (s *Store) after(f *Filter) int64 {
	if f.Since == 0 {
		return f.After
	}
	// Times rise with the rows, unless the clock was set back.
	return max(f.After, int64(sort.Search(int(s.LastSeq()), func(seq int) bool {
		var time int64
		return s.readers.QueryRow(`SELECT time FROM log WHERE seq > ? ORDER BY seq LIMIT 1`, seq).Scan(&time) != nil || time >= f.Since
	})))
}

// EachEntry calls visit for every row that a filter picks, oldest first, until it fails.
func (s *Store) EachEntry(f Filter, visit func(*Entry) error) error {
	where, args := f.where()
	before := f.Before
	if before == 0 {
		before = math.MaxInt64
	}
	for after := s.after(&f); ; {
		page, err := all(s, (*Entry).columns, `SELECT `+entryColumns+` FROM log WHERE `+where+` AND seq > ? AND seq < ? ORDER BY seq LIMIT ?`,
			append(args[:len(args):len(args)], after, before, entryPage)...)
		if err != nil {
			return err
		}
		for i := range page {
			if err := visit(&page[i]); err != nil {
				return err
			}
			after = page[i].Seq
		}
		if len(page) < entryPage {
			return nil
		}
	}
}

// Latest returns up to limit rows that a filter picks, newest first.
func (s *Store) Latest(f Filter, limit int) ([]Entry, error) {
	where, args := f.where()
	after, query := s.after(&f), f.indexQuery()
	var indexed int64
	if query != "" {
		if err := s.readers.QueryRow(`SELECT min(log_indexed, ?) FROM state`, s.LastSeq()-recentRows).Scan(&indexed); err != nil {
			return nil, err
		}
	}
	rows, err := all(s, (*Entry).columns, `SELECT `+entryColumns+` FROM log WHERE `+where+` AND seq > ? ORDER BY seq DESC LIMIT ?`,
		append(args[:len(args):len(args)], max(after, indexed), limit)...)
	if err != nil || len(rows) == limit || indexed <= after {
		return rows, err
	}
	older, err := all(s, (*Entry).columns, `SELECT `+entryColumns+` FROM log_words CROSS JOIN log ON seq = docid
		WHERE `+where+` AND log_words MATCH ? AND docid > ? AND docid <= ? ORDER BY docid DESC LIMIT ?`,
		append(args, query, after, indexed, limit-len(rows))...)
	return append(rows, older...), err
}

// Answers returns an identity's latest rows that a person decided, newest first.
func (s *Store) Answers(who judge.Identity, limit int) ([]Entry, error) {
	return all(s, (*Entry).columns,
		`SELECT `+entryColumns+` FROM log WHERE answer != '' AND user_id = ? AND organization_id = ? ORDER BY seq DESC LIMIT ?`,
		who.User, who.Organization, limit)
}

// Tally counts an hour's decisions for one agent, connector and project.
type Tally struct {
	// Hour counts hours since 1970.
	Hour                      int64
	Agent, Connector, Project string
	Asked, Automatic          int64
	// Last is the time of the latest.
	Last int64
}

// Tallies returns a user's tallies since a time, with the rows that have not been indexed yet.
func (s *Store) Tallies(userID string, since int64) ([]Tally, error) {
	return all(s, func(t *Tally) []any {
		return []any{&t.Hour, &t.Agent, &t.Connector, &t.Project, &t.Asked, &t.Automatic, &t.Last}
	}, `SELECT hour, agent, connector, project, asked, automatic, last FROM (
			SELECT * FROM log_tallies UNION ALL `+tallyRows+` AND seq > (SELECT log_indexed FROM state) `+tallyGroups+`
		) WHERE user_id = ? AND last >= ?`, userID, since)
}
