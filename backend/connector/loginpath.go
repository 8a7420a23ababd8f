package connector

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// PersonsPath returns the PATH that a command would have in the person's terminal.
func PersonsPath() string {
	return joinAbsolute(append(filepath.SplitList(loginPath()), filepath.SplitList(os.Getenv("PATH"))...))
}

// joinAbsolute makes a PATH. A relative folder in it would let a project supply any program.
func joinAbsolute(folders []string) string {
	return strings.Join(slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) }), string(filepath.ListSeparator))
}

// loginPath is the PATH of the person's shell. An app started from the desktop
// does not get it, and version managers keep npx and uvx there.
var loginPath = sync.OnceValue(func() string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	shell := exec.CommandContext(ctx, os.Getenv("SHELL"), "-i", "-l", "-c", "echo; env")
	// In a session of its own, an interactive shell leaves the gate's terminal alone.
	shell.SysProcAttr, shell.WaitDelay = ownSession(), time.Second
	output, _ := shell.Output() // start-up files often fail on something, and still set the path
	var path string
	for line := range strings.Lines(string(output)) {
		if value, ok := strings.CutPrefix(line, "PATH="); ok {
			path = strings.TrimSpace(value)
		}
	}
	return path
})
