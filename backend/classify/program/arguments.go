package program

import (
	"slices"
	"strings"

	"byleave/backend/classify/verb"
)

// commonOptions are the long options of programs marked harmless.
var commonOptions = verb.NewSet(`all almost-all human-readable si recursive reverse sort time time-style full-time directory classify
	color colour inode size group-directories-first ignore hide format dereference no-dereference indicator-style quoting-style width
	lines bytes chars words max-line-length quiet silent verbose follow retry pid zero zero-terminated null null-data number number-nonblank
	squeeze-blank show-all show-ends show-tabs show-nonprinting delimiter delimiters fields characters complement only-delimited
	output-delimiter serial delete squeeze-repeats separator spaces tabs total summarize max-depth apparent-size block-size one-file-system
	exclude exclude-dir include threshold inodes local print-type type exclude-type output portability printf terse file-system
	canonicalize canonicalize-existing canonicalize-missing no-newline relative-to relative-base logical physical suffix multiple
	extended-regexp fixed-strings basic-regexp perl-regexp ignore-case no-ignore-case word-regexp line-regexp invert-match count
	files-with-matches files-without-match only-matching no-messages byte-offset with-filename no-filename line-number line-buffered
	text binary binary-files label initial-tab no-group-separator group-separator context unified brief side-by-side new-file
	report-identical-files suppress-common-lines ignore-all-space ignore-space-change ignore-blank-lines strip-trailing-cr minimal
	new-line-format old-line-format unchanged-line-format changed-group-format unchanged-group-format check tag status strict warn
	ignore-missing decode wrap equal-width body-numbering nocheck-order check-order table to from user group groups name real
	kernel-name kernel-release kernel-version machine processor operating-system nodename pretty since no-headers no-header noheadings
	forest ppid full list-full list-name exact newest oldest mega giga kilo wide json fs paths list raw-output raw-input compact-output
	slurp null-input sort-keys join-output exit-status tab indent arg argjson help version
	author escape file-type hide-control-chars show-control-chars hyperlink kibibytes literal numeric-uid-gid no-group quote-name tabsize
	dereference-args separate-dirs count-links exclude-from sleep-interval max-unchanged-stats files0-from sync no-sync cached
	ignore-matching-lines ignore-tab-expansion ignore-trailing-space ignore-file-name-case expand-tabs normal ed rcs left-column
	show-c-function show-function-line speed-large-files starting-file unidirectional-new-file line-format suppress-blank-empty
	number-width number-separator number-format starting-line-number line-increment header-numbering footer-numbering section-delimiter
	join-blank-lines no-renumber canonical one-byte-octal one-byte-char one-byte-hex two-bytes-hex length skip no-squeezing
	address-radix skip-bytes read-bytes output-duplicates endian strings print-bytes ignore-initial header initial first-only goal
	split-only uniform-spacing crown-margin prefix columns output-separator table-columns table-right fillrows before regex
	truncate-set1 ignore-garbage algorithm untagged base64 field padding round grouping no-symlinks strip dereference-recursive devices
	slurpfile rawfile args jsonargs ascii-output color-output monochrome-output raw-output0 seq stream unbuffered radix encoding
	print-file-name hardware-platform boot heading login runlevel short description release codename id seconds lohi gibi mebi
	cols rows tree bus parse extended online offline ascii output-all nodeps topology perms scsi target source show-pids show-parents arguments
	headers file-header program-headers section-headers sections segments symbols syms dynamic relocs notes demangle
	skip-alias read-alias year monday sunday three julian week months basename existing limit statistics regexp`)

// given is an option as it was passed.
type given struct {
	name, value string
	role        Role
	// late is set when it follows an operand.
	known, late bool
	// at is the command that it was passed to.
	at *command
}

// arguments are a call's words, sorted by what the tables know.
type arguments struct {
	// path is the program and its subcommands; names are their words.
	path     []*command
	names    []string
	options  []given
	operands []string
	// doubtful marks, by index, the operands that may be an unknown option's value.
	doubtful []int
	// tail is what follows the last subcommand.
	tail []string
	// fromOperand is the tail from its first operand on.
	fromOperand []string
	// unproved is set by an option that is unknown, or a word that may become one.
	unproved bool
	dashes   bool
}

func (a *arguments) leaf() *command { return a.path[len(a.path)-1] }

