package program

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"byleave/backend/action"
)

//go:embed tables/*.txt
var tableFiles embed.FS

// command is a program or one of its subcommands.
type command struct {
	subcommands map[string]*command
	options     map[string]option
	// synonyms are groups of names for one option.
	synonyms [][]string
	// base always applies; each of rules applies on top when its conditions hold.
	base  rule
	rules []rule
}

type option struct {
	// role is empty for an option that takes no separate value.
	role Role
	// attached is set when a value may follow in the same word only, as in -i.bak.
	attached bool
}

// rule is one line of a table.
type rule struct {
	when   []condition
	kind   kind
	why    string
	traits trait
	// operands has the role of each operand; its last one repeats.
	operands    []Role
	last, input Role
	special     func(*judgement)
}

// condition holds when any of its options or operand patterns is present, or
// when there are at least atLeast operands.
type condition struct {
	options, operands []string
	atLeast           int
}

// kind is a class, with what a table says about it in the same word.
type kind struct {
	class          action.Class
	why, operation string
	edit           bool
}

var kinds = map[string]kind{
	"read":        {class: action.Read, why: WhyLooks},
	"edit":        {class: action.Write, why: WhyEdits, edit: true},
	"write":       {class: action.Write, why: WhyRuns},
	"network":     {class: action.Write, why: WhyNetwork},
	"flash":       {class: action.Device, why: "writes firmware to a device", operation: "flash"},
	"erase":       {class: action.Device, why: "erases a device", operation: "erase"},
	"debug":       {class: action.Device, why: "starts a debugger on a device", operation: "debug"},
	"destructive": {class: action.Destructive, why: whyDeletes},
	"opaque":      {class: action.Destructive, why: WhyOpaque},
}

type trait uint64

const (
	harmless trait = 1 << iota
	wholeOptions
	globalOptions
	verbs
	deep
	here
	hidden
	prints
	remote
	guarded
	erases
	loadsProject
	version
	literal
	numeric
	ordered
	exact
	keeps
	removes
	empties
	lists
	relays
	gitSettings
	pathGlobs
	follows
	ignores
	tracked
	unignores
	shallow
	roams
	shows
	traces
	diffs
	stages
)

var traitNames = map[string]trait{
	"harmless": harmless, "whole": wholeOptions, "global": globalOptions, "verbs": verbs, "deep": deep, "here": here,
	"hidden": hidden, "prints": prints, "remote": remote, "guarded": guarded, "erases": erases, "project": loadsProject,
	"version": version, "literal": literal, "numeric": numeric, "ordered": ordered, "exact": exact, "keeps": keeps,
	"removes": removes, "empties": empties, "lists": lists, "relays": relays, "gitsettings": gitSettings, "pathglobs": pathGlobs,
	"follows": follows, "ignores": ignores, "tracked": tracked, "unignores": unignores, "shallow": shallow, "roams": roams, "shows": shows, "traces": traces,
	"diffs": diffs, "stages": stages,
}

// unlisted is the rule of every program and subcommand that has no line.
var unlisted = rule{kind: kinds["write"], why: WhyRuns, traits: verbs}

// programs is the root of the tables. An error makes every call fail closed.
var programs = sync.OnceValues(func() (*command, error) { return loadTables(tableFiles) })

func loadTables(files fs.FS) (*command, error) {
	names, err := fs.Glob(files, "tables/*.txt")
	if err != nil {
		return nil, err
	}
	root := &command{}
	for _, name := range names {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		sets := map[string][]string{}
		for i, line := range strings.Split(string(content), "\n") {
			if err := root.addLine(line, sets); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
			}
		}
	}
	return root, nil
}

