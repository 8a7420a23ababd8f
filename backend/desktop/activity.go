package desktop

import (
	"context"
	"time"

	"byleave/backend/client"
	"byleave/backend/service"
)

// Activity is the screen of the log.
type Activity struct{ app *App }

// Latest returns up to limit rows, newest first.
func (a *Activity) Latest(filter client.Filter, limit int) ([]*client.Entry, error) {
	return a.app.service.Gate.Latest(filter, limit)
}

// Await returns the log's last row once the log has changed, or after a minute.
// The screen asks while it is open, so that at other times a decision costs the window nothing.
func (a *Activity) Await(after int64) int64 {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return a.app.service.AwaitActivity(ctx, after)
}

// Summary returns the chart, and what asks most.
func (a *Activity) Summary() (service.Summary, error) { return a.app.service.Summary() }

// Problem fails while the log cannot be indexed, exported or pruned.
func (a *Activity) Problem() error { return a.app.service.LogProblem() }

// Export writes the rows that a filter picks to a file, and returns its path.
func (a *Activity) Export(filter client.Filter, asCSV bool) (string, error) {
	return a.app.service.Export(filter, asCSV)
}

// Verify checks the log's chain, and returns how many rows it holds.
func (a *Activity) Verify() (int64, error) { return a.app.service.Gate.VerifyLog() }

// Retention returns how many days rows are kept, or 0 for ever.
func (a *Activity) Retention() (int, error) { return a.app.service.Desk.Retention() }

// SetRetention sets it.
func (a *Activity) SetRetention(days int) error { return a.app.service.Desk.SetRetention(days) }
