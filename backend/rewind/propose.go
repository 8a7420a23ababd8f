package rewind

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/classify/place"
	"byleave/backend/gate"
	"byleave/backend/present"
	"byleave/backend/undo"
)

const (
	// mostRows bounds how far back the last change is looked for, and the list of points.
	mostRows = 2000
	// fullPatience is how long a command waits for a look at its project.
	fullPatience = 5 * time.Minute
)

// Propose asks, on a guarded card, to put the caller's project back as it was before a log row or, with 0, before
// its last change. It returns no result unless that was allowed, or there is nothing to do.
func (r *Rewinder) Propose(ctx context.Context, caller action.Caller, seq int64, onWait func()) (*Result, action.Outcome, error) {
	outcome := action.Outcome{Result: action.Allowed}
	if r.Gate.Who().User == "" {
		// The gate refuses, and logs that.
		return nil, r.Gate.Ask(ctx, &gate.Request{Caller: caller, Action: proposal(&Preview{Order: Order{Folder: caller.Folder}})}).Outcome, nil
	}
	result, err := visiting(ctx, r, func(v *visit) (*Result, error) {
		preview, err := v.choose(caller.Folder, seq)
		if err != nil {
			return nil, err
		}
		if preview.Empty() {
			return &Result{Folder: preview.Order.Folder, Listing: preview.Listing, Skipped: preview.Skipped}, nil
		}
		asked := v.Gate.Ask(ctx, &gate.Request{Caller: caller, Action: proposal(preview), OnWait: onWait})
		if outcome = asked.Outcome; outcome.Result != action.Allowed {
			return nil, nil
		}
		result, err := v.undo(preview.Order, caller.Agent)
		if err != nil {
			v.Gate.NoteOutcome(asked, audit.Failed)
		}
		return result, err
	})
	if outcome.Result != action.Allowed {
		err = nil
	}
	return result, outcome, err
}

func proposal(p *Preview) action.Action {
	shown := &action.Undo{Seq: p.Order.Seq, Before: p.Before, Count: p.Count(), Changes: p.Lines(WouldDo), Staying: skippedLines(p.Skipped), Note: p.Note}
	for _, c := range p.changes {
		if !c.Git || c.Guarded != "" {
			shown.Paths = append(shown.Paths, filepath.Join(p.Order.Folder, filepath.FromSlash(c.Path)))
		}
	}
	return action.Action{Kind: action.KindUndo, Cwd: p.Order.Folder, Undo: shown}
}

// checkouts returns the folders whose points may be those of a working folder, nearest first.
// A submodule, or a folder of a project without git, has its points with the folder above.
func (v *visit) checkouts(working string) (folders []string, err error) {
	finder := place.Finder{Home: v.Home}
	project, checkout := finder.Project(working)
	if checkout == "" {
		return nil, fmt.Errorf("%s is not in a project", present.EscapeLine(working))
	}
	folders = []string{checkout}
	for at := checkout; project == checkout && at != filepath.Dir(at); {
		at = filepath.Dir(at)
		folders = append(folders, at)
	}
	return folders, nil
}

// latest returns the nearest folder that has rows with points, and those rows, newest first.
func (v *visit) latest(working string) (folder string, rows []audit.Entry, err error) {
	folders, err := v.checkouts(working)
	for i := 0; i < len(folders) && err == nil && len(rows) == 0; i++ {
		folder = folders[i]
		rows, err = v.Log.Kept(v.user(), folder, 0, mostRows)
	}
	return folder, rows, err
}

