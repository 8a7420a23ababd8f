package gate

import (
	"cmp"
	"fmt"

	"byleave/backend/action"
	"byleave/backend/settings"
	"byleave/backend/store"
)

// DefaultMode returns the mode that a new session would get.
func (d *Desk) DefaultMode() (action.Mode, error) {
	user, err := d.g.settings.Read(d.g.opts.DataDir, settings.User)
	d.g.mu.RLock()
	defer d.g.mu.RUnlock()
	return cmp.Or(d.g.opts.Mode, user.Mode, action.ModeManual), err
}

// SetDefaultMode saves the mode of new sessions in the user's settings file.
func (d *Desk) SetDefaultMode(mode action.Mode) error {
	mode, err := d.g.PermittedMode(mode)
	if err != nil {
		return err
	}
	g := d.g
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := settings.SetMode(g.opts.DataDir, mode); err != nil {
		return err
	}
	g.opts.Mode = ""
	g.opts.Changed.Notify()
	return g.commitLocked("", "Set the mode of new sessions to "+mode.Label(), func(*store.Tx) {})
}

// Retention returns how many days the log is kept, or 0 for ever.
func (d *Desk) Retention() (int, error) {
	user, err := d.g.settings.Read(d.g.opts.DataDir, settings.User)
	return user.RetentionDays, err
}

// SetRetention saves that in the user's settings file.
func (d *Desk) SetRetention(days int) error {
	g := d.g
	return g.change("", fmt.Sprintf("Set log_retention_days to %d", days), func() (func(*store.Tx), error) {
		return func(*store.Tx) {}, settings.SetRetention(g.opts.DataDir, days)
	}, func() {})
}
