package program

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

var (
	// systemFolders hold the programs that the tables describe.
	systemFolders = verb.NewSet("/bin/ /sbin/ /usr/bin/ /usr/sbin/ /usr/local/bin/ /opt/homebrew/bin/")
	unknown       = &command{base: unlisted}
)

// judgement is the work of judging one call.
type judgement struct {
	Effect
	arguments
	call Call
	// rule is the sum of the lines that apply.
	rule  rule
	flash action.Flash
	// hasProgram is set once the call names what it runs, so that its input is only data.
	hasProgram bool
	// redirected is set when a global option changes what runs, or where; sends when it sends data over HTTP.
	redirected, sends bool
	// depth counts the pieces of code that this call was found in.
	depth int
}

// Judge says what a call does. Words must not be empty.
func Judge(call Call) Effect { return judge(call, 0) }

// parseCall sorts a call's words. Only a listed program can be proved to read.
func parseCall(call Call, depth int) (j *judgement, listed bool, err error) {
	root, tableErr := programs()
	_, phraseErr := phrases()
	if err = errors.Join(tableErr, phraseErr); err != nil {
		return nil, false, err
	}
	j = &judgement{call: call, depth: depth}
	_, j.Program = path.Split(strings.ReplaceAll(call.Words[0], `\`, "/"))
	program, listed := root.find(j.Program)
	j.path = append(make([]*command, 0, 3), program)
	j.parse(call.Words[1:])
	return j, listed, nil
}

func judge(call Call, depth int) Effect {
	dir, name := path.Split(strings.ReplaceAll(call.Words[0], `\`, "/"))
	if strings.Contains(name, Unknown) {
		return Effect{Program: Unknown, Class: action.Destructive, Why: "runs a program whose name is settled only when it runs"}
	}
	j, listed, err := parseCall(call, depth)
	if err != nil {
		return Effect{Class: action.Destructive, Why: "cannot be judged: " + err.Error()}
	}
	j.applyRules()
	if j.onlyAsksVersion() {
		j.Effect = Effect{Program: name, Class: action.Read, Why: WhyLooks}
	} else {
		j.applyRoles()
		j.finish()
	}
	if !listed || dir != "" && !systemFolders.Has(dir) {
		j.Raise(action.Write, WhyRuns)
	}
	if dir != "" && !systemFolders.Has(dir) {
		j.Files = append(j.Files, File{call.Words[0], Name})
	}
	return j.Effect
}

// onlyAsksVersion reports whether a listed program is asked for its version or help, and nothing else.
func (j *judgement) onlyAsksVersion() bool {
	if len(j.call.Words) != 2 || len(j.options) != 1 || j.leaf() == unknown || j.rule.traits&loadsProject != 0 {
		return false
	}
	return j.call.Words[1] == "--version" || j.call.Words[1] == "--help" || j.rule.traits&version != 0
}

// find looks a program up by any usual spelling. Only the listed one can prove a read.
func (c *command) find(name string) (program *command, listed bool) {
	if program := c.subcommands[name]; program != nil {
		return program, true
	}
	name = strings.ToLower(name)
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	name, _, _ = strings.Cut(name, "@") // npx prisma@latest
	family, _, _ := strings.Cut(name, ".")
	for _, spelling := range []string{name, strings.TrimRight(name, "0123456789.-"), family + ".*", "*" + name[max(0, strings.LastIndexByte(name, '-')):]} {
		if program := c.subcommands[spelling]; program != nil {
			return program, false
		}
	}
	return unknown, false
}

// applyRules lays the lines that hold over each other. The last one gives the class.
func (j *judgement) applyRules() {
	leaf := j.leaf()
	j.rule = leaf.base
	for i := range leaf.rules {
		r := &leaf.rules[i]
		if !j.holds(r, leaf) {
			continue
		}
		j.rule.kind, j.rule.why = r.kind, r.why
		// Guarding belongs to the class, so a later line replaces it too.
		j.rule.traits = j.rule.traits&^guarded | r.traits
		j.rule.input = cmp.Or(r.input, j.rule.input)
		if r.operands != nil {
			j.rule.operands, j.rule.last = r.operands, r.last
		}
	}
	j.Class, j.Why, j.Edit = j.rule.kind.class, j.rule.why, j.rule.kind.edit
	if j.rule.traits&guarded != 0 {
		j.Guarded = j.rule.why
	}
	// A global option can only make a subcommand stricter.
	for _, parent := range j.path[:len(j.path)-1] {
		for i := range parent.rules {
			if r := &parent.rules[i]; r.when[0].atLeast == 0 && j.holds(r, parent) {
				j.Raise(r.kind.class, r.why)
				j.redirected = true
				if r.traits&guarded != 0 && j.Class != action.Read {
					j.Guarded = r.why
				}
			}
		}
	}
	tail := j.tail
	if j.leaf().subcommands != nil && len(j.operands) > len(j.doubtful) {
		tail = j.fromOperand // a subcommand that has no line
	}
	if len(j.names)+len(tail)+1 < len(j.call.Words) {
		j.Plain = slices.Concat([]string{j.Program}, j.names, tail)
	}
}

func (j *judgement) finish() {
	j.Removes = j.rule.traits&removes != 0
	j.Shows = j.rule.kind.class == action.Read || j.rule.kind.edit || j.rule.traits&shows != 0
	j.Traces = j.rule.traits&traces != 0
	j.noteFilter()
	if j.rule.special != nil {
		j.rule.special(j)
	}
	loose := j.call.Loose && j.rule.traits&harmless == 0 && j.Wrapped == nil && j.Scripts == nil
	if j.unproved || loose {
		j.Raise(action.Write, "has an option or argument that is not known to be harmless")
	}
	if j.leaf() == unknown {
		j.noticeFlashing()
	}
	if j.rule.traits&verbs != 0 {
		if j.deletesByVerb() {
			j.Raise(action.Destructive, whyDeletes)
		}
		j.noticeDataLoss()
	}
	if j.rule.traits&verbs != 0 || j.rule.traits&remote != 0 && j.rule.input == Shell && !j.hasProgram {
		j.noticeCarried()
	}
	j.noticePhrases()
	if !j.hasProgram && j.rule.input != text {
		j.Input = j.rule.input
	}
	j.Numeric = j.rule.traits&numeric != 0 && j.Class == action.Read && j.Files == nil
	j.Roams = j.Roams || j.rule.traits&roams != 0
	j.Keeps = j.rule.traits&keeps != 0
	j.Empties = j.Empties || j.rule.traits&empties != 0
	j.ShowsGitSettings = j.rule.traits&gitSettings != 0 && (len(j.operands) == 0 || j.names[0] == "remote" || j.has("--get-regexp", "--regexp") || strings.HasSuffix(j.operands[0], "url"))
	j.Lists = j.Lists || j.rule.traits&(lists|prints) != 0
	j.Relays = j.rule.traits&relays != 0 && len(j.Files) == 0 && !j.has("-o", "--only-matching")
	j.addSynonyms()
	j.Remote = j.rule.traits&remote != 0
	if j.Class == action.Device {
		flash := j.flash
		flash.Operation = j.rule.kind.operation
		flash.Erase = j.rule.traits&erases != 0 || flash.Operation == "erase"
		j.Flash, j.Exact = &flash, j.rule.traits&exact != 0 || j.leaf() == unknown
	}
}

// noticePhrases applies what cuts across the tables: previews, look-ups, secrets and outward acts.
func (j *judgement) noticePhrases() {
	previews := j.lowerPreview()
	help := previews && j.asksHelp()
	// A package manager hands such options on to the script.
	if !previews || scriptRunners.Has(j.Program) {
		j.noticeTasks()
	}
	j.lowerLookUp()
	if p := j.says("secret", false); p != nil && !help {
		j.Reveals = cmp.Or(p.why, whyCredential)
	} else if j.rule.traits&verbs != 0 && !help && j.asksForCredential() {
		j.Reveals = whyCredential
	}
	j.LooksOutside = j.Class == action.Read && !help && (j.says("outward", false) != nil || j.says("lookup", true) != nil)
	if j.Class != action.Read && (!help || scriptRunners.Has(j.Program)) {
		j.Outward = cmp.Or(j.outward(), j.Outward)
	}
}

func (j *judgement) noteFilter() {
	has := func(t trait) bool { return j.rule.traits&t != 0 }
	j.Filter.PathGlobs, j.Filter.Follows = has(pathGlobs), has(follows)
	j.Filter.Ignores, j.Filter.Tracked = has(ignores) && !has(unignores), has(tracked) && !has(unignores)
	passed := func(names string) bool {
		return slices.ContainsFunc(j.options, func(o given) bool { return slices.Contains(strings.Fields(names), o.name) })
	}
	summarizes := passed("--stat --numstat --shortstat --dirstat --summary --compact-summary --raw") && !passed("-p -u -U --patch --unified --patch-with-stat")
	j.OpensChanged = has(diffs) && !summarizes && !passed("--name-only --name-status --quiet --cached --staged --no-index") || has(stages) && !passed("-n --dry-run")
	j.OpensNew = j.OpensChanged && has(stages) && !passed("-u --update")
	if has(shallow) && !has(deep) {
		j.Filter.Depth = 1
	}
}
