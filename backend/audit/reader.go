package audit

import (
	"context"

	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/store"
)

// Reader reads the rows of whoever is signed in. It cannot write.
type Reader struct {
	log *Log
	who func() judge.Identity
}

// Reader returns a reader for whoever a function names at the time of each read.
func (l *Log) Reader(who func() judge.Identity) Reader { return Reader{l, who} }

func asUser[T any](r Reader, read func(user string) (T, error)) (none T, _ error) {
	if user := r.who().User; user != "" {
		return read(user)
	}
	return none, store.ErrSignedOut
}

// Each calls visit for each row that a filter picks, oldest first. It returns the last row that it looked at.
func (r Reader) Each(f client.Filter, visit func(*Entry) error) (last int64, err error) {
	return asUser(r, func(user string) (int64, error) { return r.log.Each(user, f, visit) })
}

// Latest returns up to limit of the same rows, newest first.
func (r Reader) Latest(f client.Filter, limit int) ([]Entry, error) {
	return asUser(r, func(user string) ([]Entry, error) { return r.log.Latest(user, f, limit) })
}

// Export writes them to a new file in a folder, and returns its path.
func (r Reader) Export(folder string, f client.Filter, asCSV bool) (string, error) {
	return asUser(r, func(user string) (string, error) { return r.log.Export(folder, user, f, asCSV) })
}

// Await returns the last row's number once there is one after this, the log has been tended, or ctx has ended.
func (r Reader) Await(ctx context.Context, after int64) (last int64, err error) {
	err = r.log.Await(ctx, after)
	return r.log.LastSeq(), err
}

// Verify checks the log's chain, and returns how many rows it holds.
func (r Reader) Verify() (int64, error) { return r.log.Verify() }

// Summary returns the chart, and what asks most.
func (r Reader) Summary(isConnector func(name string) bool) (Summary, error) {
	return r.log.Summary(r.who(), isConnector)
}