func (c *command) addLine(line string, sets map[string][]string) error {
	line, why, _ := strings.Cut(line, "# ")
	if strings.TrimSpace(line) == "" {
		return nil
	}
	left, right, _ := strings.Cut(line, " : ")
	subject := strings.Fields(left)
	var facts []string
	for fact := range strings.FieldsSeq(right) {
		if set, ok := sets[fact]; ok {
			facts = append(facts, set...)
		} else {
			facts = append(facts, fact)
		}
	}
	if len(subject) == 0 || len(facts) == 0 {
		return errors.New(`want "command : class"`)
	}
	if subject[0][0] == '@' {
		sets[subject[0]] = append(sets[subject[0]], facts...)
		return nil
	}
	if facts[0] == "synonyms" {
		c.addSynonyms(subject, facts[1:])
		return nil
	}
	r, options, err := parseRule(facts, strings.TrimSpace(why))
	if err != nil {
		return err
	}
	commands := []*command{c}
	for _, word := range subject {
		if when, ok := parseCondition(word); ok {
			r.when = append(r.when, when)
		} else {
			commands = descend(commands, strings.Split(word, "|"))
		}
	}
	for _, target := range commands {
		if err := target.add(r, options); err != nil {
			return err
		}
	}
	return nil
}

func descend(parents []*command, names []string) (children []*command) {
	for _, parent := range parents {
		if parent.subcommands == nil {
			parent.subcommands = map[string]*command{}
		}
		for _, name := range names {
			if parent.subcommands[name] == nil {
				parent.subcommands[name] = &command{base: unlisted}
			}
			children = append(children, parent.subcommands[name])
		}
	}
	return children
}

func (c *command) add(r rule, declarations []string) error {
	if len(r.when) == 0 {
		c.base = r
	} else {
		c.rules = append(c.rules, r)
	}
	if c.options == nil {
		c.options = map[string]option{}
	}
	for _, when := range r.when {
		c.notePair(when.options)
		for _, test := range when.options {
			name, _, valued := strings.Cut(test, "=")
			if _, declared := c.options[name]; !declared && valued {
				c.options[name] = option{role: text}
			} else if !declared {
				c.options[name] = option{}
			}
		}
	}
	for _, declaration := range declarations {
		if err := c.declare(declaration); err != nil {
			return err
		}
	}
	return nil
}

// declare reads "-abc", "-i?", "-n=" or "-f|--file=read".
func (c *command) declare(declaration string) (err error) {
	names, role, valued := strings.Cut(declaration, "=")
	var o option
	names, o.attached = strings.CutSuffix(names, "?")
	if valued {
		o.role, err = parseRole(role)
	}
	c.notePair(strings.Split(names, "|"))
	for name := range strings.SplitSeq(names, "|") {
		if strings.HasPrefix(name, "--") || c.base.traits&wholeOptions != 0 {
			c.options[name] = o
			continue
		}
		for _, letter := range name[1:] {
			c.options["-"+string(letter)] = o
		}
	}
	return err
}

func parseRule(facts []string, why string) (r rule, options []string, err error) {
	var known bool
	if r.kind, known = kinds[facts[0]]; !known {
		return r, nil, fmt.Errorf("%q is not a class", facts[0])
	}
	if r.why = why; why == "" {
		r.why = r.kind.why
	}
	for _, fact := range facts[1:] {
		switch name, value, _ := strings.Cut(fact, "="); {
		case fact[0] == '-':
			options = append(options, fact)
		case name == "args":
			for word := range strings.SplitSeq(value, ",") {
				role, roleErr := parseRole(word)
				r.operands, err = append(r.operands, role), errors.Join(err, roleErr)
			}
		case name == "last":
			r.last, err = parseRole(value)
		case name == "stdin":
			r.input, err = parseRole(value)
		case name == "special" && specials[value] != nil:
			r.special = specials[value]
		case traitNames[fact] != 0:
			r.traits |= traitNames[fact]
		default:
			err = fmt.Errorf("%q is not an option or a trait", fact)
		}
		if err != nil {
			return r, nil, err
		}
	}
	return r, options, nil
}

func parseRole(name string) (Role, error) {
	if name == "" {
		return text, nil
	}
	if !slices.Contains(allRoles, Role(name)) {
		return "", fmt.Errorf("%q is not a role", name)
	}
	return Role(name), nil
}

func parseCondition(word string) (condition, bool) {
	if count, ok := strings.CutSuffix(word, "+"); ok {
		if n, err := strconv.Atoi(count); err == nil {
			return condition{atLeast: n}, true
		}
	}
	if len(word) > 1 && word[0] == '[' && word[len(word)-1] == ']' {
		return condition{operands: strings.Split(word[1:len(word)-1], "|")}, true
	}
	return condition{options: strings.Split(word, "|")}, word[0] == '-'
}
