package place

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

// The reasons for guarding a path. Each completes "It …".
const (
	ChangesByleave = "changes Byleave's own data or settings"
	changesAgent   = "changes an agent's hook or MCP settings"
	changesShell   = "changes a shell start-up file"
	changesGit     = "changes git's settings or hooks"
)

// guardedPlaces are guarded in any folder, with everything below them.
var guardedPlaces = newPatterns(map[string]string{
	ChangesByleave: `byleave.toml, .byleave, etc/byleave, bin/byleave, bin/byleave-app, bin/byleave-serve, byleave.exe,
		autostart/byleave.desktop`,
	changesAgent: `.claude/settings.json, .claude/settings.local.json, .claude/hooks, .claude/plugins, .claude.json, .mcp.json,
		managed-settings.json, managed-mcp.json, etc/claude-code, claude_desktop_config.json,
		.codex/config.toml, .codex/hooks.json, .codex/hooks, .codex/rules, etc/codex,
		.gemini/settings.json, .gemini/policies, .gemini/hooks, .gemini/extensions, .gemini/trustedfolders.json, etc/gemini-cli,
		.config/opencode, .opencode/plugin, .opencode/plugins, .opencode/tool, .opencode/tools, opencode.json, opencode.jsonc,
		.cursor/hooks.json, .cursor/hooks, .cursor/mcp.json, .vscode/mcp.json, code/user/mcp.json, .github/hooks, .copilot/hooks, .copilot/mcp-config.json,
		.roo/mcp.json, .kiro/settings, .kiro/hooks, .amazonq/mcp.json, .windsurf/hooks.json, mcp_config.json, cline_mcp_settings.json`,
	changesShell: `.bashrc, .bashrc.d, .bash_profile, .bash_login, .bash_logout, .bash_aliases, .profile,
		.zshrc, .zshenv, .zprofile, .zlogin, .zlogout, .kshrc, .cshrc, .tcshrc, .mkshrc, .login, .xprofile, .pam_environment,
		.oh-my-zsh/custom, .config/fish, .config/nushell, .config/environment.d,
		etc/profile, etc/profile.d, etc/bash.bashrc, etc/bashrc, etc/zshrc, etc/zshenv, etc/zprofile, etc/zsh, etc/environment,
		microsoft.powershell_profile.ps1, profile.ps1`,
	changesGit: `.git/config, .git/config.worktree, .git/commondir, .git/hooks, .husky, .git/worktrees, .git/modules, .gitconfig, .config/git/config, etc/gitconfig`,
})

// linkedFromHome are the guarded files that people commonly keep elsewhere, behind a link.
var linkedFromHome = []string{
	".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".gitconfig",
	".claude/settings.json", ".codex/config.toml", ".gemini/settings.json",
}

// movedSettings are the guarded files of agents whose folder a variable has moved.
var movedSettings = []struct {
	variable string
	files    []string
}{
	{"CLAUDE_CONFIG_DIR", []string{"settings.json", "hooks", "plugins"}},
	{"CODEX_HOME", []string{"config.toml", "hooks.json", "hooks", "rules"}},
	{"XDG_CONFIG_HOME", []string{"opencode"}},
}

// Reach is how far a change to a path goes.
type Reach uint8

// The reaches, from the narrowest.
const (
	// Itself changes that one file.
	Itself Reach = iota
	// NewFiles adds files of unknown names to a folder.
	NewFiles
	// Everything moves, replaces or changes all that is below the path.
	Everything
)

// Guard says why a change to p is guarded, or returns "".
func (f *Finder) Guard(p action.Path, reach Reach) string {
	given, resolved := fold(p.Given), fold(p.Resolved)
	for _, spelling := range []string{given, resolved} {
		if reason := guardedPlaces.find(spelling, reach > Itself); reason != "" {
			return reason
		}
		// A .git file says where the repository's settings are.
		if path.Base(spelling) == ".git" {
			return changesGit
		}
	}
	for _, guarded := range f.ownFooting() {
		if below(resolved, guarded.path) || reach == Everything && below(guarded.path, resolved) || reach == NewFiles && path.Dir(guarded.path) == resolved {
			return guarded.reason
		}
	}
	if reason := f.guardHooks(p, reach); reason != "" {
		return reason
	}
	if reach == Everything {
		return f.guardedBelow(p.Resolved)
	}
	return ""
}

// ownFooting lists the guarded paths that this machine keeps under other names, resolved and folded.
func (f *Finder) ownFooting() []pattern {
	if f.footing != nil {
		return f.footing
	}
	add := func(name, reason string) { f.footing = append(f.footing, pattern{fold(f.Resolve(name)), reason}) }
	if f.DataDir != "" {
		add(f.DataDir, ChangesByleave)
	}
	for _, moved := range movedSettings {
		if folder := os.Getenv(moved.variable); folder != "" {
			for _, name := range moved.files {
				add(filepath.Join(folder, name), changesAgent)
			}
		}
	}
	if f.Home != "" {
		for _, name := range linkedFromHome {
			add(filepath.Join(f.Home, name), guardedPlaces.find(name, false))
		}
	}
	return f.footing
}

// smallFolder is how many entries are listed before it is cheaper to try the guarded names one by one.
const smallFolder = 1000

// Notable returns the names in a resolved folder, or in a large one those that can lead to a guarded path.
func (f *Finder) Notable(dir string) (names []string) {
	if !f.IsDir(dir) {
		return nil
	}
	entries, whole := f.readDir(dir, smallFolder)
	if whole {
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	for _, candidates := range append(slices.Collect(maps.Values(guardedPlaces())), f.ownFooting()) {
		for _, candidate := range candidates {
			names = append(names, strings.Split(candidate.path, "/")...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return name == "" || !f.spend(1) || !f.Exists(filepath.Join(dir, name))
	})
}

// guardedBelow looks for guarded things at the top of a folder.
func (f *Finder) guardedBelow(dir string) string {
	for _, name := range f.Notable(dir) {
		for _, candidate := range guardedPlaces()[strings.ToLower(name)] {
			_, rest, _ := strings.Cut(candidate.path, "/")
			if f.Exists(filepath.Join(dir, name, rest)) {
				return candidate.reason
			}
		}
	}
	return ""
}

// GuardByName is Guard for a path that is only mentioned. Only the path itself counts.
func (f *Finder) GuardByName(p action.Path) string {
	if f.DataDir != "" && (below(fold(p.Given), fold(f.DataDir)) || below(fold(p.Resolved), fold(f.Resolve(f.DataDir)))) {
		return ChangesByleave
	}
	if reason := guardedPlaces.find(fold(p.Given), false); reason != "" {
		return reason
	}
	return cmp.Or(guardedPlaces.find(fold(p.Resolved), false), f.guardHooks(p, Itself))
}
