package gate

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"time"

	"byleave/backend/action"
	"byleave/backend/audit"
	"byleave/backend/judge"
	"byleave/backend/present"
)

// mostPartsLogged keeps a row small. The parts that decided come first.
const mostPartsLogged = 16

// row words an ending for the log. It belongs to the session's user, who may have left since.
func (e ending) row() audit.Decision {
	now, name := time.Now(), func(text string) string { return present.Brief(text, audit.NameLimit) }
	entry := &audit.Entry{
		ID: e.id, Time: audit.Millis(now.UnixMilli()), UserID: e.session.logUser, OrganizationID: e.session.who.Organization,
		Agent: name(e.Caller.Agent), Project: e.project(), Kind: name(string(e.Action.Kind)), Connector: name(e.Action.Connector),
		Digest: digestOf(&e.Action, e.state.LogKey), Class: string(e.class()),
		Result: string(e.result), Line: int64(e.decision.Line), Reason: present.Brief(e.reason, audit.ReasonLimit),
		DecidedBy: e.decidedBy, Answer: string(e.answer),
		Session: e.session.id, Folder: present.Clip(cmp.Or(e.Action.Cwd, e.session.folder), audit.ReasonLimit),
	}
	if e.facts.Routine == nil {
		entry.Mode = string(e.mode)
	}
	entry.Summary, entry.Detail = present.Record(&e.Action)
	if entry.Parts = e.loggedParts(entry); e.result == action.Allowed {
		entry.Points = e.loggedPoints()
	}
	if e.waiter != nil && e.card.Load() != nil {
		entry.WaitedMS = max(1, now.Sub(e.arrived).Milliseconds())
	}
	row := audit.Decision{Entry: entry}
	for _, ruling := range e.decision.Parts {
		if e.result == action.Allowed && ruling.Choice != "" && !slices.Contains(row.Used, ruling.Choice) {
			row.Used = append(row.Used, ruling.Choice)
		}
	}
	return row
}

func (e ending) loggedParts(entry *audit.Entry) audit.Parts {
	// A secret may be known as one only by its neighbours, which a part on its own has lost.
	terse := strings.Contains(entry.Detail, present.Redacted) || len(entry.Detail) < len(e.Action.Command)
	var deciding, others []audit.Part
	for i, ruling := range e.decision.Parts {
		list := &others
		if ruling.Verdict == e.decision.Verdict {
			list = &deciding
		}
		if len(*list) < mostPartsLogged {
			part := loggedPart(&e.finding.parts[i], ruling, entry, terse)
			part.Contained = e.decision.Contained && e.result == action.Allowed
			*list = append(*list, part)
		}
	}
	parts := append(deciding, others...) //nolint:gocritic // deciding is not used again
	return audit.NewParts(parts[:min(len(parts), mostPartsLogged)])
}

func loggedPart(p *judge.Part, ruling judge.Ruling, entry *audit.Entry, terse bool) audit.Part {
	part := audit.Part{Class: p.Class, Verdict: ruling.Verdict.String()}
	switch {
	case p.Text == entry.Summary || p.Kind == action.KindTool && !p.Private:
		part.Text = entry.Summary
	case terse && len(p.Spellings) > 0:
		part.Text = present.Brief(strings.Join(present.Stem(p.Spellings[0]), " ")+" …", audit.NameLimit)
	case terse && p.Kind == action.KindCommand && !p.Private:
		part.Text = "…"
	default:
		part.Text = present.Brief(p.Text, audit.NameLimit)
	}
	if p.Project != entry.Project {
		part.Project = p.Project
	}
	// A pattern for a program that changes the files it is given, such as sed or cp, would cover any of them.
	changesFiles := slices.ContainsFunc(p.Paths, func(path action.Path) bool { return path.Access != action.Reads && !path.Guessed })
	if ruling.Verdict == action.Ask && ruling.Line == judge.LineMode && p.Widens() && !changesFiles && !terse {
		words := slices.MinFunc(p.Forms(), func(a, b []string) int { return len(a) - len(b) })
		words = words[:min(len(words), audit.SuggestedWords)]
		if line := strings.Join(words, " "); present.Brief(line, audit.NameLimit) == line {
			part.Words = words
		}
	}
	return part
}

// digestOf covers a whole action. It is keyed, or a short password could be
// guessed from the digest and the redacted text beside it.
func digestOf(a *action.Action, key []byte) []byte {
	mac := hmac.New(sha256.New, key)
	fields := []string{string(a.Kind), a.Cwd, a.Command, a.Connector, a.Tool.Name, a.URL}
	for _, f := range a.Files {
		fields = append(fields, f.Path, string(f.Op), f.Glob, f.Old, f.New, f.Patch)
	}
	var length [binary.MaxVarintLen64]byte
	for _, field := range fields {
		mac.Write(binary.AppendUvarint(length[:0], uint64(len(field))))
		_, _ = io.WriteString(mac, field) // a hash takes any write
	}
	mac.Write(a.Arguments)
	return mac.Sum(nil)
}
