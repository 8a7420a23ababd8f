package setup

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"byleave/backend/action"
	"byleave/backend/agent"
	"byleave/backend/setup/document"
)

const (
	// gatewayName names the entry that reaches all connectors. The gateway expects it.
	gatewayName  = "byleave"
	homeVariable = "BYLEAVE_HOME"
)

// wire makes the settings those of a wired agent. What is already so stays untouched.
func (d *draft) wire() {
	d.keepSpelling()
	switch d.hook {
	case "":
	case agent.OpenCode:
		d.wirePlugin()
	default:
		d.wireHooks()
	}
	d.wireGateway()
}

func (d *draft) unwire() {
	switch d.hook {
	case "":
	case agent.OpenCode:
		if f := d.file(d.hookFile); isPlugin(f.text) {
			f.remove()
		}
	default:
		for _, h := range d.hooks() {
			d.removeHooks(h.event, nil)
		}
	}
	if settings, at := d.server(gatewayName); leadsToGateway(settings.Get(at)) {
		settings.Delete(at)
	}
}

// set changes a setting. If that was needed, the agent lacked something.
func (d *draft) set(settings *document.Document, at path, value any, lack string) {
	if !document.Same(settings.Get(at), value) {
		settings.Set(at, value)
		d.lack(lack)
	}
}

func (d *draft) lack(what string) {
	if !slices.Contains(d.lacks, what) {
		d.lacks = append(d.lacks, what)
	}
}

// hookEntry is the handler that Byleave wants for one of an agent's events.
type hookEntry struct {
	event, matcher string
	handler        object
	// optional is set if the gate holds without it. advice, if any, says what is lost then.
	optional bool
	advice   string
}

func (h hookEntry) group() object {
	group := object{"hooks": []any{h.handler}}
	if h.matcher != "" {
		group["matcher"] = h.matcher
	}
	return group
}

func (d *draft) hooks() []hookEntry {
	handler := func(command string, fields object) object {
		fields["type"], fields["command"] = "command", command
		return fields
	}
	seconds := int64(agent.LongTimeout.Seconds())
	asks := d.commandLine("--timeout", strconv.FormatInt(seconds, 10))
	ends := hookEntry{event: "SessionEnd", handler: handler(d.commandLine(), object{})}
	prompts := func(matcher string) hookEntry {
		return hookEntry{
			event: "PermissionRequest", matcher: matcher, handler: handler(d.commandLine(), object{"timeout": 30}), optional: true,
			advice: "It lacks a hook that Contained needs, so leaving its own sandbox takes its prompt as well as a card.",
		}
	}
	rests := func(event string, timeout int) hookEntry {
		// Even a missing program must not fail here, or the agent would be sent back to work.
		return hookEntry{
			event: event, handler: handler(d.commandLine("--turn-end")+" ; exit 0", object{"timeout": timeout}), optional: true,
			advice: "It does not report the end of a turn, so Undo may take your later edits for its own.",
		}
	}
	switch d.hook {
	case agent.Claude:
		return []hookEntry{
			{event: "PreToolUse", handler: handler(d.failingClosed(asks), object{"timeout": seconds, "onFailure": "block"})},
			prompts("Bash"), rests("Stop", 10), ends,
		}
	case agent.Codex:
		// Codex runs hooks in the person's own shell, which may not read what failingClosed writes.
		ends.handler["timeout"] = 3
		return []hookEntry{
			{event: "PreToolUse", handler: handler(asks, object{"timeout": seconds, "onFailure": "block"})},
			prompts("^(mcp__.*|Bash)$"), rests("Stop", 10), ends,
		}
	default:
		return []hookEntry{
			{event: "BeforeTool", handler: handler(d.failingClosed(asks), object{"name": gatewayName, "timeout": seconds * 1000})},
			rests("AfterAgent", 10_000), ends,
		}
	}
}

func (d *draft) hookArguments(options ...string) []string {
	argv := append([]string{d.program, "hook", d.id}, options...)
	if data := d.movedData(); data != "" {
		argv = append(argv, "--home", data)
	}
	return argv
}

// commandLine writes the hook's command for the shell that the agent runs it in.
func (d *draft) commandLine(options ...string) string {
	words := d.hookArguments(options...)
	for i, word := range words {
		word = filepath.ToSlash(word)
		switch quoted := action.CommandLine([]string{word}); {
		case quoted == word:
			words[i] = word
		case d.usesPowerShell():
			words[i] = "'" + strings.ReplaceAll(word, "'", "''") + "'"
		default:
			// Agents put variables into the text before the shell sees its quotes.
			words[i] = strings.ReplaceAll(quoted, "$", "$''")
		}
	}
	if d.usesPowerShell() && strings.HasPrefix(words[0], "'") {
		words[0] = "& " + words[0]
	}
	return strings.Join(words, " ")
}

func (d *draft) usesPowerShell() bool { return runtime.GOOS == "windows" && d.hook != agent.Claude }

// failingClosed turns a hook that is missing, killed or crashes into a refusal.
func (d *draft) failingClosed(command string) string {
	const reason = "Byleave could not check this, so it did not run. Ask the user to run: byleave doctor"
	if d.usesPowerShell() {
		return fmt.Sprintf("%s; if (-not $?) { if ($LASTEXITCODE -ne 2) { [Console]::Error.WriteLine('%s') }; exit 2 }", command, reason)
	}
	return fmt.Sprintf("%s || { [ $? = 2 ] || echo '%s' >&2; exit 2; }", command, reason)
}

// ourHook matches a command that runs Byleave's hook from anywhere. Its group is the program, as the shell is given it.
var ourHook = regexp.MustCompile(`^(?:& )?(.*\bbyleave(?:\.exe)?['"]?) hook (?:claude|codex|gemini)\b`)

