package classify

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/tool"
)

func (j *job) toolCall(a *action.Action, from origin) {
	if a.Tool.Name == "" {
		j.fail(errors.New("the tool has no name"))
		return
	}
	if len(a.Arguments) > MaxArgumentsBytes {
		j.fail(fmt.Errorf("%w: its arguments are longer than %d bytes", ErrLimit, MaxArgumentsBytes))
		return
	}
	call, err := tool.Judge(a.Tool, a.Arguments)
	if err != nil {
		j.fail(err)
		return
	}
	part := action.Part{
		Kind: action.KindTool, Class: call.Class, Text: a.Tool.Name, Why: call.Why,
		Key: action.ToolKey(a.Connector, a.Tool.Name), Connector: a.Connector, Tool: a.Tool.Name, Hosts: call.Hosts,
	}
	if part.Operations = call.Operations; len(call.Operations) > 0 {
		part.Key += "\x00" + strings.Join(call.Operations, "\x00")
	}
	if call.Dir != "" {
		from = from.or(j.enter(from, call.Dir)) // the server may or may not start its paths there
	}
	j.situate(&part, from)
	for _, line := range call.Lines {
		j.commandText(line, "", from)
	}
	// The commands count towards the call itself. A device keeps its own part, for its own card.
	commands := j.parts
	j.parts = []action.Part{{}}
	for i := range commands {
		if commands[i].Class == action.Device {
			raise(&part, action.Write, commands[i].Why)
			j.parts = append(j.parts, commands[i])
		} else {
			absorb(&part, &commands[i])
		}
	}
	r := reach{job: j, part: &part, from: from}
	named := len(part.Paths)
	r.files(call.Files)
	j.judgeLoss(&part, part.Paths[named:], false)
	j.noteUnseen(&part)
	j.parts[0] = part
}

// absorb adds to part all that other does.
func absorb(part, other *action.Part) {
	raise(part, other.Class, other.Why)
	part.Guarded = cmp.Or(part.Guarded, other.Guarded)
	part.Cleanup = part.Cleanup || other.Cleanup
	part.Outward, part.OutwardWhy = part.Outward || other.Outward, cmp.Or(part.OutwardWhy, other.OutwardWhy)
	part.Unseen = cmp.Or(part.Unseen, other.Unseen)
	part.Folders, part.Lost = with(part.Folders, other.Folders...), part.Lost || other.Lost
	part.Flash = cmp.Or(part.Flash, other.Flash)
	part.Paths = append(part.Paths, other.Paths...)
	part.Replaced = append(part.Replaced, other.Replaced...)
	part.Hosts = append(part.Hosts, other.Hosts...)
	part.Scripts = append(part.Scripts, other.Scripts...)
	part.Spellings = append(part.Spellings, other.Spellings...)
}
