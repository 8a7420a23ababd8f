package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
)

const (
	chartDays       = 14
	answersWeighed  = 500
	mostAskersShown = 5
)

// Summary is the log at a glance.
type Summary struct {
	Days   []Day   `json:"days"`
	Askers []Asker `json:"askers"`
	// Agents, Connectors and Projects are those to filter by.
	Agents     []string `json:"agents"`
	Connectors []string `json:"connectors"`
	Projects   []string `json:"projects"`
}

// Day counts one day's decisions.
type Day struct {
	Date      string `json:"date"`
	Asked     int64  `json:"asked"`
	Automatic int64  `json:"automatic"`
}

// Asker is an action that keeps asking.
type Asker struct {
	Label string `json:"label"`
	Count int    `json:"count"`
	// Quiet names what would stop it asking, and Page is where that is. Page is empty if nothing would.
	Quiet string `json:"quiet"`
	Page  string `json:"page"`
}

// Summary returns a user's recent days, and what has asked most in the active
// organization. isConnector tells Byleave's connectors from agents' own servers.
func (l *Log) Summary(who judge.Identity, isConnector func(name string) bool) (Summary, error) {
	now := time.Now()
	tallies, err := l.tallies(who.User, 0)
	if err != nil {
		return Summary{}, err
	}
	summary, byDate := Summary{Days: make([]Day, chartDays)}, map[string]*Day{}
	for i := range summary.Days {
		summary.Days[i].Date = now.AddDate(0, 0, i+1-chartDays).Format(time.DateOnly)
		byDate[summary.Days[i].Date] = &summary.Days[i]
	}
	agents, connectors, projects := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, t := range tallies {
		agents[t.Agent], connectors[t.Connector], projects[t.Project] = true, true, true
		if day := byDate[time.UnixMilli(t.Last).Format(time.DateOnly)]; day != nil {
			day.Asked, day.Automatic = day.Asked+t.Asked, day.Automatic+t.Automatic
		}
	}
	summary.Agents, summary.Connectors, summary.Projects = named(agents), named(connectors), named(projects)
	answers, err := l.answers(who, answersWeighed)
	summary.Askers = askers(answers, isConnector)
	return summary, err
}

func named(set map[string]bool) []string {
	delete(set, "")
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

func askers(answers []Entry, isConnector func(string) bool) []Asker {
	counts := map[Asker]int{}
	for i := range answers {
		counts[askerOf(&answers[i], isConnector)]++
	}
	askers := []Asker{}
	for asker, count := range counts {
		if asker.Count = count; count > 1 {
			askers = append(askers, asker)
		}
	}
	slices.SortFunc(askers, func(a, b Asker) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Label, b.Label), cmp.Compare(a.Quiet, b.Quiet))
	})
	return askers[:min(len(askers), mostAskersShown)]
}

func askerOf(e *Entry, isConnector func(string) bool) Asker {
	asker := Asker{Label: e.Summary}
	if words := strings.Fields(e.Summary); e.Kind == string(action.KindCommand) {
		asker.Label = strings.Join(present.Stem(words), " ")
	}
	switch byMode := e.Line == int64(judge.LineMode); {
	case strings.HasPrefix(e.Reason, "Your rule"):
		asker.Quiet, asker.Page = "See your rule", "settings/rules"
	case isConnector(e.Connector) && (byMode || strings.HasPrefix(e.Reason, "The connector's rule")):
		asker.Quiet, asker.Page = "Set the tool's rule", "connectors/"+e.Connector
	case !byMode:
		asker.Quiet = "Always asks"
	case slices.ContainsFunc(e.Parts.List(), func(p Part) bool { return p.Words != nil }):
		asker.Quiet, asker.Page = "Add an Allow pattern", "settings/patterns"
	case e.Kind == string(action.KindEdit):
		asker.Label, asker.Quiet, asker.Page = "File edits", "Auto-approve them", "settings"
	default:
		asker.Quiet = "Always allow it on its next card"
	}
	return asker
}
