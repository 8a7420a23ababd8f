package routine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/assistant"
	"byleave/backend/present"
	"byleave/backend/store"
)

var proposeTool = action.Tool{
	Name: "propose_writes", Description: "Propose the changes that the task needs leave for.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{
		"tools":{"type":"array","items":{"type":"string"},"description":"Names from the list, exactly as given."},
		"commands":{"type":"array","items":{"type":"string"},"description":"Simple shell commands that change something. A final * stands for any arguments."},
		"projectEdits":{"type":"boolean","description":"Whether it must edit files in the project folder."}}}`),
}

// Propose asks a routine's model which writes its prompt needs. Nothing runs, and nothing is saved.
func (rs *Routines) Propose(ctx context.Context, r store.Routine) (writes store.Writes, _ error) {
	if strings.TrimSpace(r.Prompt) == "" {
		return writes, errors.New("write the prompt first")
	}
	var names []string
	var system strings.Builder
	system.WriteString("Do not do the user's task. Call propose_writes once, with the least that it needs. Reading needs no leave. These tools change things:\n")
	denied := rs.Runner.Gate.Denied(action.Caller{Folder: r.Folder, Workspace: r.Workspace})
	for _, c := range rs.Runner.Connectors.All() {
		tools, _ := c.Permissions()
		for _, tool := range tools {
			if tool.Class != action.Read && tool.Accepted && !denied(c.Name(), tool.Name) {
				names = append(names, c.Name()+"/"+tool.Name)
				fmt.Fprintf(&system, "%s: %s\n", names[len(names)-1], present.Brief(tool.Description, 200))
			}
		}
	}
	reply, err := rs.Runner.Models.Ask(ctx, r.ModelID, &assistant.Request{
		System: system.String(), Turns: []assistant.Turn{{FromUser: true, Text: r.Prompt}}, Tools: []action.Tool{proposeTool},
	})
	if err != nil {
		return writes, err
	}
	if len(reply.Calls) == 0 || reply.Calls[0].Tool != proposeTool.Name || json.Unmarshal([]byte(reply.Calls[0].Arguments), &writes) != nil {
		return store.Writes{}, errors.New("the model proposed no list; tick the writes yourself")
	}
	writes.Tools = slices.DeleteFunc(tidy(writes.Tools), func(name string) bool { return !slices.Contains(names, name) })
	writes.Commands = slices.DeleteFunc(tidy(writes.Commands), func(command string) bool {
		_, err := listOf(store.Writes{Commands: []string{command}})
		// The person must be able to read what they confirm.
		return err != nil || r.Folder == "" || present.EscapeLine(command) != command
	})
	writes.ProjectEdits = writes.ProjectEdits && r.Folder != ""
	return writes, nil
}
