package present

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

const (
	lineLimit = 300
	mostLinks = 50
)

// ScriptView says how much of a script's text its reader may see.
type ScriptView uint8

// A card has scripts whole. What may reach an agent has them without secrets, or by name alone.
const (
	ScriptsWithheld ScriptView = iota
	ScriptsRedacted
	ScriptsWhole
)

// finding is one section of the evidence, with its share of the one line.
type finding struct {
	action.Section
	summary string
	warns   bool
}

// NewEvidence words what is known of an action's consequences, or returns nil if there is nothing to say.
func NewEvidence(a *action.Action, parts []QuestionPart, stakes *action.Stakes, view ScriptView) *action.Evidence {
	var findings []finding
	for i := range stakes.Losses {
		findings = append(findings, lossFinding(&stakes.Losses[i], stakes.Pending))
	}
	for i := range stakes.Pushes {
		findings = append(findings, pushFindings(&stakes.Pushes[i], stakes.Pending)...)
	}
	// A script's marked line explains the losses, so it leads.
	scripts, at := scriptFindings(parts, view), len(findings)
	if slices.ContainsFunc(scripts, func(f finding) bool { return f.warns }) && len(stakes.Pushes) == 0 {
		at = 0
	}
	findings = slices.Insert(findings, at, scripts...)
	findings = append(findings, linkFindings(a, parts)...)

	e := &action.Evidence{Pending: stakes.Pending}
	var warnings, others []string
	for _, f := range findings {
		section := action.Section{Heading: EscapeLine(f.Heading), Notes: []string{}, Lines: []action.Line{}}
		for _, note := range f.Notes {
			section.Notes = append(section.Notes, EscapeLine(capitalize(note))+".")
		}
		for _, line := range f.Lines {
			section.Lines = append(section.Lines, action.Line{Text: Escape(line.Text), Note: EscapeLine(line.Note), Marked: line.Marked})
		}
		e.Sections = append(e.Sections, section)
		if f.warns {
			warnings = append(warnings, f.summary)
		} else if f.summary != "" {
			others = append(others, f.summary)
		}
	}
	e.Warns, e.Summary = len(warnings) > 0, EscapeLine(Clip(strings.Join(slices.Compact(append(warnings, others...)), " · "), lineLimit))
	if e.Summary == "" {
		return nil
	}
	return e
}

// oneLine fits a name that comes from the disk or from git into a line.
func oneLine(text string) string { return Brief(text, lineLimit) }

// scriptFindings gives the line to the script that says most, and counts the rest.
func scriptFindings(parts []QuestionPart, view ScriptView) (findings []finding) {
	seen := map[[2]string]bool{}
	for _, part := range parts {
		for _, script := range part.Scripts {
			if key := [2]string{script.Name, script.Text}; !seen[key] {
				seen[key], findings = true, append(findings, scriptFinding(script, view))
			}
		}
	}
	lead := max(0, slices.IndexFunc(findings, func(f finding) bool { return f.warns }))
	for i := range findings {
		if i != lead {
			findings[i].summary, findings[i].warns = "", false
		} else if len(findings) > 1 {
			findings[i].summary += " · " + Count(len(findings)-1, "more script")
		}
	}
	return findings
}

func scriptFinding(script action.Script, view ScriptView) finding {
	f := finding{Heading: script.Name, summary: "Runs " + script.Name, warns: script.Unread != "" || len(script.Marks) > 0}
	text := strings.TrimSuffix(strings.ReplaceAll(script.Text, "\r\n", "\n"), "\n")
	lines := strings.Split(text, "\n")
	switch {
	case view == ScriptsRedacted:
		lines = redactLines(text, lines)
	case view == ScriptsWithheld && text != "":
		lines, f.Notes = nil, []string{"its text is shown only on a card"}
	}
	for _, line := range lines[:min(len(lines), len(text))] {
		f.Lines = append(f.Lines, action.Line{Text: line})
	}
	var telling *action.Line
	for _, mark := range script.Marks {
		if mark.Line >= 1 && mark.Line <= len(f.Lines) {
			line := &f.Lines[mark.Line-1]
			if line.Note, line.Marked = mark.Why, mark.Raises; telling == nil || mark.Raises && !telling.Marked {
				telling = line
			}
		}
	}
	switch {
	case script.Unread != "":
		f.summary, f.Notes = script.Name+" "+script.Unread, append(f.Notes, "it "+script.Unread)
	case telling != nil:
		f.summary = fmt.Sprintf("%s %s: %s", script.Name, telling.Note, Clip(strings.TrimSpace(telling.Text), 2*nameLimit))
	case len(f.Lines) == 1:
		f.summary += ": " + Clip(f.Lines[0].Text, 2*nameLimit)
	case len(f.Lines) > 1:
		f.summary += " (" + Count(len(f.Lines), "line") + ")"
	}
	return f
}

// redactLines keeps each line in its place, so that the marks still fit.
func redactLines(text string, lines []string) []string {
	safe := Redact(text)
	if whole := strings.Split(safe, "\n"); len(whole) == len(lines) {
		return whole
	}
	for i, line := range lines {
		if lines[i] = Redact(line); !strings.Contains(safe, lines[i]) {
			lines[i] = Redacted
		}
	}
	return lines
}

// linkFindings says where the paths that are links lead.
func linkFindings(a *action.Action, parts []QuestionPart) []finding {
	f := finding{Heading: "Links"}
	seen := map[string]bool{}
	for _, part := range parts {
		for _, path := range part.Paths {
			if path.Given == path.Resolved || seen[path.Given] || len(seen) == mostLinks || strings.Contains(path.Given, action.UnknownWord) {
				continue
			}
			seen[path.Given], f.Lines = true, append(f.Lines, action.Line{Text: EscapeLine(path.Given + " → " + path.Resolved)})
			// A working folder that is itself reached through a link is no news.
			inside, within := strings.CutPrefix(path.Given, a.Cwd+string(filepath.Separator))
			if !within || len(part.Folders) == 0 || filepath.Join(part.Folders[0], inside) != path.Resolved {
				f.summary = cmp.Or(f.summary, inside+" leads to "+path.Resolved)
			}
		}
	}
	if len(seen) == 0 {
		return nil
	}
	return []finding{f}
}

// EvidenceLines lays out what the one line opens into, as plain text. mark styles a line that is marked.
func EvidenceLines(e *action.Evidence, mark func(...string) string) (lines []string) {
	for _, section := range e.Sections {
		lines = append(lines, section.Heading)
		for _, note := range section.Notes {
			lines = append(lines, "  "+note)
		}
		for _, line := range section.Lines {
			text := line.Text
			if line.Note != "" {
				text += "  ← " + line.Note
			}
			if line.Marked {
				lines = append(lines, mark("  ! "+text))
			} else {
				lines = append(lines, "    "+text)
			}
		}
	}
	return lines
}
