package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"byleave/backend/agent"
	"byleave/backend/client"
	"byleave/backend/present"
	"byleave/backend/setup/document"
)

// Report is the state of the wiring. Its text is safe to show.
type Report struct {
	OK bool `json:"ok"`
	// Problems are those that belong to no one agent.
	Problems []Problem `json:"problems"`
	Agents   []Status  `json:"agents"`
	// Policy is set if the active organization's policy comes from elsewhere.
	Policy *client.PolicyStatus `json:"policy,omitempty"`
	// SandboxProblem is empty if a self-test has just shown that the sandbox holds. Only the mode Contained needs it.
	SandboxProblem string `json:"sandboxProblem"`
}

// Status is the state of one agent's wiring.
type Status struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Installed bool   `json:"installed"`
	Wired     bool   `json:"wired"`
	// Hooked is false for an agent of which the gate sees only the calls to its connectors.
	Hooked bool `json:"hooked"`
	// OwnServers counts its MCP servers that could be moved behind the gateway.
	OwnServers int `json:"ownServers"`
	// HeardAt is when it last asked, in Unix milliseconds, or 0.
	HeardAt  int64     `json:"heardAt"`
	Problems []Problem `json:"problems"`
	// Advice is about wiring that holds, but is out of date.
	Advice []Problem `json:"advice,omitempty"`
}

// Problem is something that keeps the gate from an agent's calls.
type Problem struct {
	Text string `json:"text"`
	Fix  string `json:"fix"`
	// Rewire is set if wiring the agent again is the fix.
	Rewire bool `json:"rewire"`
}

func problem(text, fix string) Problem {
	return Problem{Text: present.EscapeLine(text), Fix: present.EscapeLine(fix)}
}

// Doctor checks the gate and each agent. Projects are checked from a folder
// upwards, if it is not empty, and wherever the agents say that they have been used.
func (m *Installation) Doctor(folder string) Report {
	var report Report
	var status client.Status
	status, report.Problems = m.checkGate()
	report.Policy = status.Policy
	report.Problems = append(report.Problems, m.checkLogin()...)
	for _, t := range m.targets() {
		s := m.Check(t.id, folder)
		s.HeardAt = status.Heard[t.name]
		report.Agents = append(report.Agents, s)
	}
	some := func(holds func(Status) bool) bool { return slices.ContainsFunc(report.Agents, holds) }
	// An agent that is left unwired beside others is somebody's choice.
	if some(func(s Status) bool { return s.Installed }) && !some(func(s Status) bool { return s.Wired }) {
		report.Problems = append(report.Problems, Problem{"No agent is wired to the gate.", "Run `byleave setup`.", true})
	}
	report.OK = len(report.Problems) == 0 && !some(func(s Status) bool { return len(s.Problems) > 0 })
	return report
}

func (m *Installation) checkGate() (status client.Status, problems []Problem) {
	status, err := client.StatusOf(m.data)
	switch {
	case errors.Is(err, client.ErrNoGate):
		return status, []Problem{problem("The gate is not running, so wired agents are refused.", "To start it, "+client.HowToStart+".")}
	case err != nil:
		return status, []Problem{problem("The gate does not answer: "+err.Error()+".", "Quit Byleave and start it again.")}
	case status.User == "":
		return status, []Problem{problem("Nobody is signed in, so the gate refuses everything.", "Sign in, in Byleave's window or terminal.")}
	case status.Obstacle != "":
		return status, []Problem{problem("The gate refuses everything: "+status.Obstacle+".", "Sign in to that organization, or ask whoever manages this machine.")}
	case status.Policy != nil && status.Policy.Problem != "":
		return status, []Problem{problem(status.Policy.Problem, "If you are online, tell your organization's administrator.")}
	}
	return status, []Problem{}
}

// Check checks one of the agents that [Installation.Agents] returns. It does not need the gate.
func (m *Installation) Check(id, folder string) Status {
	t, err := m.target(id)
	if err != nil {
		return Status{ID: id, Problems: []Problem{problem(err.Error(), "")}}
	}
	s := Status{ID: t.id, Name: t.name, Installed: t.installed(), Hooked: t.hook != "", Problems: []Problem{}}
	if !s.Installed {
		return s
	}
	d := m.newDraft(t)
	programs := d.wiredPrograms()
	s.Wired = d.isWired(programs)
	d.wire()
	d.moveServers(nil)
	s.OwnServers = len(slices.DeleteFunc(d.servers, func(s Server) bool { return s.Obstacle != "" }))
	if err := d.failure(); err != nil {
		s.Problems = append(s.Problems, problem(err.Error()+".", "Correct the file. Until then Byleave leaves it alone."))
	} else if s.Wired {
		s.Problems = slices.Concat(s.Problems, d.checkWiring(programs), d.checkDialect(), d.checkSwitches(folder))
		if len(s.Problems) == 0 && t.hook == agent.Codex {
			s.Problems = d.checkWithCodex()
		}
		if len(s.Problems) == 0 {
			s.Advice = d.rewiring(d.advice)
		}
	}
	s.Problems = append([]Problem{}, s.Problems...)
	return s
}

// AllUnwired returns the installed agents, or none if any is wired.
func (m *Installation) AllUnwired() (agents []Agent, _ error) {
	for _, t := range m.targets() {
		if !t.installed() {
			continue
		}
		if d := m.newDraft(t); d.isWired(d.wiredPrograms()) {
			return nil, nil
		}
		agents = append(agents, Agent{t.id, t.name})
	}
	return agents, nil
}

