package audit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
)

const (
	// upkeepAfter lets a burst of decisions pass before the log is indexed and exported.
	upkeepAfter = time.Second
	// idleUpkeepEvery applies retention while nothing is happening.
	idleUpkeepEvery = 6 * time.Hour
	retryUpkeepIn   = time.Minute
)

// Duty is what the settings and the active organization ask of the log.
type Duty struct {
	Who      judge.Identity
	UserName string
	// ExportFolder, if set, is where the organization collects its members' rows.
	ExportFolder string
	// RetentionDays is 0 to keep rows for ever.
	RetentionDays int
}

// Keeper looks after a log, off the path of decisions.
type Keeper struct {
	Log  *Log
	Duty func() (Duty, error)

	// mu admits one Tend at a time. problem is how the last one ended.
	mu      sync.Mutex
	problem atomic.Pointer[error]
}

// Run tends the log until ctx ends: a moment after it grows, and now and then.
func (k *Keeper) Run(ctx context.Context) {
	for pause := upkeepAfter; ; {
		var grew <-chan struct{}
		if pause > upkeepAfter {
			grew = k.Log.untended
		}
		select {
		case <-ctx.Done():
			return
		case <-grew:
			pause = upkeepAfter
			continue
		case <-time.After(pause):
		}
		done, err := k.Tend(ctx)
		switch {
		case err != nil:
			pause = retryUpkeepIn
		case done:
			pause = idleUpkeepEvery
		default:
			pause = upkeepAfter
		}
	}
}

// Tend indexes the log, exports it for the organization, and applies retention. It reports whether all is indexed.
func (k *Keeper) Tend(ctx context.Context) (done bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	duty, dutyErr := k.Duty()
	done, err = k.Log.Index(ctx)
	// Rows that are owed to an organization are kept until it has them.
	if err = errors.Join(err, dutyErr, k.Log.exportFor(&duty)); err == nil {
		err = k.Log.retain(ctx, &duty)
	}
	k.problem.Store(&err)
	k.Log.grown.Notify()
	return done, err
}

// Problem returns what last went wrong, if it still does.
func (k *Keeper) Problem() error {
	if problem := k.problem.Load(); problem != nil {
		return *problem
	}
	return nil
}

func (l *Log) retain(ctx context.Context, d *Duty) error {
	if d.RetentionDays == 0 {
		return nil
	}
	removed, err := l.Prune(ctx, time.Now().AddDate(0, 0, -d.RetentionDays).UnixMilli())
	if removed == 0 {
		return err
	}
	what := "Removed " + present.Count(int(removed), "row") + " older than " + present.Count(d.RetentionDays, "day") + " from the log"
	return errors.Join(err, l.Commit(Decision{Entry: Changed(store.ByGate, what, d.Who.User, d.Who.Organization)}))
}

// exportFor appends the user's new rows in the active organization to the folder that its policy names.
func (l *Log) exportFor(d *Duty) error {
	if d.ExportFolder == "" {
		return nil
	}
	var after int64
	err := l.store.Row(`SELECT ifnull(max(seq), 0) FROM log_exports WHERE user_id = ? AND organization_id = ?`, d.Who.User, d.Who.Organization).Scan(&after)
	if err != nil || after == l.LastSeq() {
		return err
	}
	// The folder is not made here: a share that is not mounted would become a local folder that nobody reads.
	name := fmt.Sprintf("%s-%s-%.8s-%.8s.jsonl", time.Now().Format("2006-01"), url.PathEscape(d.UserName), d.Who.User, d.Who.Device)
	file, err := os.OpenFile(filepath.Join(d.ExportFolder, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o640)
	if err != nil {
		return fmt.Errorf("your activity could not be copied for your organization: %w", err)
	}
	last, err := l.writeTo(file, d.Who.User, client.Filter{OrganizationID: d.Who.Organization, After: after}, false)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("your activity could not be copied for your organization: %w", err)
	}
	return l.store.Update(func(tx *store.Tx) {
		tx.Exec(`INSERT OR REPLACE INTO log_exports VALUES (?, ?, ?)`, d.Who.User, d.Who.Organization, last)
	})
}
