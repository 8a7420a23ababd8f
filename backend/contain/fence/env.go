package fence

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"byleave/backend/classify/secret"
	"byleave/backend/classify/verb"
)

// Env is a list of NAME=value. The last of a name counts.
type Env []string

// waysOut hold the addresses of sockets that a sandbox does not reach. Without them a tool falls back at once.
var waysOut = verb.NewSet(`SSH_AUTH_SOCK SSH_AGENT_PID GPG_AGENT_INFO GNOME_KEYRING_CONTROL DBUS_SESSION_BUS_ADDRESS DBUS_SYSTEM_BUS_ADDRESS AT_SPI_BUS_ADDRESS
	DISPLAY WAYLAND_DISPLAY XAUTHORITY SESSION_MANAGER SWAYSOCK I3SOCK PULSE_SERVER DOCKER_HOST CONTAINER_HOST BUILDKIT_HOST
	TMUX STY NVIM KITTY_LISTEN_ON WEZTERM_UNIX_SOCKET ALACRITTY_SOCKET VSCODE_IPC_HOOK VSCODE_IPC_HOOK_CLI VSCODE_GIT_IPC_HANDLE NOTIFY_SOCKET XDG_RUNTIME_DIR`)

// Get returns a variable's value.
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if key, value, _ := strings.Cut(entry, "="); key == name && name != "" {
			return value
		}
	}
	return ""
}

// With returns the list with a variable set.
func (e Env) With(name, value string) Env {
	return append(slices.DeleteFunc(slices.Clone(e), func(entry string) bool { return strings.HasPrefix(entry, name+"=") }), name+"="+value)
}

// Scrubbed returns the list without what is named like a secret or leads to a socket outside.
func (e Env) Scrubbed() Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		// Git numbers the settings that it takes from variables, and fails if one is missing.
		return waysOut.Has(name) || secret.Name(name) && !strings.HasPrefix(name, "GIT_CONFIG_KEY_")
	})
}

// Find looks for a program as a shell in dir would. It returns "" if there is none.
func (e Env) Find(program, dir string) string {
	if program == "" || strings.Contains(program, "/") {
		return program
	}
	for _, folder := range filepath.SplitList(cmp.Or(e.Get("PATH"), "/usr/bin:/bin")) {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		file := filepath.Join(folder, program)
		if info, err := os.Stat(file); err == nil && filepath.IsAbs(file) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file
		}
	}
	return ""
}

// SettingsFolder is where programs keep the user's settings.
func (e Env) SettingsFolder(home string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support")
	}
	return cmp.Or(e.Get("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
}

// WithGoSettings adds what `go env -w` has stored, below the variables.
func (e Env) WithGoSettings(home string) Env {
	stored, _ := os.ReadFile(cmp.Or(e.Get("GOENV"), filepath.Join(e.SettingsFolder(home), "go", "env"))) // most people have none
	return append(strings.FieldsFunc(string(stored), func(r rune) bool { return r == '\n' || r == '\r' }), e...)
}
