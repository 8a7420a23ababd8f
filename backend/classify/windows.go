package classify

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

var (
	windowsDeleters = verb.NewSet("del erase rd ri rp clc cli format diskpart format-volume reset-computer")
	windowsEvals    = verb.NewSet("iex invoke-expression")
	// windowsKeepers start with a deleting verb and lose nothing.
	windowsKeepers = verb.NewSet("clear clear-host remove-variable clear-variable remove-module")
)

// windowsScript judges PowerShell or cmd text. No parser proves it a read, so
// it is one part and at least a write; its words are searched for worse.
func (j *job) windowsScript(sc *scope, text string) {
	if j.depth > MaxNesting {
		j.fail(errNesting)
		return
	}
	c := j.newCommand(sc, strings.ReplaceAll(text, program.Unknown, "…"))
	raise(&c.part, action.Write, "runs PowerShell or cmd text")
	c.key.add('W', text)
	c.key.inexact = c.key.inexact || strings.ContainsAny(text, "$%!"+program.Unknown)
	c.partial, c.strays = true, true
	commands, closed := splitWindows(text)
	if !closed {
		raise(&c.part, action.Destructive, "has an unclosed quote, so it cannot be inspected")
	}
	for _, words := range commands {
		if j.countWords(len(words)); j.err != nil {
			return
		}
		c.windowsCommand(words)
	}
	if strings.Contains(strings.ToLower(text), "::delete") || strings.Contains(strings.ToLower(text), ".delete(") {
		raise(&c.part, action.Destructive, "deletes files")
	}
	for _, match := range windowsVariable().FindAllStringSubmatch(text, maxVariables) {
		if name := match[1] + match[2] + match[3]; name == "" {
			c.reveals = program.WhyEnvironment
		} else {
			c.variables = append(c.variables, name)
		}
	}
	c.run(nil, nil)
}

// windowsVariable finds $env:NAME, %NAME%, and a listing of the environment, which has no name.
var windowsVariable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\benv:[\\/]?(\w*)|%(\w+)%|GetEnvironmentVariables?\(["']?(\w*)`)
})

func (c *command) windowsCommand(words []string) {
	// A command can follow a switch, an assignment or a keyword: "/c del", "$x = ri", "if exist a del a".
	for i, text := range words {
		name := strings.TrimSuffix(strings.ToLower(strings.TrimLeft(text, "@")), ".exe")
		previous := strings.ToLower(words[max(0, i-1)])
		starts := i == 0 || slices.Contains([]string{"=", "/c", "/k", "do", "else", "call", "."}, previous) || i > 1 && strings.EqualFold(words[i-2], "exist")
		switch {
		case !starts || windowsKeepers.Has(name):
		case windowsEvals.Has(name):
			raise(&c.part, action.Destructive, program.WhyOpaque)
		case windowsDeleters.Has(name):
			raise(&c.part, action.Destructive, "deletes files")
		case name != "":
			c.unwrap(words[i:min(len(words), i+maxWindowsWords)])
			c.key.inexact = c.key.inexact || c.innermost.Input != ""
			c.innermost.Input = ""
		}
	}
}

// maxWindowsWords keeps a run of keywords from being judged again and again.
const maxWindowsWords = 256

// splitWindows cuts text into commands and words, with backslashes turned into
// slashes. It reports whether every quote was closed.
func splitWindows(text string) (commands [][]string, closed bool) {
	var words []string
	var current strings.Builder
	var quote rune
	endWord := func() {
		if current.Len() > 0 {
			words = append(words, current.String())
			current.Reset()
		}
	}
	previous := ' '
	for _, r := range text + "\n" {
		switch {
		case r == '`' || r == '^': // escapes, which can hide a name
		case r == quote:
			quote = 0
		case r == '\\':
			current.WriteByte('/')
		case quote == '"' && r == '(' && previous == '$', quote == 0 && strings.ContainsRune(";|&\n\r{}()", r):
			if endWord(); len(words) > 0 {
				commands, words = append(commands, words), nil
			}
		case quote != 0 && (quote != '"' || r != ' ' || len(words) > 0):
			current.WriteRune(r)
		case r == '"' || r == '\'' && current.Len() == 0:
			quote = r
		case strings.ContainsRune(" \t,<>", r):
			endWord()
		default:
			current.WriteRune(r)
		}
		previous = r
	}
	return commands, quote == 0
}