func (a *arguments) parse(words []string) {
	a.tail = words
	afterUnknown := false
	for len(words) > 0 {
		word, leaf := words[0], a.leaf()
		if len(a.operands) == len(a.doubtful) {
			a.fromOperand = words
		}
		words = words[1:]
		switch {
		case leaf.base.traits&literal != 0 && (len(a.operands) > 0 || !leaf.declares(word) && !strings.HasPrefix(word, Unknown)):
			a.operands = append(a.operands, word)
		case word == "--" && !a.dashes:
			a.dashes = true
		case len(word) > 1 && word[0] == '-' && !a.dashes:
			before := len(a.options)
			words = a.parseOption(word, words)
			if leaf.base.traits&ordered != 0 && len(a.operands) > 0 {
				a.demote(word, before)
			}
			last := a.options[len(a.options)-1]
			afterUnknown = !last.known && last.value == ""
			continue
		case leaf.subcommands[word] != nil && len(a.operands) == len(a.doubtful) && !a.dashes:
			a.path, a.names = append(a.path, leaf.subcommands[word]), append(a.names, word)
			a.operands, a.doubtful, a.tail = nil, nil, words
		case leaf.base.roleOf(len(a.operands)).takesRest():
			a.operands = append(append(a.operands, word), words...)
			return
		default:
			if afterUnknown {
				a.doubtful = append(a.doubtful, len(a.operands))
			}
			if strings.HasPrefix(word, Unknown) && !a.dashes && leaf.base.traits&harmless == 0 {
				a.unproved = true
			}
			a.operands = append(a.operands, word)
		}
		afterUnknown = false
	}
}

// demote makes an operand of a word that only looks like options, so that it meets no condition.
func (a *arguments) demote(word string, firstOption int) {
	a.operands = append(a.operands, word)
	for i := firstOption; i < len(a.options); i++ {
		a.options[i].at = nil
	}
}

// declares reports whether word starts with one of the command's short options.
func (c *command) declares(word string) bool {
	_, ok := c.options[word[:min(len(word), 2)]]
	return ok
}

// parseOption reads one word of options, and returns the words that it left.
func (a *arguments) parseOption(word string, rest []string) []string {
	if word[1] == '-' || a.leaf().base.traits&wholeOptions != 0 {
		name, value, attached := strings.Cut(word, "=")
		o, known := a.lookUp(name)
		if o.role != "" && !attached && len(rest) > 0 {
			value, rest = a.nextValue(name, rest)
		}
		a.addOption(name, value, o, known)
		return rest
	}
	for i := 1; i < len(word); i++ {
		name := word[:2]
		if i > 1 {
			name = "-" + word[i:i+1]
		}
		o, known := a.lookUp(name)
		if o.role == "" && !o.attached {
			if i == 1 || !a.has(name) {
				a.addOption(name, "", o, known)
			}
			continue
		}
		value := word[i+1:]
		if value == "" && !o.attached && len(rest) > 0 {
			value, rest = a.nextValue(name, rest)
		}
		a.addOption(name, value, o, known)
		break
	}
	return rest
}

// nextValue takes the next word for an option's value. One that looks like an option proves
// nothing, since some values are optional: "journalctl -n --rotate". A pattern may look so.
func (a *arguments) nextValue(name string, words []string) (value string, rest []string) {
	value = words[0]
	letters := strings.TrimLeft(value, "-")
	if letters != value && letters != "" && letters[0] > '9' && name != "-e" && name != "--regexp" && a.leaf().base.traits&harmless == 0 {
		a.unproved = true
	}
	return value, words[1:]
}

func (a *arguments) addOption(name, value string, o option, known bool) {
	a.unproved = a.unproved || !known
	if !known && value != "" {
		o.role = Any
	}
	a.options = append(a.options, given{name: name, value: value, role: o.role, known: known, late: len(a.operands) > 0, at: a.leaf()})
}

func (a *arguments) lookUp(name string) (option, bool) {
	leaf := a.leaf()
	if o, ok := leaf.options[name]; ok {
		return o, true
	}
	if root := a.path[0]; root.base.traits&globalOptions != 0 {
		if o, ok := root.options[name]; ok {
			return o, true
		}
	}
	long, isLong := strings.CutPrefix(name, "--")
	return option{}, leaf.base.traits&harmless != 0 && (!isLong || commonOptions.Has(long))
}

// has reports whether any of the options was passed.
func (a *arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.options, func(o given) bool { return slices.Contains(names, o.name) })
}

// holds reports whether a rule of the command at applies.
func (a *arguments) holds(r *rule, at *command) bool {
	return !slices.ContainsFunc(r.when, func(when condition) bool { return !a.meets(when, at) })
}

// meets tests a condition against the options of one command or, if at is nil, of any.
func (a *arguments) meets(when condition, at *command) bool {
	met := when.atLeast > 0 && len(a.operands) >= when.atLeast
	for _, test := range when.options {
		met = met || slices.ContainsFunc(a.options, func(o given) bool { return (at == nil || o.at == at) && o.meets(test) })
	}
	for _, pattern := range when.operands {
		met = met || slices.ContainsFunc(a.operands, func(operand string) bool { return verb.Match(pattern, strings.ToLower(operand)) })
	}
	return met
}

// meets tests an option against "--name" or "--name=pattern".
func (o given) meets(test string) bool {
	name, pattern, valued := strings.Cut(test, "=")
	// Many programs take any unambiguous start of a long option.
	shortened := !o.known && len(o.name) > 3 && o.name[1] == '-' && strings.HasPrefix(name, o.name)
	return (o.name == name || shortened) && (!valued || verb.Match(pattern, strings.ToLower(o.value)))
}

func (r *rule) roleOf(operand int) Role {
	switch {
	case len(r.operands) > 0:
		return r.operands[min(operand, len(r.operands)-1)]
	case r.traits&harmless != 0:
		return Read
	}
	return Any
}