// hookPlace is where a handler stands among an event's hooks.
type hookPlace struct {
	group, index int
	// alone is set if it has its group to itself.
	alone   bool
	program string
}

func (d *draft) findHooks(event string) (places []hookPlace) {
	groups, _ := d.settings(d.hookFile).Get(path{"hooks", event}).([]any)
	for g, group := range groups {
		fields, _ := group.(object)
		handlers, _ := fields["hooks"].([]any)
		for i, handler := range handlers {
			fields, _ := handler.(object)
			if match := ourHook.FindStringSubmatch(textOf(fields, "command")); match != nil {
				places = append(places, hookPlace{g, i, len(handlers) == 1, match[1]})
			}
		}
	}
	return places
}

func (d *draft) wireHooks() {
	settings := d.settings(d.hookFile)
	for _, h := range d.hooks() {
		at, lack := path{"hooks", h.event}, fmt.Sprintf("Its %s hook is missing or was changed.", h.event)
		places, lacked := d.findHooks(h.event), d.lacks
		var keep *hookPlace
		if i := slices.IndexFunc(places, func(p hookPlace) bool { return p.alone }); i >= 0 {
			keep = &places[i]
			d.set(settings, at.To(strconv.Itoa(keep.group)), h.group(), lack)
		}
		if keep == nil || len(places) > 1 {
			d.removeHooks(h.event, keep)
			d.lack(lack)
		}
		if keep == nil {
			settings.Append(at, h.group())
		}
		if places := d.findHooks(h.event); d.hook == agent.Codex && places != nil {
			d.trustInCodex(h, places[0])
		}
		if h.advice != "" && len(d.lacks) > len(lacked) {
			d.advice = append(d.advice, h.advice)
		}
		if h.optional {
			d.lacks = lacked
		}
	}
}

// removeHooks removes Byleave's handlers of an event, except the one to keep.
func (d *draft) removeHooks(event string, keep *hookPlace) {
	for _, p := range slices.Backward(d.findHooks(event)) {
		if keep != nil && p == *keep {
			continue
		}
		if d.hook == agent.Codex {
			d.closeGapInCodex(event, p)
		}
		at := path{"hooks", event, strconv.Itoa(p.group)}
		if !p.alone {
			at = at.To("hooks", strconv.Itoa(p.index))
		}
		d.settings(d.hookFile).Delete(at)
	}
}

//go:embed opencode-plugin.js
var plugin string

func isPlugin(text string) bool { return strings.Contains(text, "export const Byleave") }

func (d *draft) wirePlugin() {
	f := d.file(d.hookFile)
	if f.text != "" && !isPlugin(f.text) {
		d.fail(fmt.Errorf("%s is not Byleave's plugin; give it another name", f.path))
	}
	argv, _ := json.Marshal(d.hookArguments()) // any strings can be encoded
	if f.replace(strings.Replace(plugin, `["byleave", "hook", "opencode"]`, string(argv), 1)); f.changed() {
		d.lack("Its plugin is missing or was changed.")
	}
}

// server returns the settings that hold the agent's MCP servers, and the place of one.
func (d *draft) server(name ...string) (*document.Document, path) {
	return d.settings(d.serverFile), path{d.serverKey}.To(name...)
}

func leadsToGateway(entry any) bool {
	argv := commandOf(entry)
	return len(argv) >= 2 && strings.TrimSuffix(filepath.Base(argv[0]), ".exe") == "byleave" && argv[1] == "mcp"
}

// gatewayEntry returns an entry that runs `byleave mcp` for one connector or all, and keeps what else an old one says.
func (d *draft) gatewayEntry(old any, connector ...string) object {
	fields, _ := old.(object)
	entry := made(maps.Clone(fields))
	maps.Copy(entry, d.serverOptions)
	args := append([]string{"mcp"}, connector...)
	if d.hook == agent.OpenCode {
		entry["command"] = append([]string{d.program}, args...)
	} else {
		entry["command"], entry["args"] = d.program, args
	}
	env, _ := entry[d.envKey()].(object)
	env = made(maps.Clone(env))
	if env[homeVariable] = d.movedData(); d.movedData() == "" {
		delete(env, homeVariable)
	}
	if entry[d.envKey()] = env; len(env) == 0 {
		delete(entry, d.envKey())
	}
	return entry
}

func (d *draft) wireGateway() {
	const lack = "Its entry for Byleave's gateway is missing or was changed."
	settings, at := d.server(gatewayName)
	if old := settings.Get(at); old != nil && !leadsToGateway(old) {
		d.fail(fmt.Errorf("%s has an MCP server named %s that is not Byleave; give it another name", d.serverFile, gatewayName))
	}
	// A moved server keeps its own entry, and would otherwise be offered twice.
	var except []string
	for _, name := range slices.Sorted(maps.Keys(d.record.Moved)) {
		if _, at := d.server(name); leadsToGateway(settings.Get(at)) {
			d.set(settings, at, d.gatewayEntry(settings.Get(at), d.record.Moved[name]), lack)
			except = append(except, "--except="+d.record.Moved[name])
		}
	}
	d.set(settings, at, d.gatewayEntry(settings.Get(at), except...), lack)
}

// keepSpelling goes on using the path by which the agent reaches this same
// program, as the window and a terminal may each find it by another.
func (d *draft) keepSpelling() {
	settings, at := d.server(gatewayName)
	if argv := commandOf(settings.Get(at)); leadsToGateway(settings.Get(at)) && filepath.IsAbs(argv[0]) && sameFile(argv[0], d.program) {
		respelled := *d.Installation
		respelled.program, d.Installation = argv[0], &respelled
	}
}
