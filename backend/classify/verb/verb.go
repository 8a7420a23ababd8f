// Package verb reads the intent of a name such as "deletePage" or
// "terminate-instances", and of the sentence that describes it.
package verb

import (
	"slices"
	"strings"
	"unicode"

	"byleave/backend/action"
)

// Reading is what some words say. The zero value says nothing either way.
type Reading struct {
	Class action.Class
	// Verb is the word that decided.
	Verb string
	// Firm is set when the words leave no real doubt.
	Firm bool
}

const (
	// maxSentenceBytes bounds how much of a description is read.
	maxSentenceBytes = 300
	// maxLeadWords is how far into a sentence its main verb may stand.
	maxLeadWords = 8
)

var (
	conjunctions = NewSet("and or then")
	// lookVerbs settle a name that they start or end, as in "comment_list".
	lookVerbs = NewSet("list search read get")
	// notMainVerbs open descriptions without saying what the tool does.
	notMainVerbs = NewSet("use call perform make new run execute")
)

// Split cuts a name into lower-case words at punctuation and changes of case.
func Split(name string) []string {
	words := make([]string, 0, 6)
	start := -1
	var previous rune
	for i, r := range name {
		letter := unicode.IsLetter(r)
		// "HTTPDelete" breaks before the capital that starts a lower-case run.
		hump := unicode.IsUpper(r) && (unicode.IsLower(previous) || i+2 < len(name) && isLower(name[i+1]) && isLower(name[i+2]))
		if start >= 0 && (!letter || hump) {
			words = append(words, strings.ToLower(name[start:i]))
			start = -1
		}
		if letter && start < 0 {
			start = i
		}
		previous = r
	}
	if start >= 0 {
		words = append(words, strings.ToLower(name[start:]))
	}
	return words
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

// OfName reads the words of a name, in any order. Where the name joins several
// verbs ("get_or_create"), the strictest counts.
func OfName(words []string) Reading {
	if slices.Contains(words, "drag") {
		return vocabulary()["drag"] // whatever follows, it drops nothing for good
	}
	var strictest Reading
	for len(words) > 0 {
		end := slices.IndexFunc(words, conjunctions.Has)
		if end < 0 {
			end = len(words)
		}
		if clause := ofClause(words[:end]); clause.Class.Rank() > strictest.Class.Rank() {
			strictest = clause
		}
		words = words[min(end+1, len(words)):]
	}
	return strictest
}

func ofClause(words []string) Reading {
	var first, firm Reading
	known := vocabulary()
	for i, word := range words {
		reading, ok := known[word]
		if !ok {
			continue
		}
		if first.Class == "" {
			first = reading
		}
		switch {
		case reading.Firm && reading.Class == action.Destructive:
			// In "get_delete_protection" it is only part of a noun.
			if firm.Class != action.Read || i == len(words)-1 {
				return reading
			}
		case reading.Firm && firm.Class == "":
			firm = reading
		}
	}
	if first.Class == "" {
		return first
	}
	last := words[len(words)-1]
	switch {
	case first.Class == action.Destructive && !lookVerbs.Has(last):
		return first
	case firm.Class == action.Write && lookVerbs.Has(first.Verb) && last != firm.Verb:
		firm.Firm = false // "list_update_sets"
		return firm
	case firm.Class != "":
		return firm
	case lookVerbs.Has(last):
		first = known[last]
		first.Firm = len(words) == 1 || last == "read"
	case known[last].Class == action.Destructive && first.Class != action.Read:
		return known[last]
	case lookVerbs.Has(first.Verb):
		first.Firm = known[last].Class.Rank() <= action.Read.Rank()
	}
	return first
}

// OfDescription reads the main verb of a description's first sentence, and any
// verb that "and" or "or" joins to it.
func OfDescription(text string) Reading {
	text = text[:min(len(text), maxSentenceBytes)]
	for _, stop := range []string{". ", ".\n", "\n\n"} {
		text, _, _ = strings.Cut(text, stop)
	}
	words := Split(text)
	var main Reading
	for i, word := range words {
		reading := inflected(word)
		switch {
		case reading.Class == "":
		case main.Class != "":
			joined := conjunctions.Has(words[i-1]) || words[i-1] == "optionally"
			// Plural nouns are joined too: "lists issues and updates".
			if joined && reading.Firm && main.Class == action.Read && reading.Class != action.Read && i+1 < len(words) {
				return Reading{Class: action.Write, Verb: reading.Verb}
			}
		case i >= maxLeadWords:
			return Reading{}
		case notMainVerbs.Has(reading.Verb):
			if reading.Verb == "run" || reading.Verb == "execute" {
				return runReading(words[i+1:], reading)
			}
		case reading.Class == action.Read && i > 0 && !reading.Firm && !lookVerbs.Has(reading.Verb) && reading.Verb != "query" && reading.Verb != "return":
			// Past the first word, "status" or "log" is a noun and proves nothing.
			return Reading{}
		default:
			main = reading
		}
	}
	return main
}

// runReading reads "run X": a write, unless X is said to be a search or read-only.
func runReading(object []string, run Reading) Reading {
	object = object[:min(len(object), 4)]
	if i := slices.Index(object, "only"); i > 0 && object[i-1] == "read" || slices.Contains(object, "search") {
		return vocabulary()["search"]
	}
	return run
}

// inflected looks a word up as it stands and as "deletes", "fetches" or "queries".
func inflected(word string) Reading {
	known := vocabulary()
	if reading, ok := known[word]; ok {
		return reading
	}
	for _, ending := range [][2]string{{"s", ""}, {"es", ""}, {"ies", "y"}} {
		if stem, ok := strings.CutSuffix(word, ending[0]); ok && known[stem+ending[1]].Class != "" {
			return known[stem+ending[1]]
		}
	}
	return Reading{}
}
