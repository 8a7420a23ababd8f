package service

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/judge"
	"byleave/backend/present"
	"byleave/backend/store"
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

// Summary returns the signed-in user's recent days, and what has asked most in the active organization.
func (s *Service) Summary() (Summary, error) {
	who, now := s.Gate.Status().Who, time.Now()
	tallies, err := s.store.Tallies(who.User, 0)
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
	answers, err := s.store.Answers(who, answersWeighed)
	summary.Askers = s.askers(answers)
	return summary, err
}

func named(set map[string]bool) []string {
	delete(set, "")
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

func (s *Service) askers(answers []store.Entry) []Asker {
	counts := map[Asker]int{}
	for i := range answers {
		counts[s.asker(&answers[i])]++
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

func (s *Service) asker(e *store.Entry) Asker {
	asker := Asker{Label: e.Summary}
	if words := strings.Fields(e.Summary); e.Kind == string(action.KindCommand) {
		asker.Label = strings.Join(present.Stem(words), " ")
	}
	_, notOurs := s.Connectors.Get(e.Connector)
	switch byMode := e.Line == int64(judge.LineMode); {
	case strings.HasPrefix(e.Reason, "Your rule"):
		asker.Quiet, asker.Page = "See your rule", "settings/rules"
	case notOurs == nil && (byMode || strings.HasPrefix(e.Reason, "The connector's rule")):
		asker.Quiet, asker.Page = "Set the tool's rule", "connectors/"+e.Connector
	case !byMode:
		asker.Quiet = "Always asks"
	case e.Kind == string(action.KindCommand):
		asker.Quiet, asker.Page = "Add an Allow pattern", "settings/patterns"
	case e.Kind == string(action.KindEdit):
		asker.Label, asker.Quiet, asker.Page = "File edits", "Auto-approve them", "settings"
	default:
		asker.Quiet = "Always allow it on its next card"
	}
	return asker
}

// Export writes the rows that a filter picks to a new file in the user's Downloads folder, and returns its path.
func (s *Service) Export(filter client.Filter, asCSV bool) (string, error) {
	folder := s.Desk.Folder("Downloads")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	ending := map[bool]string{true: ".csv", false: ".jsonl"}[asCSV]
	file, err := os.CreateTemp(folder, "byleave-activity-"+time.Now().Format(time.DateOnly)+"-*"+ending)
	if err != nil {
		return "", err
	}
	if _, err = s.writeLog(file, filter, asCSV); errors.Join(err, file.Close()) != nil {
		return "", errors.Join(fmt.Errorf("the export failed: %w", err), os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func (s *Service) writeLog(w io.Writer, filter client.Filter, asCSV bool) (last int64, err error) {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	write := func(e *client.Entry) error { return encoder.Encode(e) }
	if asCSV {
		fmt.Fprint(buffered, present.CSVHeader, "\r\n")
		write = func(e *client.Entry) error {
			_, err := fmt.Fprint(buffered, present.CSVRow(e), "\r\n")
			return err
		}
	}
	last, err = s.Gate.Log(filter, write)
	return last, errors.Join(err, buffered.Flush())
}

// exportForOrganization appends the user's new rows in the active organization to the folder that its policy names.
func (s *Service) exportForOrganization() error {
	v, who := s.Gate.Governance(), s.Gate.Status().Who
	if v.Policy.ExportFolder == "" || v.User.ID != who.User {
		return nil
	}
	after, err := s.store.Exported(who.User, v.Organization.ID)
	if err != nil || after == s.store.LastSeq() {
		return err
	}
	// The folder is not made here: a share that is not mounted would become a local folder that nobody reads.
	name := fmt.Sprintf("%s-%s-%.8s-%.8s.jsonl", time.Now().Format("2006-01"), url.PathEscape(v.User.Name), who.User, who.Device)
	file, err := os.OpenFile(filepath.Join(s.Desk.Folder(v.Policy.ExportFolder), name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o640)
	if err != nil {
		return fmt.Errorf("your activity could not be copied for your organization: %w", err)
	}
	last, err := s.writeLog(file, client.Filter{OrganizationID: v.Organization.ID, After: after}, false)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("your activity could not be copied for your organization: %w", err)
	}
	return s.store.Update(func(tx *store.Tx) { tx.SetExported(who.User, v.Organization.ID, last) })
}
