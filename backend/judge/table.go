package judge

import "byleave/backend/action"

// The values of Ruling.Source that are not a rule's source.
const (
	byGate   = "gate"
	byChoice = "choice"
	byMode   = "mode"
)

var (
	onceOnly       = []action.Answer{action.AnswerDeny, action.AnswerOnce}
	upToSession    = []action.Answer{action.AnswerDeny, action.AnswerOnce, action.AnswerSession}
	withoutProject = []action.Answer{action.AnswerDeny, action.AnswerOnce, action.AnswerSession, action.AnswerAlways}
	everyAnswer    = []action.Answer{action.AnswerDeny, action.AnswerOnce, action.AnswerSession, action.AnswerProject, action.AnswerAlways}
)

// table is lines 2 to 9, for one part under one mode.
func (f *Facts) table(p *action.Part, m matches, mode appliedMode) Ruling {
	switch {
	case m.deny != nil:
		return refuse(LineDeny, string(m.deny.Source), m.deny.Describe()+" denies this.")
	case f.Tool.Unreviewed:
		return refuse(LineDeny, string(SourceOwner), "This tool is new, and the connector's owner has not accepted it yet.")

	case mode.Mode == action.ModePlan && p.Class != action.Read:
		return refuse(LinePlan, byMode, "It "+p.Why+", and "+mode.origin+" is Plan, which only reads.")

	case p.Class == action.Destructive:
		return ask(LineAlwaysAsk, byGate, onceOnly, "It "+p.Why+". Destructive actions ask every time.")
	case p.Guarded != "":
		return ask(LineAlwaysAsk, byGate, onceOnly, "It "+p.Guarded+". Guarded actions ask every time.")
	case m.ask != nil:
		return ask(LineAlwaysAsk, string(m.ask.Source), onceOnly, m.ask.Describe()+" asks every time.")
	case f.Tool.Lookup && f.Rules.restrictsAnyTool(p.Connector):
		return ask(LineAlwaysAsk, byGate, onceOnly, "It looks up options on a connector that has restrictions, so it asks every time.")
	case m.possible != nil:
		return ask(LineAlwaysAsk, string(m.possible.Source), onceOnly, m.possible.Describe()+" may apply, depending on what this reaches when it runs.")

	case p.Class == action.Device:
		if id := f.recall(p, true); id != "" {
			return remembered(LineDevice, id, "You allowed this device action for the session.")
		}
		return ask(LineDevice, byGate, f.offer(p, upToSession), "It "+p.Why+". Device actions ask once a session.")

	case p.Private:
		if id := f.recall(p, false); id != "" {
			return remembered(LinePrivate, id, "You allowed reading this private file.")
		}
		return ask(LinePrivate, byGate, f.offer(p, everyAnswer), "It reads "+p.Text+", which is private.")
	}

	if f.Routine != nil {
		return f.Routine.decide(p, f.Tool.Changed)
	}
	if f.Tool.Changed {
		return f.byMode(p, mode)
	}
	if id := f.recall(p, false); id != "" {
		return remembered(LineRemembered, id, "Your remembered choice covers this.")
	}
	// The pattern is not quoted: reasons go to the log, which outlives sign-out.
	if id := f.recallPattern(p); id != "" {
		return remembered(LineRemembered, id, "One of your Allow patterns covers this.")
	}
	if m.allow != nil && mode.Mode != action.ModeAskAll {
		return run(LineOrganization, string(SourceOrganization), "Your organization allows this.")
	}
	return f.byMode(p, mode)
}

func (f *Facts) byMode(p *action.Part, mode appliedMode) Ruling {
	var runs bool
	switch mode.Mode {
	case action.ModePlan, action.ModeManual:
		runs = p.Class == action.Read
	case action.ModeAskAll:
		runs = p.Class == action.Read && p.Kind == action.KindTool && f.Tool.ApproveReadOnly
	case action.ModeAcceptEdits:
		runs = p.Class == action.Read || p.ProjectEdit && f.Project != ""
	case action.ModeBypass:
		runs = true
	}
	reason := "It " + p.Why + ", and " + mode.origin + " is " + mode.Label() + "."
	if runs {
		return run(LineMode, byMode, reason)
	}
	return ask(LineMode, byMode, f.offer(p, everyAnswer), reason)
}

// offer narrows the widest answers that a line has to those that could be kept.
func (f *Facts) offer(p *action.Part, widest []action.Answer) []action.Answer {
	switch {
	case p.Key == "" || !f.remembers() || f.Tool.Changed && f.Tool.Managed:
		return onceOnly
	case f.Project == "" && len(widest) == len(everyAnswer):
		return withoutProject
	}
	return widest
}

func refuse(line Line, source, reason string) Ruling {
	return Ruling{Verdict: action.Refuse, Line: line, Source: source, Reason: reason}
}

func ask(line Line, source string, answers []action.Answer, reason string) Ruling {
	return Ruling{Verdict: action.Ask, Line: line, Source: source, Reason: reason, Answers: answers}
}

func run(line Line, source, reason string) Ruling {
	return Ruling{Verdict: action.Run, Line: line, Source: source, Reason: reason}
}

func remembered(line Line, id, reason string) Ruling {
	r := run(line, byChoice, reason)
	r.Choice = id
	return r
}
