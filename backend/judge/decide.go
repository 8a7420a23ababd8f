// Package judge is the decision table. [Decide] is a pure function of [Facts],
// and every caller in the product reaches it.
package judge

import (
	"slices"

	"byleave/backend/action"
)

// Identity is whom a remembered choice belongs to.
type Identity struct {
	Device, User, Organization string
}

// Facts is everything that a decision depends on.
type Facts struct {
	// Who has no User while nobody is signed in.
	Who Identity
	// Fault is whatever went wrong while the facts were gathered.
	Fault error
	Parts []action.Part

	Session string
	// Project is empty where the session has none.
	Project string
	Mode    action.Mode
	// ProjectMode is empty unless the project's settings name a mode.
	ProjectMode action.Mode

	Rules  *Rules
	Memory *Memory
	Limits Limits
	Tool   Standing
	// Routine, if set, takes the place of the modes and of Memory.
	Routine *Routine
}

// Limits are an organization's bounds on its members' own choices.
type Limits struct {
	ForbiddenModes []action.Mode
	NoRemembering  bool
}

// Standing is what a connector's owner has settled about the tool being called.
type Standing struct {
	Unreviewed bool
	// Changed is set while the tool differs from what the owner accepted. Its allows have lapsed.
	Changed bool
	// Managed is set if only the organization can accept a change, so that no answer could outlast the call.
	Managed         bool
	ApproveReadOnly bool
	// Lookup marks a look-up of options, which could reveal what any of the connector's restrictions withholds.
	Lookup bool
}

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
	// Source says who or what decided: a rule's Source, or "gate", "choice" or "mode".
	Source string
	// Answers are those on offer when the verdict is Ask.
	Answers []action.Answer
	// Choice is the id of the remembered choice or pattern that let the part run.
	Choice string
}

// Decision is the verdict on a whole action. Its zero value refuses.
type Decision struct {
	Ruling
	// Parts holds a ruling for each of Facts.Parts, except after a fault.
	Parts []Ruling
}

// Decide applies the table to each part. The strictest verdict wins, and the
// answers are those that every asking part offers.
func Decide(f *Facts) Decision {
	if reason := f.fault(); reason != "" {
		return Decision{Ruling: Ruling{Line: LineFault, Source: byGate, Reason: reason}}
	}
	modes := f.modes()
	d := Decision{Parts: make([]Ruling, len(f.Parts))}
	lead := 0
	for i := range f.Parts {
		d.Parts[i] = f.decidePart(&f.Parts[i], modes)
		if outranks(d.Parts[i], d.Parts[lead], f.Parts[i].Class, f.Parts[lead].Class) {
			lead = i
		}
	}
	d.Ruling = d.Parts[lead]
	if d.Verdict == action.Ask {
		d.Answers = commonAnswers(d.Answers, d.Parts)
	}
	return d
}

func (f *Facts) fault() string {
	switch {
	case f.Who.User == "":
		return "Nobody is signed in to Byleave."
	case f.Fault != nil:
		return "It cannot be judged: " + f.Fault.Error()
	case len(f.Parts) == 0 || slices.ContainsFunc(f.Parts, func(p action.Part) bool { return p.Class.Rank() < 0 }):
		return "Byleave could not tell what this does."
	case !slices.Contains(action.Modes, f.Mode), f.ProjectMode != "" && !slices.Contains(action.Modes, f.ProjectMode):
		return "The session has no valid mode."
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
func (f *Facts) modes() []appliedMode {
	if f.Routine != nil {
		return []appliedMode{{}}
	}
	modes := []appliedMode{{f.Mode, "the session's mode"}}
	if f.ProjectMode != "" {
		modes = append(modes, appliedMode{f.ProjectMode, "the mode in the project's byleave.toml"})
	}
	if slices.Contains(f.Limits.ForbiddenModes, f.Mode) {
		substitute := action.ModeManual
		if slices.Contains(f.Limits.ForbiddenModes, substitute) {
			substitute = action.ModeAskAll
		}
		modes = append(modes, appliedMode{substitute, "the mode that your organization permits"})
	}
	return modes
}

func (f *Facts) decidePart(p *action.Part, modes []appliedMode) Ruling {
	m := f.Rules.match(p)
	ruling := f.table(p, m, modes[0])
	for _, mode := range modes[1:] {
		if other := f.table(p, m, mode); other.Verdict < ruling.Verdict {
			ruling = other
		}
	}
	return ruling
}

// remembers reports whether choices count, and can be made.
func (f *Facts) remembers() bool { return !f.Limits.NoRemembering && f.Routine == nil }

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
	return same(d.Ruling, other.Ruling) && slices.EqualFunc(d.Parts, other.Parts, same)
}
