package gate

import (
	"cmp"
	"context"
	"path/filepath"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/classify/place"
	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/present"
)

// partTextLimit keeps a report on a long script in proportion to it.
const partTextLimit = 200

// Check says what Ask would decide, in the given mode if there is one. It runs
// nothing, logs nothing and starts no session.
func (g *Gate) Check(ctx context.Context, req *Request, mode action.Mode) client.Check {
	if req.Sandbox == nil {
		asked := *req
		asked.Sandbox, req = Containable, &asked
	}
	r, state := g.admit(ctx, req, false)
	if mode != "" {
		r.mode, r.elsewhere = mode, ""
	}
	r.decide(state)

	d := r.decision
	check := client.Check{
		// What cannot be read is of the strictest class.
		Class:   cmp.Or(r.class(), action.Destructive),
		Verdict: d.Verdict.String(), Answers: append([]action.Answer{}, d.Answers...),
		Reason: present.EscapeLine(d.Reason), Line: int(d.Line), Source: d.Source, Contained: d.Contained && d.Verdict != action.Refuse,
		Parts: make([]client.CheckPart, len(d.Parts)),
	}
	for i, ruling := range d.Parts {
		part := &r.finding.parts[i]
		check.Parts[i] = client.CheckPart{
			Text: present.Brief(part.Text, partTextLimit), Class: part.Class,
			Verdict: ruling.Verdict.String(), Reason: present.EscapeLine(ruling.Reason),
		}
	}
	if d.Verdict != action.Refuse {
		parts, stakes := r.questionParts(), &action.Stakes{}
		if inquiry := r.inquire(); !inquiry.Empty() {
			stakes = r.gather(ctx, inquiry, r.restorable()).stakes
		}
		scripts := present.ScriptsWithheld
		if r.mayReadScripts(ctx) {
			scripts = present.ScriptsRedacted
		}
		if check.Evidence = present.NewEvidence(&r.Action, parts, stakes, scripts); d.Verdict == action.Ask {
			check.Title = present.Title(cmp.Or(r.Caller.Agent, "An agent"), &r.Action, parts, stakes)
		}
	}
	return check
}

// mayReadScripts reports whether the caller could read the files of a command's scripts with no card,
// inside its project. Otherwise a check of "sh FILE" would be a way to read any file.
func (r *request) mayReadScripts(ctx context.Context) bool {
	read := action.Action{Kind: action.KindRead, Cwd: r.Action.Cwd}
	for i := range r.finding.parts {
		for _, file := range r.finding.parts[i].ScriptFiles {
			if project, _ := classify.Project(filepath.Dir(file), r.g.opts.Home); r.project() == "" || project != r.project() && !place.Within(file, r.project()) {
				return false
			}
			read.Files = append(read.Files, action.File{Path: file, Op: action.OpRead})
		}
	}
	if read.Files == nil {
		return true
	}
	// The mode that the caller supposes plays no part.
	trial, state := r.g.admit(ctx, &Request{Caller: r.Caller, Session: r.session, Action: read}, false)
	trial.decide(state)
	return trial.decision.Verdict == action.Run
}

// Denied returns a test of whether a tool is denied to a caller, by the rules as they now stand.
func (g *Gate) Denied(c action.Caller) func(connector, tool string) bool {
	state, workspaces := g.opts.Rules.Current(), []string{c.Workspace}
	if c.Folder != "" && len(state.Workspaces) > 0 {
		origin := patiently(state.Life(), state.Life(), g, func(blind bool) judge.Place {
			return g.newSurvey(blind).placeOf(c.Folder)
		})
		workspaces = append(workspaces, state.Workspaces.Holding(&origin)...)
	}
	return func(connector, tool string) bool {
		return state.Rules.EffectOn(connector, tool, workspaces...) == judge.Deny
	}
}
