package rewind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"byleave/backend/audit"
	"byleave/backend/classify/place"
	"byleave/backend/present"
	"byleave/backend/store"
	"byleave/backend/undo"
)

// Storage is what the user's restore points take, and the limits on that.
type Storage struct {
	Bytes int64 `json:"bytes"`
	// Limit, which is Percent of the disk, is for all accounts together.
	Limit       int64      `json:"limit"`
	Percent     int        `json:"percent"`
	Days        int        `json:"days"`
	LargestFile int64      `json:"largestFile"`
	Checkouts   []Checkout `json:"checkouts"`
}

// Checkout is the state of one folder's restore points.
type Checkout struct {
	Folder string `json:"folder"`
	Bytes  int64  `json:"bytes"`
	On     bool   `json:"on"`
	// Obstacle, if set, is why no point can be taken. If Damaged is set, erasing the old ones ends it.
	Obstacle string `json:"obstacle"`
	Damaged  bool   `json:"damaged"`
	// Saving is set while a first point is taken. Saved of Total bytes have been read, if Total is known yet.
	Saving bool  `json:"saving"`
	Saved  int64 `json:"saved"`
	Total  int64 `json:"total"`
	// Interrupted lists what an undo that was cut short was to change.
	Interrupted *Listing `json:"interrupted,omitempty"`
}

// statePatience is how long a list waits for a folder that may be on a dead mount.
const statePatience = 2 * time.Second

// Storage lists the folders that have restore points, largest first, and then the projects that have them switched off.
func (r *Rewinder) Storage(ctx context.Context) (Storage, error) {
	return visiting(ctx, r, func(v *visit) (Storage, error) {
		usage, err := v.keeper.Usage(v.user())
		s := Storage{usage.Bytes, usage.Limit, undo.DefaultDiskShare * 100, int(undo.DefaultMaxAge / (24 * time.Hour)), undo.DefaultMaxFileBytes, []Checkout{}}
		off := map[string]bool{}
		for _, project := range v.state.Unkept {
			off[project] = true
		}
		for _, used := range usage.Projects {
			delete(off, used.Folder)
			c := Checkout{Folder: used.Folder, Bytes: used.Bytes, On: v.state.Undoes(used.Folder)}
			examined := make(chan Checkout, 1)
			go func() { examined <- v.examine(c) }()
			select {
			case known := <-examined:
				s.Checkouts = append(s.Checkouts, known)
			case <-time.After(statePatience):
				s.Checkouts = append(s.Checkouts, Checkout{Folder: c.Folder, Bytes: c.Bytes, On: c.On, Obstacle: "the file system does not answer"})
			}
		}
		for _, project := range slices.Sorted(maps.Keys(off)) {
			s.Checkouts = append(s.Checkouts, Checkout{Folder: project})
		}
		return s, err
	})
}

// undoes reports whether the switch is on for a checkout. A worktree follows its repository.
func (v *visit) undoes(folder string) bool {
	main, _ := (&place.Finder{Home: v.Home}).Project(folder)
	return v.state.Undoes(folder) && v.state.Undoes(main)
}

func (v *visit) examine(c Checkout) Checkout {
	c.On = v.undoes(c.Folder)
	project, err := v.project(c.Folder)
	if err == nil {
		var cut *undo.Interrupted
		if cut, err = project.Unfinished(v.ctx); cut != nil && !project.Undoing() {
			c.Interrupted = new(v.newNamer().list(cut.Changes, "", -1))
		}
		progress := project.Progress()
		c.Saving, c.Saved, c.Total = progress.First, progress.Bytes, progress.Total
	}
	if err == nil {
		err = project.Ready(true)
	}
	if err != nil {
		c.Obstacle, c.Damaged = present.EscapeLine(err.Error()), errors.Is(err, undo.ErrDamaged)
	}
	return c
}

// Settle finishes an undo that was cut short or, if back is set, takes it back. It returns what it had to leave as it is.
func (r *Rewinder) Settle(ctx context.Context, folder string, back bool) ([]Skipped, error) {
	return visiting(ctx, r, func(v *visit) ([]Skipped, error) {
		project, err := v.project(folder)
		if err != nil {
			return nil, err
		}
		if cut, err := project.Unfinished(v.ctx); cut == nil {
			return nil, errors.Join(errors.New("no undo of this project is unfinished"), err)
		}
		what, settle := "Finishing of", project.Finish
		if back {
			what, settle = "Taking back of", project.TakeBack
		}
		var done undo.Result
		err = v.logged(what+" the interrupted undo in "+folder, func() (err error) {
			done, err = settle(v.ctx)
			return err
		})
		return skipped(done.Skipped), err
	})
}

// Erase deletes all the user's restore points of a folder. It is the way out of a damaged store.
func (r *Rewinder) Erase(ctx context.Context, folder string) error {
	_, err := visiting(ctx, r, func(v *visit) (*undo.Project, error) {
		usage, err := v.keeper.Usage(v.user())
		if !slices.ContainsFunc(usage.Projects, func(p undo.ProjectUsage) bool { return p.Folder == folder }) {
			return nil, cmp.Or(err, fmt.Errorf("you have no restore points of %q", folder))
		}
		project, err := v.project(folder)
		if err != nil {
			return nil, err
		}
		return project, v.logged("Erasure of the restore points of "+folder, func() error { return project.Forget(v.ctx) })
	})
	return err
}

// logged makes a change for the person once it is in the log, and notes how it ended.
func (v *visit) logged(what string, change func() error) error {
	seq, err := v.record(store.ByPerson, what, func(*audit.Entry) {})
	if err == nil {
		err = change()
		v.noteOutcome(seq, err)
		v.Changed.Notify()
	}
	return err
}
