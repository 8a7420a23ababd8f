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
func (h hearing) table(p *Part, m matches, mode appliedMode) Ruling {
	switch {
	case m.deny != nil:
		return refuse(LineDeny, string(m.deny.Source), m.deny.Describe()+" denies this.")
	case h.Tool.Unreviewed:
		return refuse(LineDeny, string(SourceOwner), "This tool is new, and the connector's owner has not accepted it yet.")

	case mode.Mode == action.ModePlan && p.Class != action.Read:
		return refuse(LinePlan, byMode, "It "+p.Why+", and "+mode.origin+" is Plan, which only reads.")

	case p.Class == action.Destructive:
		return ask(LineAlwaysAsk, byGate, onceOnly, "It "+p.Why+". Destructive actions ask every time.")
	case p.Guarded != "":
		return ask(LineAlwaysAsk, byGate, onceOnly, "It "+p.Guarded+". Guarded actions ask every time.")
	case len(p.Replaced) > 0 && h.Unkept != "":
		return ask(LineAlwaysAsk, byGate, onceOnly, "It replaces a file, and could not be undone ("+h.Unkept+").")
	case m.ask != nil:
		return ask(LineAlwaysAsk, string(m.ask.Source), onceOnly, m.ask.Describe()+" asks every time.")
	case h.Tool.Lookup && h.Rules.restrictsAnyTool(p.Connector):
		return ask(LineAlwaysAsk, byGate, onceOnly, "It looks up options on a connector that has restrictions, so it asks every time.")
	case m.possible != nil:
		return ask(LineAlwaysAsk, string(m.possible.Source), onceOnly, m.possible.Describe()+" may apply, depending on what this reaches when it runs.")
	case m.foreign != "":
		return ask(LineAlwaysAsk, byGate, onceOnly, "It may change a project that belongs to "+m.foreign+".")
	case p.Unseen != "":
		return ask(LineAlwaysAsk, byGate, onceOnly, "It "+p.Unseen+", so Byleave cannot tell all that it would reach.")

	case p.Class == action.Device:
		if _, covered := h.recall(p, true); covered {
			return remembered(LineDevice, "", "You allowed this device action for the session.")
		}
		return ask(LineDevice, byGate, h.offer(p, upToSession), "It "+p.Why+". Device actions ask once a session.")

	case p.Searched && h.hides && mode.Mode != action.ModeAskAll:
		return run(LinePrivate, byGate, "It searches with "+p.Text+" hidden.")
	case p.Private:
		if id, covered := h.recall(p, false); covered {
			return remembered(LinePrivate, id, "You allowed reading this private file.")
		}
		return ask(LinePrivate, byGate, h.offer(p, everyAnswer), "It reads "+p.Text+", which is private.")

	case h.Tool.Changed:
		return ask(LineAlwaysAsk, string(SourceOwner), h.offer(p, everyAnswer), "The tool has changed since it was accepted, so it asks until it is accepted again.")
	case h.Routine != nil && h.obstructed && p.Class != action.Read:
		return refuse(LineRemembered, byRoutine, "It "+h.outside+".")
	case h.Routine != nil:
		return h.Routine.decide(p)
	}

	if id, covered := h.recall(p, false); covered {
		return remembered(LineRemembered, id, "Your remembered choice covers this.")
	}
	// The pattern is not quoted: reasons go to the log, which outlives sign-out.
	if id := h.recallPattern(p); id != "" {
		return remembered(LineRemembered, id, "One of your Allow patterns covers this.")
	}
	if m.allow != nil && mode.Mode != action.ModeAskAll && !h.hitchhikes(p) && (h.outside == "" || p.Class == action.Read || h.lifts(m.allow.Terms, p)) {
		return run(LineOrganization, string(SourceOrganization), "Your organization allows this.")
	}
	return h.byMode(p, mode)
}

func (h hearing) byMode(p *Part, mode appliedMode) Ruling {
	runs, why := false, p.Why
	switch mode.Mode {
	case action.ModePlan, action.ModeManual:
		runs = p.Class == action.Read
	case action.ModeAskAll:
		runs = p.Class == action.Read && p.Kind == action.KindTool && h.Tool.ApproveReadOnly
	case action.ModeAcceptEdits:
		runs = p.Class == action.Read || p.ProjectEdit && h.Origin.Project != ""
	case action.ModeContained:
		if runs = p.Class == action.Read; !runs {
			runs, why = h.runsContained(p)
		}
	case action.ModeBypass:
		runs = true
	}
	reason := "It " + why + ", and " + mode.origin + " is " + mode.Label() + "."
	if runs {
		return run(LineMode, byMode, reason)
	}
	return ask(LineMode, byMode, h.offer(p, everyAnswer), reason)
}

// offer narrows the widest answers that a line has to those that could be kept.
func (h hearing) offer(p *Part, widest []action.Answer) []action.Answer {
	switch {
	case p.Key == "" || !h.remembers() || h.Tool.Changed && h.Tool.Managed:
		return onceOnly
	case p.Project == "" && len(widest) == len(everyAnswer):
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