func (d *draft) isWired(programs []string) bool {
	return d.record.Wired || len(programs) > 0 || isPlugin(d.pluginText())
}

func (d *draft) pluginText() string {
	if d.hook != agent.OpenCode {
		return ""
	}
	return d.file(d.hookFile).before
}

// wiredPrograms returns the programs that the agent's settings run as Byleave.
func (d *draft) wiredPrograms() (programs []string) {
	if settings, at := d.server(gatewayName); leadsToGateway(settings.Get(at)) {
		programs = append(programs, commandOf(settings.Get(at))[0])
	}
	if d.hook == "" || d.hook == agent.OpenCode {
		return programs
	}
	for _, p := range d.findHooks(d.hooks()[0].event) {
		if words, err := shell.Fields(p.program, os.Getenv); err == nil && len(words) > 0 {
			programs = append(programs, words[len(words)-1])
		}
	}
	return programs
}

func (d *draft) checkWiring(programs []string) []Problem {
	lacks := d.lacks
	for _, program := range programs {
		if found, err := exec.LookPath(program); err != nil {
			lacks = []string{fmt.Sprintf("It runs %s, which has been moved or removed.", d.short(program))}
		} else if !sameFile(found, d.program) {
			lacks = []string{fmt.Sprintf("It runs another copy of Byleave, %s.", d.short(program))}
		}
	}
	return d.rewiring(lacks)
}

func (d *draft) rewiring(lacks []string) (problems []Problem) {
	for _, lack := range lacks {
		problems = append(problems, Problem{lack, fmt.Sprintf("Run `byleave setup %s`.", d.id), true})
	}
	return problems
}

// checkDialect finds a hook file that Byleave can read and the agent cannot. Claude Code and Codex then run without it.
func (d *draft) checkDialect() []Problem {
	if d.hook != agent.Claude && d.hook != agent.Codex {
		return nil
	}
	text, marked := strings.CutPrefix(d.file(d.hookFile).before, "\ufeff")
	ignores := d.name + " ignores " + d.short(d.hookFile) + ", and with it the hook: "
	if marked && d.hook == agent.Codex {
		return []Problem{problem(ignores+"it starts with a byte order mark.", "Save it as UTF-8 without one.")}
	}
	if located := (*json.SyntaxError)(nil); strings.TrimSpace(text) != "" && errors.As(json.Unmarshal([]byte(text), new(any)), &located) {
		line := strings.Count(text[:located.Offset-1], "\n") + 1
		return []Problem{problem(fmt.Sprintf("%sline %d has a comment or follows a spare comma.", ignores, line), "Remove comments and spare commas from it.")}
	}
	return nil
}

// hookSwitch is a setting that switches hooks off when it has a value.
type hookSwitch struct {
	at  path
	off any
}

// checkSwitches finds the user's and the projects' settings that switch hooks off.
func (d *draft) checkSwitches(folder string) (problems []Problem) {
	var switches []hookSwitch
	own, inProject := d.serverFile, []string{}
	switch d.hook {
	case agent.Claude:
		own, inProject = d.hookFile, []string{".claude/settings.json", ".claude/settings.local.json"}
		switches = []hookSwitch{{path{"disableAllHooks"}, true}}
	case agent.Codex:
		inProject = []string{".codex/config.toml"}
		switches = []hookSwitch{{path{"features", "hooks"}, false}, {path{"features", "codex_hooks"}, false}}
	case agent.Gemini:
		inProject = []string{".gemini/settings.json"}
		switches = []hookSwitch{{path{"hooksConfig", "enabled"}, false}, {path{"hooksConfig", "disabled"}, gatewayName}}
	case agent.OpenCode:
		if pure := strings.ToLower(os.Getenv("OPENCODE_PURE")); pure == "1" || pure == "true" {
			return []Problem{problem("OPENCODE_PURE is set, so OpenCode loads no plugins.", "Unset it.")}
		}
	}
	files := map[string]bool{own: true}
	for _, project := range d.projects(folder) {
		for _, name := range inProject {
			files[filepath.Join(project, name)] = true
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		settings := readSettings(file)
		for _, s := range switches {
			if list, _ := settings.Get(s.at).([]any); settings.Get(s.at) == s.off || slices.Contains(list, s.off) {
				key := strings.Join(s.at, ".")
				problems = append(problems, problem(d.short(file)+" switches the hook off, so calls there run unchecked.", "Remove "+key+" from that file."))
			}
		}
	}
	return problems
}

// projects returns a folder with those above it in its repository, and the folders that the agent has been used in.
func (d *draft) projects(folder string) (folders []string) {
	for ; folder != "" && folder != d.home && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if folders = append(folders, folder); exists(filepath.Join(folder, ".git")) {
			break
		}
	}
	used, _ := d.settings(d.serverFile).Get(path{"projects"}).(object)
	if d.hook == agent.Gemini {
		used, _ = readSettings(filepath.Join(d.folder, "trustedFolders.json")).Get(nil).(object)
	}
	return slices.AppendSeq(folders, maps.Keys(used))
}

// readSettings reads a file that Byleave does not change. One that cannot be read is empty, as it is to the agent.
func readSettings(file string) *document.Document {
	var text []byte
	// A project could make it a link to a device that never ends.
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
		text, _ = os.ReadFile(file)
	}
	settings, err := document.Parse(file, string(text))
	if err != nil {
		settings, _ = document.Parse(file, "")
	}
	return settings
}
