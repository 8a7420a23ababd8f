package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"byleave/backend/action"
	"byleave/backend/present"
)

var (
	bold    = lipgloss.NewStyle().Bold(true)
	faint   = lipgloss.NewStyle().Faint(true)
	danger  = lipgloss.NewStyle().Foreground(lipgloss.Red)
	warning = lipgloss.NewStyle().Foreground(lipgloss.Yellow)
	added   = lipgloss.NewStyle().Foreground(lipgloss.Green)
)

// renderCard lays out a whole card. Every line has a bar before it, so that an
// agent's text cannot pass for the gate's own.
func renderCard(card *present.Card) string {
	var lines []string
	field := func(label, value string) {
		if value != "" {
			lines = append(lines, faint.Render(label+":")+" "+strings.ReplaceAll(value, "\n", "\n    "))
		}
	}
	risk := warning
	if card.Risk == present.HighRisk {
		risk = danger
	}
	s := card.Subject
	lines = append(lines, bold.Render(card.Title), facts(risk.Render(card.Risk), card.Sandbox, card.Reason))
	if s.Kind == action.KindTool {
		field("Tool", s.Connector+" / "+s.Tool)
	}
	field("Command", s.Command)
	for _, f := range s.Fields {
		field(f.Label, f.Value)
	}
	if !slices.ContainsFunc(s.Fields, func(f present.Field) bool { return f.Label == "Folder" }) {
		field("Folder", card.Folder)
	}
	for _, part := range card.Parts {
		if part.Asks {
			field("Needs your answer", part.Text)
		}
	}
	for _, flash := range card.Flashes {
		const unsaid = "not named in the command"
		field("Target", cmp.Or(flash.Target, unsaid))
		field("Device", cmp.Or(flash.Device, unsaid))
		field("Firmware", cmp.Or(flash.Firmware, unsaid))
		if flash.Erase {
			field("Erase", danger.Render("yes, it erases the device"))
		}
	}
	for _, diff := range s.Diffs {
		lines = append(lines, bold.Render(diff.Path)+" "+faint.Render(diff.Note))
		lines = append(lines, renderDiff(diff.Text)...)
	}
	if card.ToolChange != "" {
		lines = append(lines, warning.Render("This tool has changed since you last saw it:"))
		lines = append(lines, renderDiff(card.ToolChange)...)
	}
	field("In the agent's words", card.Purpose)
	lines = append(lines, faint.Render(fmt.Sprintf("%s · %s · %s · expires at %s", card.Agent, cmp.Or(card.Project, "no project"),
		card.Organization, time.UnixMilli(card.ExpiresAt).Format(time.TimeOnly))))
	bar := "\n" + risk.Render("│") + " "
	return strings.ReplaceAll("\n"+strings.Join(lines, "\n"), "\n", bar)
}

func renderDiff(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "+"):
			line = added.Render(line)
		case strings.HasPrefix(line, "-"):
			line = danger.Render(line)
		}
		lines = append(lines, "  "+line)
	}
	return lines
}

func facts(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(fact string) bool { return fact == "" }), " · ")
}

// renderFindings lays out what arrives after a card is printed, under the title that it was printed with.
func renderFindings(card *present.Card, printedTitle string, width int) (lines []string) {
	add := func(style lipgloss.Style, text string) {
		for line := range strings.Lines(style.Width(max(0, width-2)).Render(text)) {
			lines = append(lines, faint.Render("│")+" "+strings.TrimSuffix(line, "\n"))
		}
	}
	if card.Title != printedTitle {
		add(bold, card.Title)
	}
	name := card.SessionName
	if name != "" {
		name = "“" + name + "”"
	}
	if session := facts(name, card.Branch); session != "" {
		add(faint, session)
	}
	if e := card.Evidence; e != nil && e.Warns {
		add(warning, e.Summary)
	} else if e != nil {
		add(lipgloss.NewStyle(), e.Summary)
	}
	return lines
}

func renderEvidence(e *action.Evidence) string {
	bar := faint.Render("│") + " "
	return bar + strings.Join(present.EvidenceLines(e, danger.Render), "\n"+bar)
}

// choices are what ↑ ↓ move through: the answers, and after them the widenings, which have no Answer.
func choices(card *present.Card) []present.Offer {
	all := slices.Clone(card.Offers)
	for _, w := range card.Widenings {
		all = append(all, present.Offer{Label: w.Label, Covers: w.Covers})
	}
	return all
}

func renderOffers(card *present.Card, cursor, others, width int) []string {
	var lines []string
	all := choices(card)
	for i, offer := range all {
		line := fmt.Sprintf("  %1s  %s", shortcuts(card)[offer.Answer], offer.Label)
		if i == cursor {
			line = bold.Render("›" + line[1:])
		}
		lines = append(lines, line)
	}
	if card.ConnectFirst {
		lines = append(lines, "  c  Connect first")
	}
	covers := all[cursor].Covers
	if widest := card.Offers[len(card.Offers)-1]; cursor < len(card.Offers) && !all[cursor].Answer.Remembers() && widest.Answer.Remembers() {
		covers = widest.Label + ": " + widest.Covers
	}
	hints := "↑ ↓ Enter choose · d deny with a note"
	if card.Evidence != nil {
		hints += " · e evidence"
	}
	if card.Subject.Exact != "" {
		hints += " · j exact JSON"
	}
	hints += " · /permissions for rules"
	if others > 0 {
		hints += fmt.Sprintf(" · Tab next (%d more waiting)", others)
	}
	return append(lines, faint.Width(width).Render(covers), faint.Render(hints))
}
