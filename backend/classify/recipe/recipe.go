// Package recipe works out which shell text a call to a package manager, to make
// or to just would run. It runs nothing, and sees files only through a [Disk].
package recipe

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
)

// Unknown stands for text that is settled only when the call runs.
const Unknown = action.UnknownWord

// Disk is the file system. All paths are absolute.
type Disk interface {
	// Read returns a file's text, with no byte order mark and with plain line ends.
	// Its error is fs.ErrNotExist, ErrWithheld, or completes "It …".
	Read(path string) (string, error)
	Exists(path string) bool
	// Glob gives names as a shell in dir would.
	Glob(dir, pattern string) []string
	Resolve(path string) string
}

// ErrWithheld is a Disk's error for a file that must not be shown, such as an included .env.
var ErrWithheld = errors.New("may hold secrets")

// Reasons for leaving text unread. Each completes "It …".
const (
	WhyCyclic = "calls itself, so there is no end to follow"
	WhyLong   = "is too long to follow to its end"
)

// Call is a program's name and arguments, with the folder where it starts.
type Call struct {
	Words []string
	Dir   string
	// ShownFrom is the folder from which recipes name their files.
	ShownFrom string
	// Variable gives what is known of the environment.
	Variable func(name string) (value string, known bool)
}

// Plan is what a call would run.
type Plan struct {
	Recipes []Recipe
	// Basis has the paths and texts that the plan rests on. While they stay the same, so does what the call runs.
	Basis []string
	// Products are the files that its recipes exist to make.
	Products map[string]bool
	// Work is about how many bytes were read and expanded.
	Work int
}

// Recipe is one package script, or one rule of make or just.
type Recipe struct {
	// Name says which, as in "test in package.json". Text is the recipe as it is written.
	Name, Text string
	// Unread completes "It …" when some of it could not be followed.
	Unread string
	// Dir is where its steps start, and Args are their positional parameters.
	Dir   string
	Args  []string
	Steps []Step
	// Settings are exported to its steps, as NAME=value.
	Settings []string
}

// Step is text for one shell. It may hold Unknown.
type Step struct {
	// Line is where it starts in the recipe's text, from 1.
	Line  int
	Shell string
}

var planners = map[string]func(*planner, []string){
	"npm": (*planner).packageManager, "pnpm": (*planner).packageManager, "yarn": (*planner).packageManager, "bun": (*planner).packageManager,
	"npm-run-all": (*planner).runAll, "npm-run-all2": (*planner).runAll, "run-s": (*planner).runAll, "run-p": (*planner).runAll,
	"concurrently": (*planner).concurrently, "turbo": (*planner).monorepo, "lerna": (*planner).monorepo,
	"make": (*planner).make, "gmake": (*planner).make, "just": (*planner).just, "node": (*planner).node,
}

// Runs reports whether a program, given these arguments, takes what it runs from a project's files.
func Runs(program string, args []string) bool {
	return planners[program] != nil && (program != "node" || slices.ContainsFunc(args, func(arg string) bool { return arg == "--run" || strings.HasPrefix(arg, "--run=") }))
}

type planner struct {
	Plan
	Call
	disk Disk
	// start is the call's folder before any option changed it.
	start     string
	manifests map[string]*manifest
}

// For plans a call to a program that [Runs] accepts. The plan is empty where the call finds nothing to run.
func For(call Call, disk Disk) Plan {
	p := &planner{Call: call, disk: disk, start: call.Dir}
	if p.Variable == nil {
		p.Variable = func(string) (string, bool) { return "", false }
	}
	planners[call.Words[0]](p, call.Words[1:])
	return p.Plan
}

// read returns a file's text. Any failure but its absence goes into the plan.
func (p *planner) read(path string) (text string, ok bool) {
	text, err := p.disk.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrWithheld) {
		p.giveUp(path, err.Error())
	}
	p.Work += len(text)
	return text, err == nil
}

func (p *planner) giveUp(path, why string) {
	name := p.shown(path)
	if !slices.ContainsFunc(p.Recipes, func(r Recipe) bool { return r.Name == name && r.Unread == why }) {
		p.Recipes = append(p.Recipes, Recipe{Name: name, Unread: why})
	}
}

func (p *planner) restsOn(path string, texts ...string) {
	p.Basis = append(append(p.Basis, p.disk.Resolve(path)), texts...)
}

func (p *planner) shown(path string) string { return Shown(p.ShownFrom, path) }

// Shown names a path for someone in dir.
func Shown(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && strings.Count(relative, "..") <= 2 {
		return filepath.ToSlash(relative)
	}
	return path
}

// nearest finds the first of names in dir or the closest folder above it.
func (p *planner) nearest(dir string, names ...string) string {
	for ; known(dir); dir = filepath.Dir(dir) {
		if path := p.firstIn(dir, names...); path != "" || dir == filepath.Dir(dir) {
			return path
		}
	}
	return ""
}

func (p *planner) firstIn(dir string, names ...string) string {
	for _, name := range names {
		if path := filepath.Join(dir, name); p.disk.Exists(path) {
			return path
		}
	}
	return ""
}

func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func known(text string) bool { return !strings.Contains(text, Unknown) }

// among reports whether word is in a list that spaces separate.
func among(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// options holds the values that each option was given.
type options map[string][]string

// take reads options up to the next operand, and returns the words from there on. Those in valued take a value.
func (o options) take(words []string, valued string) []string {
	for len(words) > 0 && strings.HasPrefix(words[0], "-") && words[0] != "--" {
		name, value, attached := strings.Cut(words[0], "=")
		if words = words[1:]; !attached && len(words) > 0 && among(name, valued) {
			value, words = words[0], words[1:]
		}
		o[name] = append(o[name], value)
	}
	return words
}

// takeAll reads options wherever they stand before "--", and returns the other words.
func (o options) takeAll(words []string, valued string) (operands []string) {
	for words = o.take(words, valued); len(words) > 0; words = o.take(words[1:], valued) {
		if words[0] == "--" {
			return append(operands, words[1:]...)
		}
		operands = append(operands, words[0])
	}
	return operands
}

func (o options) values(names string) (values []string) {
	for name := range strings.FieldsSeq(names) {
		values = append(values, o[name]...)
	}
	return values
}

// on reports whether any of some switches is given, and not turned off again.
func (o options) on(names string) bool {
	values := o.values(names)
	return len(values) > 0 && values[len(values)-1] != "false"
}

// quoted returns words as shell text, each after a space.
func quoted(words []string) string {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(" '" + strings.NewReplacer("'", `'\''`, Unknown, `'"`+Unknown+`"'`).Replace(word) + "'")
	}
	return text.String()
}

// Interpreter returns the program that a script's #! line names, or "" if it has none.
func Interpreter(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	line, ok := strings.CutPrefix(line, "#!")
	for word := range strings.FieldsSeq(line) {
		if name := filepath.Base(word); ok && name != "env" && name != "busybox" && word[0] != '-' && !strings.Contains(word, "=") {
			return name
		}
	}
	return ""
}

// IsShell reports whether an interpreter takes POSIX shell text. With none named, a shell does.
func IsShell(interpreter string) bool {
	return interpreter == "" || among(interpreter, "sh bash dash zsh ksh ash mksh")
}
