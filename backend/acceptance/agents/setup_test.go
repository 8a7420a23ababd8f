//go:build linux

package agents

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"byleave/backend/acceptance/rig"
)

// ownSettings are agents' files as their users wrote them.
var ownSettings = map[string]string{
	".claude/settings.json": `{
    "model": "opus",
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "my-check"}]}
        ],
        "SessionEnd": []
    }
}
`,
	".claude.json":                              "{\n  \"numStartups\": 12345678901234567890,\n  \"mcpServers\": {}\n}",
	".codex/config.toml":                        "# Mine\nmodel = \"o9\" # for now\n\n[features]\nsearch = true\n",
	".gemini/settings.json":                     "{\n  // Mine\n  \"ui\": { \"theme\": \"Dracula\" } // for now\n}\n",
	".config/opencode/opencode.jsonc":           "/* Mine */\n{\n\t\"theme\": \"system\",\n}\n",
	".config/Claude/claude_desktop_config.json": "{\n}\n",
	".cursor/mcp.json":                          `{"mcpServers":{}}`,
	".config/Code/User/settings.json":           "{}",
}

func (m machine) writeSettings(respell func(string) string) {
	for name, text := range ownSettings {
		m.Write(m.inHome(name), respell(text))
	}
}

func asWritten(text string) string { return text }

func TestUndoRestoresEveryByte(t *testing.T) {
	for name, respell := range map[string]func(string) string{
		"as written": asWritten,
		"CRLF":       func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":        func(text string) string { return "\ufeff" + text },
		"empty":      func(string) string { return "" },
		"blank":      func(string) string { return " \n\n" },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.writeSettings(respell)
			rig.Must(t, os.Chmod(m.inHome(".codex/config.toml"), 0o640))
			before := m.snapshot()
			if wired := strings.Count(m.setUp(), " is wired."); wired != 7 {
				t.Errorf("%d agents were wired", wired)
			}
			wired := m.snapshot()
			m.setUp()
			m.unchangedSince(wired)
			m.setUp("--undo")
			m.unchangedSince(before)
			m.setUp("--undo")
			m.unchangedSince(before)
		})
	}
}

func TestUndoKeepsLaterChanges(t *testing.T) {
	m := newMachine(t)
	m.writeSettings(asWritten)
	m.setUp()
	gemini, hooks, config := m.inHome(".gemini/settings.json"), m.inHome(".codex/hooks.json"), m.inHome(".codex/config.toml")
	rig.Contains(t, m.read(m.inHome(".claude/settings.json")), `{"matcher": "Bash", "hooks": [{"type": "command", "command": "my-check"}]},`)
	m.Write(gemini, strings.Replace(m.read(gemini), "Dracula", "Ayu", 1))
	const theirs = `{"hooks":[{"command":"theirs"}]}`
	m.Write(hooks, strings.Replace(m.read(hooks), "}\n    ],", "},"+theirs+"\n    ],", 1))
	m.Write(config, m.read(config)+"[hooks.state.'"+hooks+":pre_tool_use:1:0']\ntrusted_hash = 'theirs'\n")

	m.setUp("--undo")
	if want := strings.Replace(ownSettings[".gemini/settings.json"], "Dracula", "Ayu", 1); m.read(gemini) != want {
		t.Errorf("Gemini CLI has %q", m.read(gemini))
	}
	if got := gjson.Get(m.read(hooks), "@ugly").Raw; got != `{"hooks":{"PreToolUse":[`+theirs+`]}}` {
		t.Errorf("Codex has %s", got)
	}
	if want := ownSettings[".codex/config.toml"] + "\n[hooks.state.'" + hooks + ":pre_tool_use:0:0']\ntrusted_hash = 'theirs'\n"; m.read(config) != want {
		t.Errorf("the other hook's trust did not follow it:\n%s", m.read(config))
	}
}

func TestNothingChangesWithoutAYes(t *testing.T) {
	m := newMachine(t)
	m.writeSettings(asWritten)
	before := m.snapshot()
	rig.Contains(t, m.feed("n\n", "setup", "claude").Exits(1).Stdout(), "~/.claude/settings.json", `+                        "onFailure": "block"`)
	m.feed("", "setup").Exits(1)
	m.setUp("--dry-run", "--login")
	m.unchangedSince(before)
	rig.Contains(t, m.feed("y\n", "setup", "claude").Exits(0).Stdout(), "Claude Code is wired", "Backed up ~/.claude/settings.json")
	m.setUp("claude", "--restore")
	m.unchangedSince(before)
}

func TestAFileThatCannotBeChangedLeavesItsAgentAlone(t *testing.T) {
	m := newMachine(t)
	m.Write(m.inHome(".claude.json"), "{\n  \"a\": 1\n  \"b\": 2\n}")
	m.Write(m.inHome(".codex/config.toml"), "a = 1\nb = yes\n")
	m.Write(m.inHome(".gemini/settings.json"), "{}")
	rig.Must(t, os.Chmod(m.inHome(".gemini/settings.json"), 0o400))
	m.Write(m.inHome(".config/opencode/opencode.json"), `{"mcp": {"byleave": {"command": ["other"]}}}`)
	m.Write(m.inHome(".cursor/mcp.json"), "{\n\"mcpServers\": []}")
	before := m.snapshot()
	rig.Contains(t, m.Byleave("setup", "--yes").Exits(1).Stderr(),
		".claude.json, line 3: this is not valid JSON", "config.toml, line 2: this is not valid TOML", "settings.json is read-only",
		"named byleave that is not Byleave", "mcp.json, line 2: mcpServers should be an object")
	m.unchangedSince(before)
}

