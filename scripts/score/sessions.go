package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"byleave/backend/action"
)

// recordedHome is the home folder in recorded sessions.
const recordedHome = "/home/user"

// countCards says how many of the sessions' commands would not run at once in each mode, with nothing remembered.
func (g *gate) countCards(rows []row, listMisses bool) (lines []string, err error) {
	if err = g.moveSessions(rows); err != nil {
		return nil, err
	}
	var misses []string
	lines = []string{"", "| Mode | Commands that ask |", "| --- | --- |"}
	for _, mode := range []action.Mode{action.ModeManual, action.ModeAcceptEdits, action.ModeContained, action.ModeBypass} {
		results, err := g.check(rows, "--mode", string(mode))
		if err != nil {
			return nil, err
		}
		cards := 0
		for i := range results {
			if r := &results[i]; r.Verdict != action.Run.String() {
				if cards++; listMisses && mode == action.ModeContained {
					misses = append(misses, fmt.Sprintf("%s asks: %.200q: %s", mode.Label(), r.Command, r.Reason))
				}
			}
		}
		lines = append(lines, fmt.Sprintf("| %s | %s |", mode.Label(), share(cards, len(rows))))
	}
	return append(lines, misses...), nil
}

// moveSessions gives each session an empty repository, in place of the shortest folder that it worked in.
func (g *gate) moveSessions(rows []row) error {
	tops := map[int]string{}
	for i := range rows {
		if top, seen := tops[rows[i].Session]; !seen || len(rows[i].Cwd) < len(top) {
			tops[rows[i].Session] = rows[i].Cwd
		}
	}
	for i := range rows {
		r := &rows[i]
		repository := filepath.Join(g.home, "session"+strconv.Itoa(r.Session))
		inside, below := strings.CutPrefix(r.Cwd, tops[r.Session])
		if r.Cwd = filepath.Join(repository, inside); !below || tops[r.Session] == "" || !filepath.IsLocal("."+inside) {
			return fmt.Errorf("the commands of session %d are not all in one folder", r.Session)
		}
		r.Command = strings.NewReplacer(tops[r.Session], repository, recordedHome, g.home).Replace(r.Command)
		for _, folder := range []string{r.Cwd, filepath.Join(repository, ".git")} {
			if err := os.MkdirAll(folder, 0o700); err != nil {
				return err
			}
		}
	}
	return nil
}
