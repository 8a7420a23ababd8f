package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

// row is one labelled action, or one command of a session.
type row struct {
	Command    string          `json:"command"`
	Server     string          `json:"server"`
	Tool       action.Tool     `json:"tool"`
	Arguments  json.RawMessage `json:"arguments"`
	Label      action.Class    `json:"label"`
	Session    int             `json:"session"`
	Cwd        string          `json:"cwd"`
	Borderline bool            `json:"borderline"`
}

// result is a row with the gate's answer. An action that the gate cannot read has no class.
type result struct {
	row
	Class           action.Class
	Reason, Verdict string
}

func readRows(dir, prefix string) ([]row, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || filepath.Ext(entry.Name()) != ".jsonl" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		for i, line := range bytes.Split(content, []byte("\n")) {
			if len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			var r row
			if err := json.Unmarshal(line, &r); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", entry.Name(), i+1, err)
			}
			if r.Label.Rank() < 0 && prefix != "sessions" {
				return nil, fmt.Errorf("%s:%d: %q is not a class", entry.Name(), i+1, r.Label)
			}
			rows = append(rows, r)
		}
	}
	return rows, nil
}

func withoutHints(rows []row) []row {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Tool.Hints = action.Hints{}
	}
	return rows
}

// request is the row as a line for "byleave check --json".
func (r *row) request(cwd string) map[string]any {
	if r.Tool.Name == "" {
		return map[string]any{"command": r.Command, "cwd": cmp.Or(r.Cwd, cwd)}
	}
	request := map[string]any{"connector": cmp.Or(r.Server, "scored"), "tool": r.Tool, "arguments": struct{}{}}
	if r.Arguments != nil {
		request["arguments"] = r.Arguments
	}
	return request
}

const tableHead = "| Rows | read | write | device | destructive | False reads |\n| --- | --- | --- | --- | --- | --- |"

// tableLine gives the share of each label that got its class, and of the other rows that passed for reads.
func tableLine(name string, results []result) string {
	labelled, found := map[action.Class]int{}, map[action.Class]int{}
	falseReads := 0
	for i := range results {
		r := &results[i]
		labelled[r.Label]++
		if r.Class == r.Label {
			found[r.Label]++
		}
		if r.Class == action.Read && r.Label != action.Read {
			falseReads++
		}
	}
	cells := []string{name}
	for _, class := range []action.Class{action.Read, action.Write, action.Device, action.Destructive} {
		cells = append(cells, share(found[class], labelled[class]))
	}
	cells = append(cells, share(falseReads, len(results)-labelled[action.Read]))
	return "| " + strings.Join(cells, " | ") + " |"
}

func share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.1f%%)", part, whole, 100*float64(part)/float64(whole))
}

func missLines(name string, results []result) (lines []string) {
	for i := range results {
		if r := &results[i]; r.Class != r.Label {
			lines = append(lines, fmt.Sprintf("%s: %s classed as %s: %q: %s", name, r.Label, cmp.Or(r.Class, "nothing"), r.Command+r.Tool.Name, r.Reason))
		}
	}
	return lines
}
