package verb

import (
	"slices"

	"byleave/backend/action"
)

// objectReach is how many words after a verb can be its object.
const objectReach = 4

var (
	// lookPhrases list the objects that make a verb only look.
	lookPhrases = map[string]Set{
		"run":      queryObjects,
		"execute":  queryObjects,
		"capture":  NewSet("accessibility"),
		"convert":  NewSet("time timezone timezones timestamp units coordinates address"),
		"resolve":  NewSet("name names hostname"),
		"scan":     NewSet("keys for"),
		"test":     NewSet("if whether connection connectivity"),
		"generate": NewSet("uuid"),
		"verify":   NewSet("if whether that signature signed connection connectivity"),
	}
	statementVerbs = NewSet("insert update delete replace write ddl dml")
	queryObjects   = NewSet("select search searches readonly find prom promql trace jql soql log")

	// changePhrases list the objects that make a looking verb do more.
	changePhrases = map[string]Set{
		"display":  NewSet("notification dialog popup toast"),
		"show":     NewSet("dialog popup toast"),
		"provide":  NewSet("input feedback answer consent"),
		"print":    NewSet("document label receipt job"),
		"recall":   NewSet("email message"),
		"identify": NewSet("traits"),
		"list":     NewSet("sale"),
	}
)

// inPhrase corrects the reading of a description's main verb by the words after it.
func inPhrase(main Reading, rest []string) Reading {
	object := rest[:min(len(rest), objectReach)]
	has := func(phrases map[string]Set) bool {
		set, listed := phrases[main.Verb]
		return listed && slices.ContainsFunc(object, set.Has)
	}
	switch {
	case main.Verb == "start" && len(rest) > 0 && rest[0] == "here": // advice to the caller
		return Reading{}
	case main.Class == action.Write && (follows(rest, "discarding", "all") || follows(rest, "be", "lost")):
		return vocabulary()["archive"]
	case main.Class == action.Write && slices.ContainsFunc(rest, statementVerbs.Has): // "Runs SELECT/INSERT …"
	case has(lookPhrases), (main.Verb == "run" || main.Verb == "execute") && follows(object, "read", "only"):
		return Reading{Class: action.Read, Verb: main.Verb, Firm: true}
	case has(changePhrases), main.Class == action.Read && len(object) > 1 && follows(object[:2], "a", "new"):
		return Reading{Class: action.Write, Verb: main.Verb}
	case main.Verb == "return" && len(rest) > 0 && rest[0] == "to":
		return vocabulary()["navigate"]
	case (main.Verb == "move" || main.Verb == "send") && sendsToBin(rest):
		return vocabulary()["archive"]
	case main.Verb == "check" && checksInOrOut(rest):
		return vocabulary()["checkout"]
	}
	return main
}

func follows(words []string, first, second string) bool {
	i := slices.Index(words, second)
	return i > 0 && words[i-1] == first
}
