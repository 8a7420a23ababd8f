package verb

import (
	"strings"

	"byleave/backend/action"
)

// maxSentenceBytes bounds how much of a description is read.
const maxSentenceBytes = 300

var (
	// fillers may stand before a description's main verb.
	fillers = NewSet(`a an the this that which it is can be will to for you your use used uses call tool function endpoint api method
		allows allow lets enables helps user users agent perform performs make makes permanently bulk batch recursively quickly
		efficiently safely automatically immediately completely soft hard force directly only deprecated beta experimental
		instantly intelligently securely manually also`)
	// objectOpeners show that the word before them is a verb.
	objectOpeners = NewSet("a an the it them its their one all each your")
	clauseOpeners = NewSet("given if when from with in on at by using after before")
	// sideEffects are changes that a looking tool may own up to after its main verb.
	sideEffects = NewSet(`create mark delete remove save write send update modify mutate overwrite clear reset consume start trigger
		store archive acknowledge assign claim lock install register upload post publish fix repair apply provision charge`)
	// modals make what follows a possibility, as in "who can edit or delete it".
	modals = NewSet("can could may to who whether if before not without never")
)

// OfDescription reads the verb that opens a description, and the changes that
// it adds to a read. Other verbs further in prove nothing: they may be nouns.
func OfDescription(text string) Reading {
	sentence, later := firstSentence(text)
	words := withoutFillers(Split(sentence))
	if len(words) == 0 {
		return Reading{}
	}
	main := inflected(words[0])
	if main.Class == "" && strings.Contains(sentence, "for "+words[0]) { // "A tool for searching …"
		main = participle(words[0])
	}
	main = inPhrase(main, words[1:])
	switch {
	case main.Class == action.Write && strings.Contains(text[:min(len(text), maxSentenceBytes)], "will be lost"):
		return vocabulary()["archive"]
	case main.Class == action.Destructive && strings.HasPrefix(strings.TrimSpace(text), "Permanently"):
		return vocabulary()["delete"]
	case main.Class.Rank() > action.Read.Rank():
		return main
	}
	if listsChange(sentence, words) || ownsUp(later) {
		return Reading{Class: action.Write, Firm: true}
	}
	if joined := joinedChange(words); joined.Class != "" {
		return joined
	}
	main.Firm = main.Firm || lookVerbs.Has(main.Verb)
	return main
}

// listsChange finds a change in an opening run of verbs: "List, create or close tabs".
func listsChange(sentence string, words []string) bool {
	_, after, _ := strings.Cut(strings.ToLower(sentence), words[0])
	listed := strings.IndexAny(strings.TrimLeft(after, " "), ",/&") == 0
	if !listed && (len(words) < 2 || !conjunctions.Has(words[1])) {
		return false
	}
	for i := 1; i < len(words); i++ {
		reading := inflected(words[i])
		switch {
		case conjunctions.Has(words[i]):
		case reading.Class == "":
			return false
		case reading.Class != action.Read && !presents.Has(reading.Verb):
			return true
		case conjunctions.Has(words[i-1]):
			return false // the last of the list; its object follows
		}
	}
	return false
}

// presents verbs tell how a read gives its result.
var presents = NewSet("use generate convert format process open load verify test scan resolve")

// joinedChange finds a change later in the first sentence. It is firm only
// where an object shows that it is a verb: "gets mail and marks it as read".
func joinedChange(words []string) (found Reading) {
	possible := false
	for i := 1; i+1 < len(words); i++ {
		possible = possible || modals.Has(words[i-1])
		joined := conjunctions.Has(words[i-1]) || words[i-1] == "optionally" || words[i-1] == "automatically"
		other, continuous := inflected(words[i]), false
		if other.Class == "" {
			other, continuous = participle(words[i]), true
		}
		pronoun := words[i+1] == "it" || words[i+1] == "them" || words[i+1] == "one"
		paired := continuous && i > 1 && participle(words[i-2]).Class == action.Read // "reading or changing"
		switch {
		case other.Class.Rank() <= action.Read.Rank():
		case !possible && sideEffects.Has(other.Verb) && (joined && (objectOpeners.Has(words[i+1]) || paired) || continuous && pronoun):
			return Reading{Class: action.Write, Verb: other.Verb, Firm: true}
		case joined && other.Firm && other.Verb != "use" && (!continuous || sideEffects.Has(other.Verb)):
			found = Reading{Class: action.Write, Verb: other.Verb}
		}
	}
	return found
}

// ownsUp reports whether a later sentence states a change: "Also marks them as read."
// A bare imperative does not count, since it is advice to the caller.
func ownsUp(text string) bool {
	for sentence := range strings.SplitSeq(text, ". ") {
		all := Split(sentence[:min(len(sentence), 60)])
		words := withoutFillers(all)
		if len(words) < 2 {
			continue
		}
		reading := inflected(words[0])
		promised := len(all) > len(words) && all[len(all)-len(words)-1] == "will"
		if sideEffects.Has(reading.Verb) && (promised || reading.Verb != words[0] && objectOpeners.Has(words[1])) {
			return true
		}
	}
	return false
}

// OpensWithUnknownVerb reports whether a description starts with a verb that the
// lists lack. An object after it shows that, and so does a name that starts alike.
func OpensWithUnknownVerb(text, nameStart string) bool {
	sentence, _ := firstSentence(text)
	all := Split(sentence)
	words := withoutFillers(all)
	if skipped := len(all) - len(words); skipped > 0 && (all[skipped-1] == "a" || all[skipped-1] == "an") {
		return false // a noun: "Performs a fuzzy search"
	}
	if len(words) == 0 || inflected(words[0]).Class != "" || clauseOpeners.Has(words[0]) {
		return false
	}
	return len(nameStart) > 2 && strings.HasPrefix(words[0], nameStart) || len(words) > 1 && objectOpeners.Has(words[1])
}

func firstSentence(text string) (sentence, later string) {
	text = strings.TrimSpace(text[:min(len(text), maxSentenceBytes)])
	// Servers put labels first: "Notion | …", "[Beta] …", "Purpose: …".
	if i := strings.IndexAny(text, "|]:>"); i >= 0 && strings.Count(text[:i], " ") <= 2 {
		if label := Split(text[:i]); len(label) == 0 || inflected(label[0]).Class == "" || text[0] == '[' {
			text = strings.TrimSpace(text[i+1:])
		}
	}
	sentence = text
	for _, stop := range []string{". ", ".\n", "\n\n"} {
		sentence, _, _ = strings.Cut(sentence, stop)
	}
	return sentence, strings.ReplaceAll(text[len(sentence):], "\n", " ")
}

func withoutFillers(words []string) []string {
	for len(words) > 0 && fillers.Has(words[0]) {
		words = words[1:]
	}
	return words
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

// participle looks up "marking", "creating" or "resetting".
func participle(word string) Reading {
	stem, ok := strings.CutSuffix(word, "ing")
	if !ok || stem == "" {
		return Reading{}
	}
	for _, spelling := range []string{stem, stem + "e", stem[:len(stem)-1]} {
		if reading, ok := vocabulary()[spelling]; ok {
			return reading
		}
	}
	return Reading{}
}
