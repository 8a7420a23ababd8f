package rewind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"byleave/backend/present"
	"byleave/backend/undo"
)

// largestShown is the size of the largest file that is compared line by line.
const largestShown = 1 << 20

// Diff shows what a target's action did to a file or, if undoing is set, what going back to it would.
func (r *Rewinder) Diff(ctx context.Context, t Target, key string, undoing bool) (present.Diff, error) {
	return visiting(ctx, r, func(v *visit) (present.Diff, error) {
		p, err := v.find(t)
		paths, keyErr := pathsOf([]string{key})
		if err = cmp.Or(err, keyErr); err != nil {
			return present.Diff{}, err
		}
		changes, err := v.changesAt(p, paths[0], undoing)
		i := slices.IndexFunc(changes, func(c undo.Change) bool { return c.Path == paths[0] })
		if i < 0 {
			return present.Diff{}, p.explain(cmp.Or(err, errors.New("that file does not differ")))
		}
		return v.compare(p.project, changes[i])
	})
}

// Diffs shows what an order's action did to its files, or to all that are not git's own. more counts those past a limit.
func (r *Rewinder) Diffs(ctx context.Context, o Order, limit int) (diffs []present.Diff, more int, err error) {
	diffs, err = visiting(ctx, r, func(v *visit) (diffs []present.Diff, err error) {
		p, paths, err := v.read(o)
		if err != nil {
			return nil, err
		}
		known := v.effectsIn(p.Folder, []undo.ID{p.id()}, lookPatience)
		changes, kept := known.changes[p.id()]
		if !kept {
			return nil, p.explain(cmp.Or(known.err, undo.ErrNoPoint))
		}
		for _, c := range changes {
			named := slices.ContainsFunc(paths, func(name string) bool { return strings.HasPrefix(c.Path+"/", path.Clean(name)+"/") })
			switch {
			case !named && (len(paths) > 0 || c.Git):
			case len(diffs) == limit:
				more++
			default:
				diff, err := v.compare(p.project, c)
				if err != nil {
					return nil, p.explain(err)
				}
				diffs = append(diffs, diff)
			}
		}
		return diffs, nil
	})
	return diffs, more, err
}

func (v *visit) changesAt(p *point, name string, undoing bool) ([]undo.Change, error) {
	if undoing {
		plan, err := p.project.Plan(v.ctx, p.id(), name)
		return plan.Changes, err
	}
	effects, err := p.project.Effects(v.ctx, p.id())
	return effects[p.id()], err
}

func (v *visit) compare(project *undo.Project, c undo.Change) (present.Diff, error) {
	diff := present.Diff{Path: present.EscapeLine(c.Path)}
	if reason := max(c.From.Reason, c.To.Reason); reason != "" {
		diff.Note = "There is no copy to compare: it " + string(reason) + "."
		return diff, nil
	}
	diff.Note = describe(c.From, c.To)
	var before, after strings.Builder
	if max(c.From.Size, c.To.Size) <= largestShown {
		if err := errors.Join(project.Content(v.ctx, &before, c.From), project.Content(v.ctx, &after, c.To)); err != nil {
			return diff, err
		}
		if !strings.Contains(before.String()+after.String(), "\x00") {
			diff.Text = present.Escape(present.CompareFiles(before.String(), after.String()))
			return diff, nil
		}
	}
	diff.Note = strings.TrimSpace(fmt.Sprintf("%s It is binary or too large to show: %d bytes before, and %d after.", diff.Note, c.From.Size, c.To.Size))
	return diff, nil
}

// describe says what the lines cannot.
func describe(from, to undo.Version) string {
	only := max(from.Kind, to.Kind)
	switch {
	case from.Kind == to.Kind && from.Mode != to.Mode:
		return fmt.Sprintf("Its mode goes from %03o to %03o.", from.Mode.Perm(), to.Mode.Perm())
	case from.Kind != to.Kind && from.Kind != undo.Absent && to.Kind != undo.Absent:
		return fmt.Sprintf("A %s takes the place of a %s.", to.Kind, from.Kind)
	case only != undo.File:
		return fmt.Sprintf("It is a %s.", only)
	case from.Size+to.Size == 0:
		return "It is empty."
	}
	return ""
}
