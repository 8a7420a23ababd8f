package desktop

import "byleave/backend/store"

// Remembered is the screen of remembered choices.
type Remembered struct{ app *App }

// Find returns up to limit choices that mention the text, last used first.
func (r *Remembered) Find(text string, limit int) ([]store.Choice, error) {
	return r.app.service.Rules.Choices(text, limit)
}

// Revoke forgets a choice or an Allow pattern.
func (r *Remembered) Revoke(id string) error { return r.app.service.Rules.Revoke(id) }

// Restore brings back one that was just revoked.
func (r *Remembered) Restore(id string) error { return r.app.service.Rules.Restore(id) }
