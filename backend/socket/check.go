package socket

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	jsonv2 "encoding/json/v2"

	"byleave/backend/action"
	"byleave/backend/client"
	"byleave/backend/gate"
	"byleave/backend/present"
	"byleave/backend/rpc"
)

func (x *exchange) check(ctx context.Context, r *client.Request) (_ *client.Reply, err error) {
	mode := r.Mode
	if mode != "" {
		if mode, err = action.ParseMode(string(mode)); err != nil {
			return nil, err
		}
	}
	request := &gate.Request{Caller: r.Caller, Action: r.Action}
	if r.Line != "" {
		request.Action, request.Fault = readAction([]byte(r.Line), r.Caller.Folder)
		if request.Action.Cwd != r.Caller.Folder {
			// The calling shell's session belongs to another project.
			request.Caller = action.Caller{Folder: request.Action.Cwd}
		}
	}
	x.Connectors.AddToolFacts(request)
	check := x.Gate.Check(ctx, request, mode)
	return report(check, describe(&check)), nil
}

// readAction reads a line of `byleave check --json`, whose kind follows from the keys that it has.
func readAction(line []byte, folder string) (a action.Action, err error) {
	if err := rpc.Strict(line); err != nil {
		return a, err
	}
	if err := jsonv2.Unmarshal(line, &a, jsonv2.MatchCaseInsensitiveNames(true)); err != nil {
		return a, fmt.Errorf("the line is not an action: %w", err)
	}
	if !filepath.IsAbs(a.Cwd) {
		a.Cwd = filepath.Join(folder, a.Cwd)
	}
	edits := slices.ContainsFunc(a.Files, func(f action.File) bool { return f.Op.Changes() })
	var kinds []action.Kind
	for kind, given := range map[action.Kind]bool{
		action.KindCommand: a.Command != "", action.KindTool: a.Tool.Name != "", action.KindFetch: a.URL != "",
		action.KindEdit: edits, action.KindRead: len(a.Files) > 0 && !edits,
	} {
		if given {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) != 1 {
		return a, errors.New(`the line needs exactly one of "command", "tool" (with its "name"), "files" and "url"`)
	}
	a.Kind = kinds[0]
	return a, nil
}

func describe(check *client.Check) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s): %s", check.Verdict, check.Class, check.Reason)
	if check.Title != "" {
		fmt.Fprintf(&text, "\ncard: %s", check.Title)
	}
	if check.Contained {
		text.WriteString("\nIt would run inside the sandbox.")
	}
	if len(check.Answers) > 0 {
		fmt.Fprintf(&text, "\nanswers: %s", strings.Trim(fmt.Sprint(check.Answers), "[]"))
	}
	for _, part := range check.Parts {
		if len(check.Parts) > 1 {
			fmt.Fprintf(&text, "\n  %-6s  %-11s  %s", part.Verdict, part.Class, part.Text)
		}
	}
	if check.Evidence != nil {
		text.WriteString("\n\n" + strings.Join(present.EvidenceLines(check.Evidence, func(line ...string) string { return line[0] }), "\n"))
	}
	return text.String()
}
