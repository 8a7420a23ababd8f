//go:build unix

package setup

import (
	"html"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

func (m *Installation) loginFile() string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(m.home, "Library", "LaunchAgents", "app.byleave.plist")
	}
	return filepath.Join(folderFrom("XDG_CONFIG_HOME", filepath.Join(m.home, ".config")), "autostart", "byleave.desktop")
}

func (m *Installation) loginEntry(app string) string {
	argv := []string{app, backgroundFlag}
	if data := m.movedData(); data != "" {
		argv = append([]string{"/usr/bin/env", homeVariable + "=" + data}, argv...)
	}
	if runtime.GOOS == "darwin" {
		return launchAgent(argv)
	}
	return desktopEntry(argv)
}

func desktopEntry(argv []string) string {
	// Backslashes are undone twice: for the value, and then for its quoted words.
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%", "\n", `\n`, "\r", `\r`)
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = `"` + escape.Replace(word) + `"`
	}
	return "[Desktop Entry]\nType=Application\nName=Byleave\nExec=" + strings.Join(words, " ") + "\n"
}

func launchAgent(argv []string) string {
	var arguments strings.Builder
	for _, word := range argv {
		arguments.WriteString("<string>" + html.EscapeString(word) + "</string>")
	}
	return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>app.byleave</string>
<key>ProgramArguments</key><array>` + arguments.String() + `</array>
<key>RunAtLoad</key><true/>
</dict></plist>
`
}

func (m *Installation) readLogin() string {
	text, _ := os.ReadFile(m.loginFile()) // one that cannot be read starts nothing
	return string(text)
}

func (m *Installation) writeLogin(entry string) error { return writePrivate(m.loginFile(), entry) }

func (m *Installation) removeLogin() error { return removeIfThere(m.loginFile()) }
