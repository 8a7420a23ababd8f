package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"byleave/backend/present"
	"byleave/backend/rewind"
)

const mostDiffsShown = 50

func (m *model) undo(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	switch rest = strings.TrimSpace(rest); verb {
	case "":
		m.rewinding(func(ctx context.Context, r *rewind.Rewinder) (string, error) {
			storage, err := r.Storage(ctx)
			return renderStorage(storage), err
		})
	case "on", "off":
		m.report(m.service.Rules.SetUndo(rest, verb == "on"), "Undo is "+verb+" for that project.")
	case "finish", "back":
		m.rewinding(func(ctx context.Context, r *rewind.Rewinder) (string, error) {
			skipped, err := r.Settle(ctx, rest, verb == "back")
			return map[string]string{"finish": "Finished.", "back": "Taken back."}[verb] + rewind.Staying(skipped), err
		})
	case "erase":
		m.prompt = &prompt{label: "Erase its restore points for good? y/N ", confirm: true, submit: func(string) {
			m.rewinding(func(ctx context.Context, r *rewind.Rewinder) (string, error) { return "Erased.", r.Erase(ctx, rest) })
		}}
	case "diff":
		m.withOrder(rest, renderDiffs)
	default:
		m.withOrder(line, m.propose)
	}
}

// withOrder reads "ROW [--in FOLDER] [FILE…]", quoted as in a shell, for work in the background.
func (m *model) withOrder(line string, work func(context.Context, *rewind.Rewinder, rewind.Order) (string, error)) {
	var order rewind.Order
	words, err := shell.Fields(line, func(string) string { return "" })
	if len(words) > 0 {
		order.Seq, err = strconv.ParseInt(words[0], 10, 64)
	}
	if err != nil || order.Seq < 1 {
		m.report(errors.New("expected a row from /sessions N, and then any files, quoted as in a shell; see /help"), "")
		return
	}
	if words = words[1:]; len(words) > 1 && words[0] == "--in" {
		order.Folder, words = words[1], words[2:]
	}
	order.Keys = rewind.KeysOf(words...)
	m.rewinding(func(ctx context.Context, r *rewind.Rewinder) (string, error) { return work(ctx, r, order) })
}

// propose runs in the background.
func (m *model) propose(ctx context.Context, r *rewind.Rewinder, order rewind.Order) (string, error) {
	preview, err := r.Preview(ctx, order)
	if err != nil {
		return "", err
	} else if preview.Empty() {
		return preview.Text(), nil
	}
	m.send(confirmMsg{text: preview.Text(), question: "Undo " + preview.Count() + "? y/N ", confirmed: func() {
		m.rewinding(func(ctx context.Context, r *rewind.Rewinder) (string, error) {
			result, err := r.Undo(ctx, preview.Order)
			if err != nil {
				return "", err
			}
			return result.Text("/undo"), nil
		})
	}})
	return "", nil
}

func renderDiffs(ctx context.Context, r *rewind.Rewinder, order rewind.Order) (string, error) {
	diffs, more, err := r.Diffs(ctx, order, mostDiffsShown)
	if len(diffs) == 0 {
		return "It changed no such file.", err
	}
	var lines []string
	for _, diff := range diffs {
		lines = append(append(lines, bold.Render(diff.Path)+" "+faint.Render(diff.Note)), renderDiff(diff.Text)...)
	}
	if more > 0 {
		lines = append(lines, faint.Render(present.Count(more, "more file")+"; name those that you want to see."))
	}
	return strings.Join(lines, "\n"), err
}

func renderStorage(s rewind.Storage) string {
	lines := []string{
		fmt.Sprintf("Your restore points take %s. They are kept for %s, within %d%% of the disk (%s) for all accounts.", size(s.Bytes), present.Count(s.Days, "day"), s.Percent, size(s.Limit)),
		"They leave out private files, build output and caches, and files over " + size(s.LargestFile) + ".",
	}
	for _, c := range s.Checkouts {
		folder := present.EscapeLine(c.Folder)
		line := "  " + folder + " · " + size(c.Bytes)
		if !c.On {
			line += " · off"
		}
		if c.Saving {
			line += " · saving its first point: " + size(c.Saved) + " of " + size(max(c.Saved, c.Total))
		}
		if c.Obstacle != "" {
			line += warning.Render(" · no point can be taken: " + c.Obstacle)
		}
		if c.Damaged {
			line += "\n    To start afresh: /undo erase " + folder
		}
		lines = append(lines, line)
	}
	return strings.Join(slices.Concat(lines, unfinished(s), []string{faint.Render("/undo ROW [FILE…] · /undo on|off|erase FOLDER")}), "\n")
}

func unfinished(s rewind.Storage) (lines []string) {
	for _, c := range s.Checkouts {
		if folder := present.EscapeLine(c.Folder); c.Interrupted != nil {
			lines = append(lines, warning.Render("An undo in "+folder+" was cut short. Some of these changes may have been made:"),
				"  "+strings.Join(c.Interrupted.Lines(rewind.WouldDo), "\n  "), "Type /undo finish "+folder+", or /undo back "+folder)
		}
	}
	return lines
}

// mentionUnfinished tells of undos that the last gate did not end.
func (m *model) mentionUnfinished() {
	m.rewinding(func(ctx context.Context, r *rewind.Rewinder) (string, error) {
		storage, _ := r.Storage(ctx) // /undo says what fails
		return strings.Join(unfinished(storage), "\n"), nil
	})
}

func size(bytes int64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}
