package rewind

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"byleave/backend/audit"
	"byleave/backend/present"
	"byleave/backend/rules"
	"byleave/backend/store"
	"byleave/backend/undo"
)

// Order says what to undo.
type Order struct {
	Seq    int64  `json:"seq"`
	Folder string `json:"folder"`
	// Keys, if there are any, name the only files and folders that go back.
	Keys []string `json:"keys"`
	// Digest is that of the preview which the person saw.
	Digest string `json:"digest"`
}

// Preview is all that an undo would change.
type Preview struct {
	Order Order `json:"order"`
	// Before is the summary of the row that it goes back to.
	Before string `json:"before"`
	Listing
	Skipped []Skipped `json:"skipped"`
	// Note, if set, is a warning about the whole.
	Note string `json:"note"`

	changes []undo.Change
}

const unsureNote = "Not every action reported its end, or sessions overlapped. What you or others changed meanwhile may be among these files, unmarked."

// Empty reports whether the files are already as they were.
func (p *Preview) Empty() bool { return len(p.changes) == 0 }

// Text words a preview for a terminal.
func (p *Preview) Text() string {
	lines := append([]string{fmt.Sprintf("Back to before row %d (%s), in %s:", p.Order.Seq, p.Before, present.EscapeLine(p.Order.Folder))}, p.Lines(WouldDo)...)
	if p.Empty() {
		lines = append(lines, "Nothing would change.")
	}
	if p.Note != "" {
		lines = append(lines, p.Note)
	}
	return strings.Join(lines, "\n  ") + Staying(p.Skipped)
}

// Staying words, as further lines for a terminal, what an undo leaves as it is.
func Staying(all []Skipped) string {
	if len(all) == 0 {
		return ""
	}
	return "\nLeft as they are:\n  " + strings.Join(skippedLines(all), "\n  ")
}

// Preview lists what an order would change. It changes nothing in the project.
func (r *Rewinder) Preview(ctx context.Context, o Order) (*Preview, error) {
	return visiting(ctx, r, func(v *visit) (*Preview, error) { return v.preview(o) })
}

func (v *visit) preview(o Order) (*Preview, error) {
	p, paths, err := v.read(o)
	if err != nil {
		return nil, err
	}
	plan, err := p.project.Plan(v.ctx, p.id(), paths...)
	if err != nil {
		return nil, p.explain(err)
	}
	preview := &Preview{
		Order: Order{o.Seq, p.Folder, o.Keys, plan.Digest}, Before: p.row.Summary, changes: plan.Changes,
		Listing: v.newNamer().list(plan.Changes, p.session(), -1), Skipped: append(skipped(plan.Skipped), v.sharedGit(p, o)...),
	}
	if preview.unsure {
		preview.Note = unsureNote
	}
	return preview, nil
}

func (v *visit) read(o Order) (*point, []string, error) {
	paths, err := pathsOf(o.Keys)
	if err != nil {
		return nil, nil, err
	}
	p, err := v.find(Target{o.Seq, o.Folder})
	return p, paths, err
}

// Result is what an undo did.
type Result struct {
	// Seq is its own log row, by which it can be undone. It is 0 if there was nothing to do.
	Seq    int64  `json:"seq"`
	Folder string `json:"folder"`
	Listing
	Skipped []Skipped `json:"skipped"`
}

// Text words a result for a terminal. command is what undoes a row there.
func (r *Result) Text(command string) string {
	if r.Seq == 0 {
		return "Nothing was changed: the files are already as they were." + Staying(r.Skipped)
	}
	return fmt.Sprintf("Put back %s in %s. To take that back: %s %d%s", r.Count(), present.EscapeLine(r.Folder), command, r.Seq, Staying(r.Skipped))
}

// Undo does what a preview showed, for the person. It fails if that is no longer all that would change.
func (r *Rewinder) Undo(ctx context.Context, o Order) (*Result, error) {
	return visiting(ctx, r, func(v *visit) (*Result, error) { return v.undo(o, store.ByPerson) })
}

func (v *visit) undo(o Order, by string) (*Result, error) {
	p, paths, err := v.read(o)
	if err != nil {
		return nil, err
	}
	result, namer := &Result{Folder: p.Folder}, v.newNamer()
	defer v.Changed.Notify()
	done, err := p.project.Apply(v.ctx, undo.Plan{Point: p.id(), Files: paths, Digest: o.Digest, Begin: func(before undo.ID, changes []undo.Change) (err error) {
		what := fmt.Sprintf("Undo of %s in %s, to before row %d", namer.list(changes, "", 0).Count(), p.Folder, o.Seq)
		result.Seq, err = v.record(by, what, func(e *audit.Entry) {
			e.Project, e.Folder, e.Session = p.row.Project, p.Folder, p.row.Session
			e.Points = audit.NewPoints([]audit.Point{{Folder: p.Folder, ID: int64(before)}})
		})
		return err
	}}, undo.Label{Session: byUndo})
	if v.noteOutcome(result.Seq, err); err != nil {
		return nil, p.explain(err)
	}
	result.Listing, result.Skipped = namer.list(done.Changes, p.session(), -1), append(skipped(done.Skipped), v.sharedGit(p, o)...)
	return result, nil
}

// record logs a change before it is made, unless the user has left. It returns its row.
func (v *visit) record(by, what string, fill func(*audit.Entry)) (int64, error) {
	entry := audit.Changed(by, what, v.user(), v.state.Who.Organization)
	entry.DecidedBy = store.ByPerson
	fill(entry)
	for {
		state := v.Rules.Current()
		if state.Who != v.state.Who {
			return 0, store.ErrSignedOut
		}
		err := v.Rules.While(state, func() error { return v.Log.Commit(audit.Decision{Entry: entry}) })
		if err == nil {
			return entry.Seq, nil
		} else if !errors.Is(err, rules.ErrStale) {
			return 0, fmt.Errorf("it could not be logged, so nothing was changed: %w", err)
		}
	}
}

func (v *visit) noteOutcome(seq int64, err error) {
	switch {
	case seq == 0:
	case err == nil:
		v.Log.NoteOutcome(seq, audit.Succeeded)
	case errors.Is(err, undo.ErrUnfinished):
		v.Log.NoteOutcome(seq, audit.Interrupted)
	default:
		v.Log.NoteOutcome(seq, audit.Failed)
	}
}
