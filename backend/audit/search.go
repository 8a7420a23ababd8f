package audit

import (
	"sort"
	"strings"
	"time"
	"unicode"

	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	// entryPage bounds each read, so that a slow reader never holds the write-ahead log open.
	entryPage = 1000
	// recentRows are searched one by one, which finds what is common soonest. The index finds what is rare.
	recentRows = 1000
)

func exact(f *client.Filter) [6][2]string {
	return [...][2]string{{"agent", f.Agent}, {"connector", f.Connector}, {"project", f.Project}, {"class", f.Class}, {"result", f.Result}, {"session", f.Session}}
}

// where picks a user's rows, and the changes from while nobody was signed in.
func where(userID string, f *client.Filter) (clause string, args []any) {
	clause, args = `time >= ? AND user_id IN (?, '')`, []any{f.Since, userID}
	if f.OrganizationID != "" {
		clause, args = clause+` AND organization_id = ?`, append(args, f.OrganizationID)
	}
	for _, field := range exact(f) {
		if field[1] != "" {
			clause, args = clause+` AND log.`+field[0]+` = ? COLLATE NOCASE`, append(args, field[1])
		}
	}
	for word := range strings.FieldsSeq(f.Text) {
		clause, args = clause+` AND instr(lower(log.summary || ' ' || log.detail), lower(?))`, append(args, word)
	}
	return clause, args
}

// indexQuery returns the words by which the index can narrow the filter down. Only letters and digits reach it.
func indexQuery(f *client.Filter) string {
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
	indexed := exact(f)
	for _, field := range indexed[:5] {
		if all := words(field[1]); len(all) > 0 {
			terms = append(terms, field[0]+":"+all[len(all)-1])
		}
	}
	return strings.Join(terms, " ")
}

// after returns a sequence number that every row of the filter comes after.
func (l *Log) after(f *client.Filter) int64 {
	if f.Since == 0 {
		return f.After
	}
	// Times rise with the rows, unless the clock was set back.
	return max(f.After, int64(sort.Search(int(l.LastSeq()), func(seq int) bool {
		var time int64
		return l.store.Row(`SELECT time FROM log WHERE seq > ? ORDER BY seq LIMIT 1`, seq).Scan(&time) != nil || time >= f.Since
	})))
}

// Each calls visit for each of a user's rows that a filter picks, oldest first,
// until it fails. It returns the last row that it looked at.
func (l *Log) Each(userID string, f client.Filter, visit func(*Entry) error) (last int64, err error) {
	if userID == "" {
		return 0, store.ErrSignedOut
	}
	clause, args := where(userID, &f)
	last = l.LastSeq()
	return last, l.scan(clause, args, l.after(&f), last+1, func(e *Entry) error { return visit(e.shown()) })
}

// shown escapes the paths, which are stored as they are so that they can be matched.
func (e *Entry) shown() *Entry {
	e.Project, e.Folder = present.EscapeLine(e.Project), present.EscapeLine(e.Folder)
	return e
}

func (l *Log) scan(clause string, args []any, after, before int64, visit func(*Entry) error) error {
	for {
		page, err := store.All(l.store, (*Entry).columns, `SELECT `+entryColumns+` FROM log WHERE `+clause+` AND seq > ? AND seq < ? ORDER BY seq LIMIT ?`,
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

// Latest returns up to limit of the same rows as Each, newest first.
func (l *Log) Latest(userID string, f client.Filter, limit int) ([]Entry, error) {
	if userID == "" {
		return nil, store.ErrSignedOut
	}
	rows, err := l.latest(userID, &f, limit)
	for i := range rows {
		rows[i].shown()
	}
	return rows, err
}

func (l *Log) latest(userID string, f *client.Filter, limit int) ([]Entry, error) {
	clause, args := where(userID, f)
	after, query := l.after(f), indexQuery(f)
	var indexed int64
	if query != "" {
		if err := l.store.Row(`SELECT min(log_indexed, ?) FROM state`, l.LastSeq()-recentRows).Scan(&indexed); err != nil {
			return nil, err
		}
	}
	rows, err := store.All(l.store, (*Entry).columns, `SELECT `+entryColumns+` FROM log WHERE `+clause+` AND seq > ? ORDER BY seq DESC LIMIT ?`,
		append(args[:len(args):len(args)], max(after, indexed), limit)...)
	if err != nil || len(rows) == limit || indexed <= after {
		return rows, err
	}
	older, err := store.All(l.store, (*Entry).columns, `SELECT `+entryColumns+` FROM log_words CROSS JOIN log ON seq = docid
		WHERE `+clause+` AND log_words MATCH ? AND docid > ? AND docid <= ? ORDER BY docid DESC LIMIT ?`,
		append(args, query, after, indexed, limit-len(rows))...)
	return append(rows, older...), err
}

// answers returns an identity's latest rows that a person decided, newest first.
func (l *Log) answers(who judge.Identity, limit int) ([]Entry, error) {
	return store.All(l.store, (*Entry).columns,
		`SELECT `+entryColumns+` FROM log WHERE answer != '' AND user_id = ? AND organization_id = ? ORDER BY seq DESC LIMIT ?`,
		who.User, who.Organization, limit)
}

// tally counts an hour's decisions for one agent, connector and project.
type tally struct {
	// Hour counts hours since 1970.
	Hour                      int64
	Agent, Connector, Project string
	Asked, Automatic          int64
	// Last is the time of the latest.
	Last int64
}

// tallies returns a user's tallies since a time, with the rows that have not been indexed yet.
func (l *Log) tallies(userID string, since int64) ([]tally, error) {
	return store.All(l.store, func(t *tally) []any {
		return []any{&t.Hour, &t.Agent, &t.Connector, &t.Project, &t.Asked, &t.Automatic, &t.Last}
	}, `SELECT hour, agent, connector, project, asked, automatic, last FROM (
			SELECT * FROM log_tallies UNION ALL `+tallyRows+` AND seq > (SELECT log_indexed FROM state) `+tallyGroups+`
		) WHERE user_id = ? AND last >= ?`, userID, since)
}

// LastHeard says when each agent last asked for a user, in Unix milliseconds.
func (l *Log) LastHeard(userID string) (map[string]int64, error) {
	const remembered = 90 * 24 * time.Hour
	heard := map[string]int64{}
	tallies, err := l.tallies(userID, time.Now().Add(-remembered).UnixMilli())
	for _, t := range tallies {
		heard[t.Agent] = max(heard[t.Agent], t.Last)
	}
	return heard, err
}
