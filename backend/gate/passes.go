package gate

import (
	"slices"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/judge"
)

// passLife allows for the agent's own prompt, and for the commands before it in a chain.
const passLife = 10 * time.Minute

// passes let `byleave run --outside` through once, after the person has allowed it on the card of the agent's call.
type passes struct {
	mu   sync.Mutex
	open []pass
}

type pass struct {
	who     judge.Identity
	command string
	folders []string
	until   time.Time
}

func (all *passes) issue(who judge.Identity, parts []judge.Part) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.open = slices.DeleteFunc(all.open, func(p pass) bool { return time.Now().After(p.until) })
	for i := range parts {
		for _, words := range parts[i].Spellings {
			if lead := []string{"byleave", "run", "--outside", "--"}; len(words) > len(lead) && slices.Equal(words[:len(lead)], lead) {
				all.open = append(all.open, pass{who, action.CommandLine(words[len(lead):]), parts[i].Folders, time.Now().Add(passLife)})
				break
			}
		}
	}
}

// passed reports whether the request has taken a pass.
func (r *request) passed() bool {
	if r.hasPass || !r.Outside || r.waiter != nil {
		return r.hasPass
	}
	folder := r.g.newSurvey(false).finder.Resolve(r.Action.Cwd)
	all := &r.g.passes
	all.mu.Lock()
	defer all.mu.Unlock()
	i := slices.IndexFunc(all.open, func(p pass) bool {
		return p.who == r.state.Who && p.command == r.Action.Command && slices.Contains(p.folders, folder) && time.Now().Before(p.until)
	})
	if r.hasPass = i >= 0; r.hasPass {
		all.open = slices.Delete(all.open, i, i+1)
	}
	return r.hasPass
}
