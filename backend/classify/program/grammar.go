package program

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

const (
	// maxVerbDepth is how many operands may come before a verb, as in "gcloud a b c d delete".
	maxVerbDepth = 6
	// maxVerbBytes is the longest operand that is read as a verb.
	maxVerbBytes = 64
)

var (
	// deletingOptions make any program with the trait "verbs" destructive.
	deletingOptions = verb.NewSet("delete delete-all purge prune destroy wipe erase drop remove uninstall force-delete force-reset accept-data-loss")
	deletingWords   = verb.NewSet("delete purge destroy wipe erase uninstall")
	// qualifiers make such an option a setting, as in --no-delete or --delete-on-termination.
	qualifiers = verb.NewSet("no skip on auto protection policy retention enable disable allow prevent soft show list after")
	// forcedVerbs discard something when they need forcing.
	forcedVerbs = verb.NewSet("clean reset")
	// finalVerbs are followed by names, which may look like anything. The list is short
	// because most verbs also name some cloud service: "aws transfer", "az search".
	finalVerbs = verb.NewSet("create add get describe show install i clone new init apply set exec help generate")
)

// deletesByVerb reads a call as "program nouns… verb names…", the grammar of
// most cloud and service tools.
func (j *judgement) deletesByVerb() bool {
	for _, o := range j.options {
		if optionDeletes(o.name) && o.value != "false" && !j.erasesBoard(o.name) {
			return true
		}
	}
	if j.leaf() == unknown {
		// Its options may be whole words behind one dash, which were read as letters.
		if slices.ContainsFunc(j.tail, func(word string) bool {
			return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") && optionDeletes(word) && !j.erasesBoard(word)
		}) {
			return true
		}
		name := verb.Split(j.Program)
		if reading := verb.OfName(name); reading.Firm && reading.Class == action.Destructive && !strings.Contains(j.Program, ".") {
			return true
		}
		if slices.ContainsFunc(name, testWords.Has) {
			return false // its operands name tests
		}
	}
	for i, operand := range j.operands[:min(len(j.operands), maxVerbDepth)] {
		doubtful := slices.Contains(j.doubtful, i)
		if len(operand) > maxVerbBytes || j.erasesBoard(operand) || strings.ContainsAny(operand, " /.=\n") || doubtful && i+len(j.names) > 1 {
			continue
		}
		if forcedVerbs.Has(operand) && j.has("-f", "--force", "--all", "--hard", "-y", "--yes") {
			return true
		}
		if finalVerbs.Has(operand) && !doubtful {
			return false
		}
		words := verb.Split(operand)
		if reading := verb.OfName(words); reading.Class == action.Destructive && (reading.Firm || len(words) > 1 || i > 0 || operand == "trash") {
			return true
		}
	}
	return false
}

// optionDeletes also reads options such as --delete-topic and --cache-purge.
func optionDeletes(name string) bool {
	name = strings.TrimLeft(name, "-")
	if deletingOptions.Has(name) {
		return true
	}
	words := strings.Split(name[:min(len(name), maxVerbBytes)], "-")
	return slices.ContainsFunc(words, deletingWords.Has) && !slices.ContainsFunc(words, qualifiers.Has)
}

// erasesBoard reports whether word is the erase of a call that is already known to reach a board.
func (j *judgement) erasesBoard(word string) bool {
	return j.Class == action.Device && strings.HasPrefix(strings.TrimLeft(word, "-"), "erase")
}

var testWords = verb.NewSet("test tests runtests")
