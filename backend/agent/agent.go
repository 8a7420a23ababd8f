// Package agent knows each agent's hook: how to read what it sends ([Agent.Read])
// and how to answer so that it listens ([Call.Allow], [Agent.Refuse]).
//
// It is linked into the program that starts for every tool call, so its tables
// are switches and constants, which cost nothing at start-up.
package agent

import (
	"encoding/json"
	"fmt"
	"time"

	"byleave/backend/action"
)

// Agent is an agent that has a pre-tool hook, by its name on the command line.
type Agent string

// The agents.
const (
	Claude   Agent = "claude"
	Codex    Agent = "codex"
	Gemini   Agent = "gemini"
	OpenCode Agent = "opencode"
)

// The agents that have no hook of their own, but run Claude Code's.
const (
	cursor   Agent = "cursor"
	copilot  Agent = "copilot"
	stranger Agent = "other"
)

// Name returns the name that cards show, or "" if no such agent has a hook.
func (a Agent) Name() string {
	switch a {
	case Claude:
		return "Claude Code"
	case Codex:
		return "Codex"
	case Gemini:
		return "Gemini CLI"
	case OpenCode:
		return "OpenCode"
	default:
		return ""
	}
}

// LongTimeout is how long set-up tells agents to wait for a hook or a gateway call.
const LongTimeout = 24 * time.Hour

// DefaultTimeout is how long the agent waits for a hook whose entry names no timeout.
func (a Agent) DefaultTimeout() time.Duration {
	switch a {
	case Gemini:
		return time.Minute
	case OpenCode:
		return LongTimeout // it would wait for ever
	default:
		return 10 * time.Minute
	}
}

// Event is why a hook was called.
type Event uint8

// The events.
const (
	// Asks is a tool call that needs the gate's yes.
	Asks Event = iota
	// Passes is no action: the agent's bookkeeping, or news.
	Passes
	// Prompts says that the agent is about to show its own prompt for a call.
	Prompts
	// Rests is the end of a turn: the agent waits for the person.
	Rests
	// Ends is the end of the session.
	Ends
)

// Call is what a hook was told.
type Call struct {
	Event  Event
	Caller action.Caller
	// Actions must all be allowed. Only a fetch from several addresses has more than one.
	Actions []action.Action
	// Carried are the commands and file changes in the arguments of a tool that is not known.
	// They must be allowed too, so that no choice about the tool covers them all.
	Carried []action.Action
	// ServerAndTool is set for an MCP tool: the two names, joined by "_".
	ServerAndTool string
	// Receipt, if set, names a call that may come back as Prompts, and whose prompt may then be skipped.
	Receipt string
	// TerminalFolder, if set, is where the agent's terminal works, which need not be among the hook's ancestors.
	TerminalFolder string

	// agent is the one that sent the call, whichever agent's hook it ran.
	agent Agent
	// keepsPrompt is set where a yes would lift the agent's own sandbox or folder limits.
	keepsPrompt bool
	// checksItself is set where the agent may have an automatic safety check, which a yes would skip.
	checksItself bool

	// shellInput is the input of a tool that runs its "command", if a hook can replace that.
	shellInput object
	// transcript is Claude Code's, and codexSandbox the kind that Codex's turn uses.
	transcript, codexSandbox string
	// plans is set in Claude Code's plan mode. commandReceipt is the Receipt of a command that may leave Codex's sandbox.
	plans          bool
	commandReceipt string
}

// ProjectVariable is where Claude Code names its project for a hook.
const ProjectVariable = "CLAUDE_PROJECT_DIR"

// Read reads a hook's input. The call's folder is workingFolder unless the input names one. project is the hook's ProjectVariable.
func (a Agent) Read(input []byte, workingFolder, project string) (_ *Call, err error) {
	// Agents choose the input, so a fault here must refuse one call, not end the gate.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("reading what %s sent failed: %v", a.Name(), fault)
		}
	}()
	t := &toolCall{project: project, agent: a, Caller: action.Caller{Agent: a.Name(), Folder: workingFolder}}
	if payload := t.object("the input", input); a == OpenCode {
		t.readOpenCode(payload)
	} else {
		t.readCommandHook(payload)
	}
	if t.err != nil {
		return nil, fmt.Errorf("it could not read what %s sent: %w", t.Caller.Agent, t.err)
	}
	return &t.Call, nil
}

// SkipsOwnCheck reports whether the gate's yes may take the place of the agent's own check.
// A mode alone stands in neither for an automatic safety check nor for the prompt before a read outside the project.
func (c *Call) SkipsOwnCheck(u action.Unvouched) bool {
	return !c.keepsPrompt && !u.OutsideRead && (!u.Change || !c.checksItself)
}

// Allow returns what to print once the gate has allowed the call. Where it is
// empty, the agent goes on to its own permission check.
func (c *Call) Allow(u action.Unvouched) string {
	switch {
	case c.Event == Prompts:
		return `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`
	case !c.SkipsOwnCheck(u), c.agent == Codex: // Codex takes an allow here for a failure
		return ""
	case c.agent == Gemini, c.agent == OpenCode:
		return `{"decision":"allow"}`
	}
	return permissionDecision("allow", `"Allowed by Byleave"`)
}

// RefusalStatus is the exit status that every agent takes for a refusal, given a reason on standard error.
const RefusalStatus = 2

// Refuse returns what to print to stop a call.
func (a Agent) Refuse(reason string) string {
	quoted, _ := json.Marshal(reason) // any string can be encoded
	if a == Claude || a == Codex {
		return permissionDecision("deny", string(quoted))
	}
	return `{"decision":"deny","reason":` + string(quoted) + `}`
}

// permissionDecision has no field to spare: Codex ignores a refusal that has one it does not know.
func permissionDecision(decision, quotedReason string) string {
	return `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + decision + `","permissionDecisionReason":` + quotedReason + `}}`
}
