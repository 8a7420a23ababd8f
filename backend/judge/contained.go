package judge

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/present"
)

// containment is how a command stands to the sandbox, where Contained is among its modes.
type containment struct {
	// holds is set if it would run in a sandbox. Otherwise outside completes "It …", to say why not.
	holds   bool
	outside string
	// hides is set if that sandbox is Byleave's own, which can hide files.
	hides bool
	// obstructed is set if it was meant for a sandbox, and there is none.
	obstructed bool
}

func (h hearing) contain() containment {
	isCommand := slices.ContainsFunc(h.Parts, func(p Part) bool { return p.Kind == action.KindCommand })
	if !isCommand || h.Parts[0].Kind == action.KindTool || !h.inContainedMode() {
		return containment{}
	}
	for i := range h.Parts {
		if why := h.Parts[i].leaves(h.Sandbox.Ready); why != "" {
			return containment{outside: "would run outside the sandbox, as the command " + why}
		}
	}
	switch {
	case slices.Contains(h.Limits.ForbiddenModes, action.ModeContained):
		return containment{outside: "would run outside the sandbox, which your organization does not permit"}
	case h.Origin.Project == "":
		return containment{outside: "cannot be contained, as the session has no project"}
	case !h.Sandbox.Ready && !h.Sandbox.Agents:
		return containment{outside: strings.TrimSuffix("cannot be contained: "+h.Sandbox.Obstacle, ": "), obstructed: true}
	}
	return containment{holds: true, hides: h.Sandbox.Ready}
}

func (h hearing) inContainedMode() bool {
	sets := func(at Place) bool { return !at.OnlyRead && slices.Contains(at.Modes, action.ModeContained) }
	return h.Mode == action.ModeContained || sets(h.Origin) ||
		slices.ContainsFunc(h.Parts, func(p Part) bool {
			return slices.ContainsFunc(p.Places, sets) || h.elsewhere(&p) == action.ModeContained
		})
}

// leaves completes "It …" for a part that could not do its work in a sandbox.
func (p *Part) leaves(canHide bool) string {
	switch {
	case p.Guarded != "":
		return p.Guarded
	case p.Outward:
		return p.OutwardWhy
	case p.Class == action.Device, p.Private && (!p.Searched || !canHide):
		return p.Why
	case p.LooksOutside:
		return "looks something up at a service"
	case p.Strays:
		return "works outside the session's project"
	}
	return ""
}

// hitchhikes reports whether a part would run outside the sandbox without being meant for that.
// What the person allowed for it inside, or in another mode, does not cover that.
func (h hearing) hitchhikes(p *Part) bool {
	return h.outside != "" && p.Class == action.Write && p.leaves(false) == ""
}

// key is what a choice for the part is remembered by. The same words may run
// in any folder, so only an outward part's say that it leaves the sandbox.
func (h hearing) key(p *Part) string {
	if p.Key != "" && h.outside != "" && p.Class == action.Write && !p.Outward {
		return "outside\x00" + p.Key
	}
	return p.Key
}

// lifts reports whether a pattern that matches a part counts where the part would leave
// the sandbox. It must name the outward operation itself: git push *, but not git *.
func (h hearing) lifts(pattern []string, p *Part) bool {
	if h.outside == "" {
		return true
	}
	if len(p.Forms()) == 0 {
		return false
	}
	named := len(present.Stem(p.Forms()[len(p.Forms())-1]))
	return p.Outward && len(p.Scripts) == 0 && len(pattern) >= named && !strings.Contains(strings.Join(pattern[:named], ""), "*")
}

// runsContained is line 9 for a write in Contained mode. If it does not run, why completes "It …".
func (h hearing) runsContained(p *Part) (runs bool, why string) {
	switch {
	case h.outside != "" && h.hitchhikes(p):
		return false, h.outside
	case p.Outward:
		return false, p.OutwardWhy
	case p.Strays && h.outside != "":
		return false, p.leaves(false)
	case !h.holds && (!p.ProjectEdit || p.Kind != action.KindEdit || h.Origin.Project == ""):
		return false, p.Why
	case h.Unkept != "":
		return false, "could not be undone (" + h.Unkept + ")"
	case h.holds:
		return true, "stays in the sandbox"
	}
	return true, p.Why
}