func (v *visit) choose(working string, seq int64) (*Preview, error) {
	folder, rows, err := v.latest(working)
	switch {
	case err != nil:
		return nil, err
	case len(rows) == 0:
		return nil, errors.New("this project has no restore points")
	case seq == 0:
		return v.lastChange(folder, rows)
	}
	row, err := v.row(seq)
	if err != nil {
		return nil, err
	}
	folders, _ := v.checkouts(working) // it has just succeeded
	for _, folder := range folders {
		if _, found := pointIn(row, folder); found {
			return v.preview(Order{Seq: seq, Folder: folder})
		}
	}
	if other, found := pointIn(row, ""); found {
		return nil, fmt.Errorf("row %d is of another project, %s; run byleave undo there", seq, present.EscapeLine(other.Folder))
	}
	// That row could change nothing, so the next point stands for it.
	if rows, err = v.Log.Kept(v.user(), folder, seq, 1); len(rows) == 0 {
		return nil, errors.Join(fmt.Errorf("no restore point of this project has been taken since row %d", seq), err)
	}
	return v.preview(Order{Seq: rows[0].Seq, Folder: folder})
}

// lastChange passes over the actions that changed nothing, or whose changes are gone already.
func (v *visit) lastChange(folder string, rows []audit.Entry) (*Preview, error) {
	project, err := v.project(folder)
	if err == nil {
		err = project.Look(v.ctx)
	}
	if err != nil {
		return nil, (&point{row: &rows[0]}).explain(err)
	}
	for i := range rows {
		p, _ := pointIn(&rows[i], folder)
		if p.Shared {
			continue
		} else if p.ID == 0 {
			return nil, fmt.Errorf("row %d may be the last change, and has no restore point (%s); name a row from byleave undo --list", rows[i].Seq, present.EscapeLine(p.Unkept))
		}
		effects, err := project.Effects(v.ctx, undo.ID(p.ID))
		if err != nil {
			return nil, (&point{row: &rows[i]}).explain(err)
		}
		if slices.ContainsFunc(effects[undo.ID(p.ID)], undo.Change.Matters) {
			if preview, err := v.preview(Order{Seq: rows[i].Seq, Folder: folder}); err != nil || !preview.Empty() {
				return preview, err
			}
		} else if main, moved := v.movedGit(&rows[i]); moved {
			return nil, fmt.Errorf("the last change, row %d, was to git's data alone, which %s", rows[i].Seq, keptWith(main, rows[i].Seq))
		}
	}
	return nil, errors.New("there is nothing to undo: no action with a restore point has changed what it holds")
}

// Listed is a restore point of a project.
type Listed struct {
	Seq     int64        `json:"seq"`
	Time    audit.Millis `json:"time"`
	Agent   string       `json:"agent"`
	Session string       `json:"session"`
	Summary string       `json:"summary"`
	Folder  string       `json:"folder"`
	// Changed counts the files that its action changed, apart from git's objects, logs and index.
	Changed int `json:"changed"`

	count string
}

// Text words it for a terminal.
func (l *Listed) Text() string {
	who := l.Agent
	if who == "" {
		who = "You"
	}
	return fmt.Sprintf("%6d  %s  %s: %s  (changed %s)", l.Seq, strings.Replace(l.Time.String()[:len(time.DateTime)], "T", " ", 1), who, l.Summary, l.count)
}

// Points lists the restore points of the project that holds a folder, oldest first.
func (r *Rewinder) Points(ctx context.Context, working string) ([]Listed, error) {
	return visiting(ctx, r, func(v *visit) ([]Listed, error) {
		folder, rows, err := v.latest(working)
		if len(rows) == 0 {
			return nil, err
		}
		ids := make([]undo.ID, len(rows))
		for i := range rows {
			p, _ := pointIn(&rows[i], folder)
			ids[i] = undo.ID(p.ID)
		}
		known, namer := v.effectsIn(folder, ids, fullPatience), v.newNamer()
		var all []Listed
		for i, row := range slices.Backward(rows) {
			if changes, kept := known.changes[ids[i]]; kept {
				l := namer.list(changes, "", 0)
				all = append(all, Listed{row.Seq, row.Time, row.Agent, row.Session, row.Summary, folder, l.More, l.Count()})
			}
		}
		return all, known.err
	})
}
