package classify

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/program"
	"byleave/backend/classify/verb"
)

// maxVariables is how many assignments are followed before all values count as unknown.
const maxVariables = 256

// scope is what a command inherits from the text around it.
type scope struct {
	state
	// source is the text that positions refer to.
	source string
	input  input
	// context is the digest of what encloses the command and of what pipes into it.
	context string
	// remote is set on another machine, and wrapped under anything that is more than a read.
	remote, wrapped bool
	// loose is set when the source itself holds computed text.
	loose bool
	// givenListed is set when its arguments are names that a listing put out. found, if known, covers all those of find.
	givenListed bool
	found       []action.Path
	// local is where the command that leads to another machine runs.
	local origin
}

// onThisMachine is where the scope's commands run or, if that is another machine, are started from.
func (sc *scope) onThisMachine() origin {
	if sc.remote {
		return sc.local
	}
	return sc.origin
}

// visited is a folder to which "cd -" or popd can return.
type visited struct {
	origin
	earlier *visited
}

// state is what commands change for those after them. A copy makes a subshell.
type state struct {
	origin
	// missed are the working folders if the last cd failed.
	missed []string
	// previous and pushed are nil where they are not known.
	previous, pushed *visited
	variables        *variable
	// settings is the digest of the assignments that can reach a program.
	settings string
	// tainted is set once a setting may change what a harmless program does.
	tainted bool
	// unusual is set once there is a setting that Allow patterns may not pass over.
	unusual bool
	// volatile is set once something unseen, such as a function, may change any value.
	volatile bool
}

// variable is one assignment, in a list that starts from the latest.
type variable struct {
	// name is empty in an entry that makes all earlier values unknown.
	name, value string
	earlier     *variable
	count       int
}

var (
	// harmlessSettings only shape a program's output.
	harmlessSettings = verb.NewSet("LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE GREP_COLORS GREP_COLOR LS_COLORS TIME_STYLE BLOCK_SIZE CI GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION")
	// powerfulVariables act without an export: the shell reads them, or they are exported already.
	powerfulVariables = []string{
		"PATH", "path", "RIPGREP_*", "CDPATH", "FPATH", "MANPATH", "HOME", "IFS", "ENV", "SHELL", "SHELLOPTS", "BASH*", "PS0", "PS1", "PS2", "PS4", "PROMPT_COMMAND",
		"GLOBIGNORE", "EXECIGNORE", "ZDOTDIR", "TMPDIR", "PWD", "*PAGER", "EDITOR", "VISUAL", "LESS*", "LD_*", "DYLD_*", "GIT_*", "XDG_*", "PYTHON*", "NODE_*", "PERL*", "TAR_OPTIONS",
	}
	// shellComputed variables take their values from earlier commands.
	shellComputed = verb.NewSet("_ REPLY MAPFILE BASH_REMATCH OPTARG BASH_COMMAND BASH_EXECUTION_STRING")
)

func isHarmlessSetting(name, value string) bool {
	return harmlessSettings.Has(name) || strings.HasPrefix(name, "LC_") || (name == "PAGER" || name == "GIT_PAGER" || name == "GH_PAGER" || name == "AWS_PAGER") && (value == "cat" || value == "")
}

func changesWhatRuns(name string) bool {
	return slices.ContainsFunc(powerfulVariables, func(pattern string) bool { return verb.Match(pattern, name) })
}

// assign records a variable, and reports whether it may change what later programs do.
func (s *state) assign(name string, value word, exported bool) (risky bool) {
	risky = (exported || changesWhatRuns(name)) && !isHarmlessSetting(name, value.text)
	// A lower-case name is the script's own. Any other may have been exported before.
	if risky || exported || name != strings.ToLower(name) || strings.HasSuffix(name, "_proxy") || strings.HasPrefix(name, "npm_") {
		var k keyBuilder
		k.addDigest('s', s.settings)
		k.add('=', name)
		k.addWord(value)
		s.settings, s.unusual = k.digest(), s.unusual || !isOrdinarySetting(name, value)
	}
	s.tainted = s.tainted || risky
	if name == "IFS" || name == "CDPATH" || name == "GLOBIGNORE" {
		s.loseTrack()
	}
	s.remember(name, value.text)
	return risky
}

func (s *state) remember(name, value string) {
	count := 1
	if s.variables != nil {
		count += s.variables.count
	}
	if count > maxVariables {
		s.volatile = true
		return
	}
	s.variables = &variable{name: name, value: value, earlier: s.variables, count: count}
}

func (s *state) forgetValues() { s.remember("", "") }

func (s *state) loseTrack() { s.volatile, s.lost = true, true }

// lookUp returns a variable's value, which is Unknown where it is not certain.
func (s *state) lookUp(name string) (value string, assigned bool) {
	stale := s.volatile
	for v := s.variables; v != nil && name != ""; v = v.earlier {
		if v.name == name && (stale || strings.Contains(v.value, program.Unknown)) {
			return program.Unknown, true
		}
		if v.name == name {
			return v.value, true
		}
		stale = stale || v.name == ""
	}
	return program.Unknown, false
}

func (j *job) valueOf(sc *scope, name string) (value string, known bool) {
	value, assigned := sc.lookUp(name)
	switch {
	case assigned:
	case name == "HOME" && j.env.Home != "":
		value = j.env.Home
	case name == "PWD" && sc.sure():
		value = sc.dirs[0]
	case name == "BYLEAVE_HOME" && j.env.DataDir != "":
		value = j.env.DataDir
	}
	return value, value != program.Unknown
}

// mayHaveComputed reports whether the text itself, and not the user's environment, may have given the value.
func (s *state) mayHaveComputed(name string) bool {
	return name == "" || s.variables != nil || s.volatile || shellComputed.Has(name)
}

// isNumber reports whether a name in arithmetic is safe to evaluate.
func (s *state) isNumber(name string) bool {
	value, assigned := s.lookUp(name)
	if !assigned {
		return !shellComputed.Has(name)
	}
	return strings.Trim(value, "0123456789") == ""
}

// settle takes in that the last cd may have failed.
func (s *state) settle() {
	s.origin, s.missed = s.or(origin{dirs: s.missed}), nil
}

// merge takes in that the commands since before may not have run.
func (s *state) merge(before state) {
	s.settle()
	before.settle()
	s.origin = s.or(before.origin)
	if s.previous != before.previous {
		s.previous = nil
	}
	if s.pushed != before.pushed {
		s.pushed = nil
	}
	for v := s.variables; v != nil && v != before.variables; v = v.earlier {
		s.remember(v.name, program.Unknown)
	}
}

// noteSetting records text that changes how later commands run.
func (s *state) noteSetting(text string) {
	var k keyBuilder
	k.addDigest('s', s.settings)
	k.add('t', text)
	s.settings, s.unusual = k.digest(), true
}
