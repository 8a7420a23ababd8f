// Package judge is the decision table. [Decide] is a pure function of a [Case]
// and a [Snapshot], and every caller in the product reaches it.
package judge

import (
	"slices"

	"byleave/backend/action"
)

// Line is a line of the decision table.
type Line int

// The lines. The first that applies decides.
const (
	LineFault Line = iota + 1
	LineDeny
	LinePlan
	LineAlwaysAsk
	LineDevice
	LinePrivate
	LineRemembered
	LineOrganization
	LineMode
)

// Ruling is the table's verdict on one part, or on the strictest of several.
type Ruling struct {
	Verdict action.Verdict
	Line    Line
	Reason  string
	// Source says who or what decided: a rule's Source, or "gate", "choice", "routine" or "mode".
	Source string
	// Answers are those on offer when the verdict is Ask.
	Answers []action.Answer
	// Choice is the id of the stored choice or pattern that let the part run.
	Choice string
	// Key is what an answer is remembered by, when the verdict is Ask.
	Key string
}

// Decision is the verdict on a whole action. Its zero value refuses.
type Decision struct {
	Ruling
	// Parts holds a ruling for each of Case.Parts, except after a fault.
	Parts []Ruling
	// Contained is set for a command that may run only in Byleave's sandbox, with the files in Hidden hidden.
	Contained bool
	Hidden    []string
	// Outside is set for a command that would run outside the sandbox, though Contained is among its modes.
	Outside bool
}

// hearing is a case before the rules.
type hearing struct {
	*Case
	*Snapshot
	containment
}

// Decide applies the table to each part. The strictest verdict wins, and the
// answers are those that every asking part offers.
func Decide(c *Case, s *Snapshot) Decision {
	h := hearing{Case: c, Snapshot: s}
	if reason := h.fault(); reason != "" {
		return Decision{Ruling: refuse(LineFault, byGate, reason)}
	}
	var session binding
	if c.Workspace != "" {
		session.certain = []string{c.Workspace}
	}
	s.Workspaces.bind(&session, &c.Origin)
	h.containment = h.contain()
	d := Decision{Parts: make([]Ruling, len(c.Parts)), Contained: h.hides, Outside: h.outside != ""}
	lead := 0
	for i := range c.Parts {
		d.Parts[i] = h.decidePart(&c.Parts[i], s.Workspaces.bindPart(session, &c.Parts[i]))
		if p := &c.Parts[i]; p.Searched && h.hides {
			d.Hidden = append(d.Hidden, p.Paths[0].Resolved)
		}
		if d.Parts[i].Verdict == action.Ask {
			d.Parts[i].Key = h.key(&c.Parts[i])
		}
		if outranks(d.Parts[i], d.Parts[lead], c.Parts[i].Class, c.Parts[lead].Class) {
			lead = i
		}
	}
	d.Ruling = d.Parts[lead]
	if d.Verdict == action.Ask {
		d.Answers = commonAnswers(d.Answers, d.Parts)
	}
	return d
}

func (h hearing) fault() string {
	switch {
	case h.Who.User == "":
		return "Nobody is signed in to Byleave."
	case h.Obstacle != "":
		return "It cannot be judged: " + h.Obstacle
	case h.Fault != "":
		return "It cannot be judged: " + h.Fault
	case len(h.Parts) == 0 || slices.ContainsFunc(h.Parts, func(p Part) bool { return p.Class.Rank() < 0 }):
		return "Byleave could not tell what this does."
	}
	return ""
}

// appliedMode is a mode that bears on the decision, with where it came from.
type appliedMode struct {
	action.Mode
	origin string
}

// modes lists the modes that must all agree before a part runs. A forbidden mode
// is joined by a stricter one rather than replaced, so forbidding never loosens.
func (h hearing) modes(p *Part) []appliedMode {
	modes := []appliedMode{{h.Mode, "the session's mode"}}
	add := func(at *Place, origin string) {
		for _, mode := range at.Modes {
			if !at.OnlyRead && !slices.ContainsFunc(modes, func(other appliedMode) bool { return other.Mode == mode }) {
				modes = append(modes, appliedMode{mode, origin})
			}
		}
	}
	// The sandbox keeps a write from reaching anything outside, but not a read.
	if mode := h.elsewhere(p); mode != "" && (!h.holds || p.Class == action.Read) {
		modes = append(modes, appliedMode{mode, "your mode outside the session's project"})
	}
	add(&h.Origin, "the mode in the project's byleave.toml")
	for i := range p.Places {
		add(&p.Places[i], "the mode in the byleave.toml of the project where it acts")
	}
	if slices.Contains(h.Limits.ForbiddenModes, h.Mode) {
		substitute := action.ModeManual
		if slices.Contains(h.Limits.ForbiddenModes, substitute) {
			substitute = action.ModeAskAll
		}
		modes = append(modes, appliedMode{substitute, "the mode that your organization permits"})
	}
	return modes
}

// elsewhere returns the mode that joins a project's own for a part that acts outside that project.
func (h hearing) elsewhere(p *Part) action.Mode {
	if p.Project == h.Origin.Project && !p.ChangesOutside {
		return ""
	}
	return h.ModeElsewhere
}

func (h hearing) decidePart(p *Part, b binding) Ruling {
	if b.foreign != "" {
		return refuse(LineFault, byGate, "It cannot be judged: this project belongs to "+b.foreign+"; switch to that organization to work in it")
	}
	m := h.Rules.match(&p.Part, b)
	if h.Routine != nil {
		return h.table(p, m, appliedMode{})
	}
	var ruling Ruling
	for i, mode := range h.modes(p) {
		if !slices.Contains(action.Modes, mode.Mode) {
			return refuse(LineFault, byGate, "The session has no valid mode.")
		}
		if other := h.table(p, m, mode); i == 0 || other.Verdict < ruling.Verdict {
			ruling = other
		}
	}
	return ruling
}

// outranks reports whether ruling a explains a whole action better than b.
func outranks(a, b Ruling, classA, classB action.Class) bool {
	switch {
	case a.Verdict != b.Verdict:
		return a.Verdict < b.Verdict
	case a.Verdict != action.Run && a.Line != b.Line:
		return a.Line < b.Line
	}
	return classA.Rank() > classB.Rank()
}

func commonAnswers(offered []action.Answer, parts []Ruling) []action.Answer {
	return slices.DeleteFunc(slices.Clone(offered), func(a action.Answer) bool {
		return slices.ContainsFunc(parts, func(r Ruling) bool {
			return r.Verdict == action.Ask && !slices.Contains(r.Answers, a)
		})
	})
}

// Equal reports whether two decisions would read the same on a card.
func (d Decision) Equal(other Decision) bool {
	same := func(a, b Ruling) bool {
		return a.Verdict == b.Verdict && a.Reason == b.Reason && slices.Equal(a.Answers, b.Answers)
	}
	return d.Contained == other.Contained && d.Outside == other.Outside && same(d.Ruling, other.Ruling) && slices.EqualFunc(d.Parts, other.Parts, same)
}

// Unvouched says what a case that runs unasked does by its mode alone.
func (d Decision) Unvouched(c *Case) (u action.Unvouched) {
	for i, ruling := range d.Parts {
		if p := &c.Parts[i]; ruling.Source == byMode {
			u.Change = u.Change || p.Class != action.Read
			u.OutsideRead = u.OutsideRead || p.LeavesOrigin
		}
	}
	return u
}
