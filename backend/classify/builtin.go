package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/classify/program"
)

// declare judges export, declare, local and their kin.
func (j *job) declare(sc *scope, cmd *syntax.DeclClause) {
	class, why := action.Read, whySets
	exports := cmd.Variant.Value == "export"
	j.printsVariables(sc, cmd)
	for _, assign := range cmd.Args {
		if assign.Name == nil { // an option, or a computed assignment
			value := j.expandValue(sc, assign.Value)
			if value.text == "-p" {
				continue
			}
			if sc.noteSetting(value.text); value.dynamic {
				sc.settings = inexact
			}
			class, why, sc.tainted, sc.volatile = action.Write, whyRiskySetting, true, true
		} else if j.assignment(sc, &sc.state, assign, exports) {
			class, why = action.Write, whyRiskySetting
		}
	}
	// The others can fail or make later assignments fail.
	sc.volatile = sc.volatile || !exports
	j.remark(sc, cmd, class, why)
}

const (
	whySets         = "only sets a variable"
	whyRiskySetting = "sets a variable that can change what programs do"
)

// assignment expands an assignment in sc and records it in to.
func (j *job) assignment(sc *scope, to *state, assign *syntax.Assign, exported bool) (risky bool) {
	value, secrets := word{text: program.Unknown, dynamic: true, madeUp: true}, len(j.expandedSecrets)
	switch {
	case assign.Array != nil || assign.Index != nil || assign.Append:
		j.scan(sc, assign)
	case assign.Naked:
		value.text, _ = sc.lookUp(assign.Name.Value)
	default:
		value = j.expandValue(sc, assign.Value)
	}
	j.copySecrets(assign.Name.Value, secrets)
	j.noteListed(assign.Name.Value, !value.madeUp)
	return to.assign(assign.Name.Value, value, exported)
}

// lists reports whether the command puts out only names of files that have been judged, or are noted as printed.
func (c *command) lists() bool {
	effect := &c.innermost
	if effect.Program == "echo" || effect.Program == "printf" { // each can join or unescape its words
		return !c.madeUp && !slices.ContainsFunc(effect.Printed, func(file program.File) bool {
			return strings.ContainsAny(file.Name, `\% `) && file.Name != `%s\n` && file.Name != `%s\0`
		})
	}
	return effect.Lists && !c.madeUp || effect.Relays && c.inner.input.listed
}

// prints returns what the command puts out, where its words show that.
func (c *command) prints(argv []string, redirections int) output {
	switch {
	case len(argv) == 0 || c.part.Class != action.Read:
	case c.innermost.Numeric:
		return output{numeric: true}
	case argv[0] == "echo" || argv[0] == "printf":
		return output{text: strings.ReplaceAll(strings.Join(argv[1:], " "), `\n`, "\n")}
	case len(argv) == 1 && argv[0] == "cat" && c.inner.input.source == fromText:
		return output{text: c.inner.input.text, exact: redirections == 1 && c.inner.input.stated}
	case len(argv) == 1 && argv[0] == "pwd" && c.inner.sure():
		return output{text: c.inner.dirs[0], exact: redirections == 0}
	}
	return output{}
}

// changeShell follows the commands that change the shell which runs them.
func (c *command) changeShell(sc *scope, argv []string) {
	switch name := c.innermost.Program; name {
	case "cd", "pushd", "popd":
		c.changeFolder(sc, argv)
	case "read", "mapfile", "readarray", "getopts", "unset":
		c.setVariables(sc, argv)
	case "source", ".":
		// What a file sets is beyond sight, and its own part asks. Paths still count from here.
		sc.volatile = true
	case "eval", "alias", "trap", "shopt", "hash", "enable", "export", "declare", "typeset", "local", "readonly":
		sc.noteSetting(c.part.Text)
		sc.loseTrack()
	case "set", "printf":
		if c.part.Class != action.Read {
			sc.volatile = true
		} else if name == "set" {
			sc.forgetValues() // it can give $1 a value
		}
	case "exec":
		if c.innermost.Wrapped == nil {
			sc.input = c.inner.input
		}
	}
}

// setVariables follows a builtin such as read, whose words name variables.
func (c *command) setVariables(sc *scope, argv []string) {
	for i, variable := range argv[1:] {
		option, isOption := strings.CutPrefix(variable, "-")
		previous, afterOption := strings.CutPrefix(argv[i], "-")
		_, array, _ := strings.Cut(option, "a")
		switch {
		case afterOption && strings.TrimLeft(previous, "rse") == "p": // a prompt
		case syntax.ValidName(variable):
			c.noteListed(variable, c.inner.input.listed)
			sc.assign(variable, word{text: program.Unknown, dynamic: true}, false)
		case strings.ContainsAny(variable, "["+program.Unknown), isOption && array != "": // as in -aPATH
			sc.tainted, sc.volatile = true, true
			c.emitText(sc, c.part.Text, action.Write, whyRiskySetting)
		}
	}
	sc.forgetValues()
}

func (c *command) changeFolder(sc *scope, argv []string) {
	name, _ := c.valueOf(sc, "HOME")
	if files := c.innermost.Files; len(files) > 0 {
		name = files[0].Name
	} else if c.innermost.Program != "cd" || len(argv) > 1 {
		name = program.Unknown
	}
	sc.settle()
	to := c.enter(sc.origin, name)
	switch {
	case len(argv) == 1 && argv[0] == "popd" && sc.pushed != nil:
		to, sc.pushed = sc.pushed.origin, sc.pushed.earlier
	case len(argv) == 2 && argv[0] == "cd" && argv[1] == "-" && sc.previous != nil:
		to = sc.previous.origin
	case len(argv) == 2 && argv[0] == "pushd" && !strings.HasPrefix(name, "+") && c.allExist(to.dirs):
		sc.pushed = &visited{sc.origin, sc.pushed}
	case c.innermost.Program != "cd":
		sc.pushed, to.lost = nil, to.lost || strings.HasPrefix(name, "+")
	}
	sc.previous = &visited{origin: sc.origin}
	// Under a wrapper it may have run in another process.
	if argv[0] != c.innermost.Program || c.part.Class != action.Read {
		to = to.or(sc.origin)
	}
	if !c.allExist(to.dirs) {
		sc.missed, sc.previous = sc.dirs, nil
	}
	sc.origin = to
}

func (j *job) allExist(dirs []string) bool {
	return !slices.ContainsFunc(dirs, func(dir string) bool { return !j.finder.IsDir(dir) })
}
