package desktop

import (
	"context"
	"time"

	"byleave/backend/audit"
	"byleave/backend/client"
)

// Activity is the screen of the log.
type Activity struct{ app *App }

// Latest returns up to limit rows, newest first.
func (a *Activity) Latest(filter client.Filter, limit int) ([]audit.Entry, error) {
	return a.app.service.Activity.Latest(filter, limit)
}

// Await returns the log's last row once the log has changed, or after a minute.
// The screen asks while it is open, so that at other times a decision costs the window nothing.
func (a *Activity) Await(after int64) int64 {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	last, _ := a.app.service.Activity.Await(ctx, after) // the only error is that the minute has passed
	return last
}

// Summary returns the chart, and what asks most.
func (a *Activity) Summary() (audit.Summary, error) {
	return a.app.service.Activity.Summary(ownGateway{a.app.service.Connectors}.Has)
}

// Problem fails while the log cannot be indexed, exported or pruned.
func (a *Activity) Problem() error { return a.app.service.LogKeeper.Problem() }

// Export writes the rows that a filter picks to a file, and returns its path.
func (a *Activity) Export(filter client.Filter, asCSV bool) (string, error) {
	return a.app.service.Activity.Export(a.app.service.Rules.Folder("Downloads"), filter, asCSV)
}

// Verify checks the log's chain, and returns how many rows it holds.
func (a *Activity) Verify() (int64, error) { return a.app.service.Activity.Verify() }

// Retention returns how many days rows are kept, or 0 for ever.
func (a *Activity) Retention() (int, error) {
	state := a.app.service.Rules.Current()
	return state.Settings.RetentionDays, state.SettingsError()
}

// SetRetention sets it.
func (a *Activity) SetRetention(days int) error { return a.app.service.Rules.SetRetention(days) }
