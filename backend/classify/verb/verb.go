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

var (
	conjunctions = NewSet("and or then")
	// lookVerbs settle a name that they start or end, as in "comment_list".
	lookVerbs = NewSet("list search read get")
	// lookNouns say "read" only while no verb stands beside them: "status_change" is none.
	lookNouns = NewSet("status info history logs stat stats statistics summary details metadata tree health overview docs compute forecast")
	// factNouns end the name of a read even after a word that could be a verb: "place_details".
	factNouns = NewSet("details info stats statistics")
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
	if follows(words, "factory", "reset") {
		return vocabulary()["wipe"]
	}
	var strictest Reading
	for len(words) > 0 {
		end := slices.IndexFunc(words, conjunctions.Has)
		if end < 0 {
			end = len(words)
		}
		if clause := ofClause(words[:end]); clause.Class.Rank() > strictest.Class.Rank() {
			// A word that opens a later clause is a verb: "check_and_fix".
			clause.Firm = clause.Firm || strictest.Class == action.Read && clause.Verb == words[0] && sideEffects.Has(clause.Verb)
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
			if words[0] != "undo" && (firm.Class != action.Read || i == len(words)-1) {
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
	case firm.Verb == "move" && sendsToBin(words):
		return known["archive"]
	case words[0] == "check" && checksInOrOut(words[1:]):
		return known["checkout"]
	case last == "log" && first.Verb == last && len(words) > 1: // "git_log", but not "log_work"
		return known["logs"]
	case first.Class == action.Destructive && (firm.Class != action.Read || firm.Verb != last):
		return first
	case firm.Class == action.Write && lookVerbs.Has(first.Verb) && last != firm.Verb:
		firm.Firm = false // "list_update_sets"
		return firm
	case firm.Class != "":
		return firm
	case first.Class == action.Write && first.Verb != words[0] && factNouns.Has(last):
		return known[last]
	case first.Class == action.Write && (last == "search" || slices.Contains(words, "to")): // "pin_to_list"
	case lookVerbs.Has(last):
		first = known[last]
		first.Firm = len(words) == 1 || last == "read"
	case known[last].Class == action.Destructive && first.Class != action.Read:
		return known[last]
	case known[last].Class == action.Write && (first.Verb != words[0] || lookNouns.Has(first.Verb)) && !lookVerbs.Has(first.Verb): // "chat_history_share"
		return known[last]
	case lookVerbs.Has(first.Verb):
		first.Firm = first.Verb == words[0] && (last == "log" || known[last].Class.Rank() <= action.Read.Rank())
	}
	return first
}

// sendsToBin reports whether words say "to the trash" or the like.
func sendsToBin(words []string) bool {
	to := slices.Index(words, "to")
	return to >= 0 && slices.ContainsFunc(words[to:min(len(words), to+3)], bins.Has)
}

var bins = NewSet("trash bin archive recycle")

func checksInOrOut(rest []string) bool {
	return len(rest) > 0 && (rest[0] == "in" || rest[0] == "out" || rest[0] == "off")
}
