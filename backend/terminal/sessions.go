package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"byleave/backend/action"
	"byleave/backend/present"
	"byleave/backend/rewind"
)

const (
	mostPastSessions = 30
	mostStepsListed  = 100
)

func (m *model) sessions(args []string) {
	if len(args) == 0 {
		m.listSessions()
		return
	}
	number, _ := strconv.Atoi(args[0]) // what is no number is in no list
	if number < 1 || number > len(m.sessionIDs) || len(args) > 2 {
		m.report(errors.New("use a number from the list that /sessions prints; see /help"), "")
		return
	}
	id := m.sessionIDs[number-1]
	if len(args) == 2 {
		m.setSessionMode(id, args[1])
		return
	}
	m.rewinding(func(ctx context.Context, r *rewind.Rewinder) (string, error) {
		steps, err := r.Steps(ctx, id, mostStepsListed)
		return renderSteps(steps), err
	})
}

func (m *model) setSessionMode(id, name string) {
	mode, err := action.ParseMode(name)
	if err == nil {
		err = m.service.Desk.SetSessionMode(id, mode)
	}
	m.report(err, "That session is now in "+mode.Label()+".")
}

// rewinding reports on work that reads a project, which must not keep cards waiting.
func (m *model) rewinding(work func(context.Context, *rewind.Rewinder) (string, error)) {
	rewinder, send := m.service.Rewinder, m.send
	go func() {
		if text, err := work(context.Background(), rewinder); text != "" || err != nil {
			send(reportMsg{text, err})
		}
	}()
}

func (m *model) listSessions() {
	sessions, err := m.service.Rewinder.Sessions(mostPastSessions)
	lines := []string{bold.Render(present.Count(len(sessions), "session"))}
	m.sessionIDs = nil
	for i, s := range sessions {
		m.sessionIDs = append(m.sessionIDs, s.ID)
		facts := []string{s.Agent, s.Name, cmp.Or(present.EscapeLine(s.Project), "no project"), s.Branch, s.Mode.Label(), s.State, moment(s.HeardAt)}
		lines = append(lines, fmt.Sprintf("%4d  %s", i+1, strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")))
	}
	m.report(err, strings.Join(append(lines, faint.Render("/sessions N · /sessions N MODE")), "\n"))
}

func moment(unixMilli int64) string { return time.UnixMilli(unixMilli).Format("2 Jan 15:04") }

func renderSteps(steps []rewind.Step) string {
	if len(steps) == 0 {
		return "It has asked for no change so far."
	}
	var lines []string
	for _, step := range slices.Backward(steps) {
		lines = append(lines, fmt.Sprintf("%6d  %s  %s", step.Seq, step.Summary, faint.Render(moment(step.Time)+" · "+cmp.Or(step.Outcome, step.Result))))
		for _, effect := range step.Effects {
			said := effect.Lines(rewind.Did)
			if effect.Obstacle != "" {
				said = []string{warning.Render("It cannot be undone: " + effect.Obstacle + ".")}
			}
			if len(step.Effects) > 1 {
				said = slices.Insert(said, 0, "In "+present.EscapeLine(effect.Folder)+":")
			}
			for _, line := range said {
				lines = append(lines, "          "+line)
			}
		}
	}
	return strings.Join(append(lines, faint.Render("/undo diff ROW [FILE…] · /undo ROW [FILE…]")), "\n")
}
