package program

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

//go:embed phrases/*.txt
var phraseFiles embed.FS

// maxPhraseWords is how many of a call's leading words a phrase can match.
const maxPhraseWords = 12

// phrase is one line of phrases/*.txt: a way to call a program that means what its file says.
type phrase struct {
	// words has the alternatives for each leading word.
	words        [][]string
	when, unless []condition
	why          string
}

// phrasebook finds phrases by their file's name and their program.
type phrasebook map[[2]string][]phrase

var phrases = sync.OnceValues(func() (phrasebook, error) { return loadPhrases(phraseFiles) })

func loadPhrases(files fs.FS) (phrasebook, error) {
	entries, err := fs.ReadDir(files, "phrases")
	book := phrasebook{}
	for _, entry := range entries {
		content, readErr := fs.ReadFile(files, "phrases/"+entry.Name())
		err = errors.Join(err, readErr)
		for line := range strings.Lines(string(content)) {
			line, why, _ := strings.Cut(line, "# ")
			fields := strings.Fields(line)
			if len(fields) == 0 {
				continue
			}
			p := phrase{why: strings.TrimSpace(why)}
			for _, field := range fields[1:] {
				field, negated := strings.CutPrefix(field, "!")
				switch when, ok := parseCondition(field); {
				case ok && negated:
					p.unless = append(p.unless, when)
				case ok:
					p.when = append(p.when, when)
				case negated:
					err = errors.Join(err, fmt.Errorf("%s: %q is not a condition", entry.Name(), field))
				default:
					p.words = append(p.words, strings.Split(field, "|"))
				}
			}
			for name := range strings.SplitSeq(fields[0], "|") {
				key := [2]string{strings.TrimSuffix(entry.Name(), ".txt"), name}
				book[key] = append(book[key], p)
			}
		}
	}
	return book, err
}

// says returns the first phrase of a file that the call matches, or nil. Unless
// surely is set, it passes over words that may be the value of an unknown option.
func (j *judgement) says(file string, surely bool) *phrase {
	book, _ := phrases() // judge has checked the error
	name, _, _ := strings.Cut(strings.TrimSuffix(strings.ToLower(j.Program), ".exe"), "@")
	candidates := book[[2]string{file, name}]
	for i := range candidates {
		p := &candidates[i]
		meets := func(when condition) bool { return j.meets(when, nil) }
		fails := func(when condition) bool { return !meets(when) }
		if j.spells(p.words, 0, surely) && !slices.ContainsFunc(p.when, fails) && !slices.ContainsFunc(p.unless, meets) {
			return p
		}
	}
	return nil
}

// actingWords are the verbs of cloud tools that the verb lists take for possible nouns.
var actingWords = verb.NewSet("deploy ssh scp call import export push sign connect attach reset sync release tag lock run-command download browse")

// spells matches patterns against the subcommands and operands from the one at index at.
func (j *judgement) spells(patterns [][]string, at int, surely bool) bool {
	if len(patterns) == 0 {
		return true
	}
	operand := at - len(j.names)
	if operand >= len(j.operands) || at > maxPhraseWords {
		return patterns[0][0] == "$" && (operand >= len(j.operands) || !surely)
	}
	var word string
	if operand < 0 {
		word = j.names[at]
	} else {
		word = j.operands[operand]
	}
	given := word
	word = strings.ToLower(word[:min(len(word), maxVerbBytes)])
	if patterns[0][0] == "**" {
		reading := verb.OfName(verb.Split(word))
		acts := actingWords.Has(word) || reading.Firm && reading.Class != action.Read
		return j.spells(patterns[1:], at, surely) || (!surely || !acts) && j.spells(patterns, at+1, surely)
	}
	if slices.ContainsFunc(patterns[0], func(pattern string) bool { return verb.Match(pattern, word) }) && (!surely || !j.mayBeValue(given)) && j.spells(patterns[1:], at+1, surely) {
		return true
	}
	return !surely && slices.Contains(j.doubtful, operand) && j.spells(patterns, at+1, surely)
}

// mayBeValue reports whether a word follows an option that may take it for its value.
func (j *judgement) mayBeValue(word string) bool {
	for i, other := range j.call.Words[1:] {
		if other == word && j.mayTakeValue(j.call.Words[i]) {
			return true
		}
	}
	return false
}

// PrintsSetup reports whether a call is a well-known one that prints shell settings for eval.
func PrintsSetup(words []string) bool {
	j, _, err := parseCall(Call{Words: words}, 0)
	return err == nil && j.says("setup", true) != nil
}
