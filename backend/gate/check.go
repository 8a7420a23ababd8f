package gate

import (
	"cmp"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/present"
)

// partTextLimit keeps a report on a long script in proportion to it.
const partTextLimit = 200

// Check says what Ask would decide, in the given mode if there is one. It runs
// nothing, logs nothing and starts no session.
func (g *Gate) Check(req *Request, mode action.Mode) client.Check {
	r := g.admit(req, false)
	r.mode = cmp.Or(mode, r.mode)
	r.finding = g.examine(r)
	g.mu.RLock()
	g.decideLocked(r)
	g.mu.RUnlock()

	d := r.decision
	check := client.Check{
		// What cannot be read is of the strictest class.
		Class:   cmp.Or(action.ClassOf(r.finding.parts), action.Destructive),
		Verdict: d.Verdict.String(), Answers: append([]action.Answer{}, d.Answers...),
		Reason: present.EscapeLine(d.Reason), Line: int(d.Line), Source: d.Source, Parts: make([]client.CheckPart, len(d.Parts)),
	}
	for i, ruling := range d.Parts {
		part := &r.finding.parts[i]
		check.Parts[i] = client.CheckPart{
			Text: present.EscapeLine(present.Clip(part.Text, partTextLimit)), Class: part.Class,
			Verdict: ruling.Verdict.String(), Reason: present.EscapeLine(ruling.Reason),
		}
	}
	return check
}
