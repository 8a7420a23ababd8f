package contain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/contain/fence"
	"byleave/backend/present"
)

// mostStops is how many are kept for one command. A program that walks a forbidden tree meets thousands.
const mostStops = 10

// Stop is something that the sandbox kept a command from.
type Stop struct {
	// Verb is as in "changing", and Target a path or a host with its port.
	Verb, Target string
	// Why completes "It …", or with Asked is the error of the command's Ask.
	Why   string
	Asked bool
}

func (s Stop) String() string {
	if s.Asked {
		return fmt.Sprintf("%s %s (%s)", s.Verb, s.Target, s.Why)
	}
	return fmt.Sprintf("%s %s, which %s", s.Verb, s.Target, s.Why)
}

// incidental are parts of paths that tools try in passing, and do without.
var incidental = []string{
	"/__pycache__", "/go/telemetry", "/.config/go", "/nscd/", "/systemd/resolve/", "/systemd/userdb/", "/avahi-daemon/", "/sss/pipes/",
	"/configstore", "/.pyenv/shims/", "/.rustup/", "/.lesshs", "/.wget-hsts", "/.viminf",
}

// isHistory reports whether a stop is at the file in which a prompt keeps what was typed, such as .python_history.
func isHistory(s Stop) bool {
	name := filepath.Base(s.Target)
	return !s.Asked && strings.HasPrefix(name, ".") && strings.Contains(name, "_history")
}

func (p *Process) stop(s Stop) {
	if slices.ContainsFunc(incidental, func(part string) bool { return strings.Contains(s.Target, part) }) || strings.HasSuffix(s.Target, "/.config") || isHistory(s) {
		return
	}
	p.mu.Lock()
	p.heard++
	kept := p.heard <= mostStops
	select {
	case <-p.done:
		// A server left behind may be stopped for hours, each time at something else.
		kept = p.heard <= 10*mostStops
	default:
		if kept {
			p.result.Stops = append(p.result.Stops, s)
		}
	}
	p.mu.Unlock()
	if kept && p.stopped != nil {
		p.stopped(s)
	}
}

// byleave is how a command with these variables can name the client, which lies beside the gate.
func byleave(env fence.Env) string {
	self, err := os.Executable()
	if beside := filepath.Join(filepath.Dir(self), "byleave"); err == nil && env.Find("byleave", "") == "" && place.Exists(beside) {
		return action.CommandLine([]string{beside})
	}
	return "byleave"
}

func note(stops []Stop, env fence.Env) string {
	if len(stops) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("Byleave's sandbox stopped this command from:\n")
	for _, s := range stops {
		text.WriteString("  " + present.EscapeLine(s.String()) + "\n")
	}
	// What was asked about has its answer, and leaving the sandbox would be a way round that.
	if !slices.ContainsFunc(stops, func(s Stop) bool { return !s.Asked }) {
		return strings.TrimSuffix(text.String(), "\n")
	}
	return text.String() + "If that is needed, `" + byleave(env) + " run --outside -- CMD…` asks the user to run a command outside the sandbox. Do not work around it."
}
