package desktop

// Activity is the screen of the log.
type Activity struct{ app *App }

// Verify checks the log's chain, and returns how many rows it holds.
func (a *Activity) Verify() (int64, error) { return a.app.service.Gate.VerifyLog() }