func TestSettingsAreFoundThroughLinksAndVariables(t *testing.T) {
	m := newMachine(t)
	m.Write(m.inHome("dotfiles/claude.json"), "{}\n")
	rig.Must(t, os.Mkdir(m.inHome("claude"), 0o700))
	rig.Must(t, os.Symlink("../dotfiles/claude.json", m.inHome("claude/settings.json")))
	for variable, folder := range map[string]string{"CLAUDE_CONFIG_DIR": "claude", "CODEX_HOME": "codex", "GEMINI_CLI_HOME": "gemini", "XDG_CONFIG_HOME": "xdg"} {
		t.Setenv(variable, m.inHome(folder))
	}
	before := m.snapshot()
	for _, agent := range hooked {
		m.setUp(agent)
	}
	for _, name := range []string{"dotfiles/claude.json", "claude/.claude.json", "codex/hooks.json", "gemini/.gemini/settings.json", "xdg/opencode/plugins/byleave.js"} {
		rig.Contains(t, m.read(m.inHome(name)), m.Bin)
	}
	m.setUp("--undo")
	m.unchangedSince(before)
}

func TestTheDoctorNamesEachProblemAndItsFix(t *testing.T) {
	m := newMachine(t)
	m.installAt("old")
	m.writeSettings(asWritten)
	finds := func(parts ...string) {
		t.Helper()
		rig.Contains(t, m.Byleave("doctor").Exits(1).Stdout(), parts...)
	}
	finds("The gate is not running", "byleave serve", "No agent is wired")
	m.Start()
	m.setUp()
	m.feed(m.shellCall("codex", "ls"), "hook", "codex").Exits(0)
	report := gjson.Parse(m.Byleave("doctor", "--json").Exits(0).Stdout())
	if got := report.Get(`[ok,agents.#(heardAt>0)#.id,agents.#(wired==true)#|#]`).Raw; got != `[true,["codex"],7]` {
		t.Errorf("the report has %s:\n%s", got, report)
	}

	rig.Must(t, os.Rename(m.Bin, m.inHome("new")))
	m.Bin = m.inHome("new")
	finds("It runs ~/old/byleave, which has been moved or removed", "byleave setup opencode", "byleave setup vscode")
	m.setUp()
	m.Byleave("doctor").Exits(0)

	for _, c := range [][4]string{
		{".codex/config.toml", "sha256:", "sha256:0", "Codex does not trust"},
		{".codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash", "Codex does not trust"},
		{".codex/hooks.json", "{", "\ufeff{", "Codex ignores ~/.codex/hooks.json"},
		{".claude/settings.json", `"opus",`, `"opus", // best`, "line 2 has a comment"},
		{".claude/settings.json", `"timeout": 86400`, `"timeout": 5`, "Its PreToolUse hook is missing or was changed"},
		{".gemini/settings.json", `"ui"`, `"hooksConfig": {"disabled": ["byleave"]}, "ui"`, "Remove hooksConfig.disabled"},
		{".config/opencode/plugins/byleave.js", "spawn(", "spawn (", "Its plugin is missing or was changed"},
	} {
		file := m.inHome(c[0])
		good := m.read(file)
		m.Write(file, strings.Replace(good, c[1], c[2], 1))
		finds(c[3])
		m.Write(file, good)
	}

	for id, file := range map[string]string{"claude": m.inHome(".claude/settings.json"), "codex": m.inHome(".codex/hooks.json")} {
		good := m.read(file)
		m.Write(file, strings.Replace(good, "PermissionRequest", "Notification", 1))
		rig.Contains(t, m.Byleave("doctor").Exits(0).Stdout(), "Advice: It lacks a hook that Contained needs", "byleave setup "+id)
		m.Write(file, good)
	}
	if said := m.Byleave("doctor").Exits(0).Stdout(); strings.Contains(said, "Advice:") {
		t.Errorf("whole wiring is reported:\n%s", said)
	}

	m.Write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	m.Write(".codex/config.toml", "[features]\nhooks = false\n")
	m.Write(".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`)
	m.Project = m.Path(".codex")
	finds("~/app/.claude/settings.local.json switches the hook off", "Remove features.hooks", "Remove hooksConfig.enabled")
}

func TestTheLoginEntryStartsTheAppWithItsDataFolder(t *testing.T) {
	m := newMachine(t)
	m.installAt(`it's "my" $bin \ 100%`)
	t.Setenv("BYLEAVE_HOME", m.inHome("my `data`"))
	m.Write(m.Bin+"/byleave-app", "#!/bin/sh\nprintf '%s|' \"$BYLEAVE_HOME\" \"$@\" > ~/part && mv ~/part ~/started\n")
	rig.Must(t, os.Chmod(m.Bin+"/byleave-app", 0o700))
	m.setUp("--login")
	entry := m.inHome(".config/autostart/byleave.desktop")
	m.Output("env", "-u", "BYLEAVE_HOME", "gio", "launch", entry)
	rig.Eventually(t, "the app", func() bool {
		_, err := os.Stat(m.inHome("started"))
		return err == nil
	})
	rig.Contains(t, m.read(m.inHome("started")), m.inHome("my `data`")+"|--background|")
	m.setUp("--undo")
	m.Exists("../.config/autostart/byleave.desktop", false)
}
