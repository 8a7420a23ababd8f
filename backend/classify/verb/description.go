package verb

import (
	"slices"
	"strings"

	"byleave/backend/action"
)

// maxSentenceBytes bounds how much of a description is read.
const maxSentenceBytes = 300

var (
	// fillers may stand before a description's main verb.
	fillers = NewSet(`a an the this that which it is can be will to for you your use used uses call tool function endpoint api method
		allows allow lets enables helps user users agent perform performs make makes permanently bulk batch recursively quickly
		efficiently safely automatically immediately completely soft hard force directly only deprecated beta experimental`)
	// lookObjects turn "run" or "execute" into a read.
	lookObjects = NewSet("select search readonly")
)

// OfDescription reads the verb that opens a description, and any that "and" or
// "or" joins to it. A verb further in proves nothing: it may be a noun, or
// tell only what comes back.
func OfDescription(text string) Reading {
	words := Opening(text)
	if len(words) == 0 {
		return Reading{}
	}
	main, rest := inflected(words[0]), words[1:]
	if main.Verb == "run" || main.Verb == "execute" {
		object := rest[:min(len(rest), 4)]
		if only := slices.Index(object, "only"); only > 0 && object[only-1] == "read" || slices.ContainsFunc(object, lookObjects.Has) {
			main = vocabulary()["search"]
		}
	}
	switch {
	case (main.Verb == "move" || main.Verb == "send") && sendsToBin(rest), main.Class == action.Write && strings.Contains(text[:min(len(text), maxSentenceBytes)], "will be lost"):
		return vocabulary()["archive"]
	case main.Verb == "check" && checksInOrOut(rest):
		return vocabulary()["checkout"]
	case main.Class == action.Destructive && strings.HasPrefix(strings.TrimSpace(text), "Permanently"):
		return vocabulary()["delete"]
	case main.Class.Rank() > action.Read.Rank():
		return main
	}
	for i := 1; i < len(words); i++ {
		joined := conjunctions.Has(words[i-1]) || words[i-1] == "optionally"
		// Without an object it may be a plural noun: "lists issues and updates".
		if other := inflected(words[i]); joined && other.Firm && other.Class != action.Read && i+1 < len(words) && other.Verb != "use" {
			return Reading{Class: action.Write, Verb: other.Verb}
		}
	}
	main.Firm = main.Firm || lookVerbs.Has(main.Verb)
	return main
}

// Opening returns the words of a description's first sentence, from its main verb on.
func Opening(text string) []string {
	text = strings.TrimSpace(text[:min(len(text), maxSentenceBytes)])
	// Servers put labels first: "Notion | …", "[Beta] …", "Purpose: …".
	if i := strings.IndexAny(text, "|]:>"); i >= 0 && strings.Count(text[:i], " ") <= 2 {
		if label := Split(text[:i]); len(label) == 0 || inflected(label[0]).Class == "" || text[0] == '[' {
			text = strings.TrimSpace(text[i+1:])
		}
	}
	for _, stop := range []string{". ", ".\n", "\n\n"} {
		text, _, _ = strings.Cut(text, stop)
	}
	words := Split(text)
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
