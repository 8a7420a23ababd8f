package inline

import (
	"regexp"
	"strings"
	"sync"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// mutationStart finds a mutation, which may follow comments and other operations.
var mutationStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[}\n\r])[\s,\x{feff}]*mutation\b`)
})

// GraphQL returns the class of a document. A mutation is judged by the names of the fields that it calls.
func GraphQL(text string) action.Class {
	if !strings.Contains(text, "mutation") {
		return action.Read
	}
	at := mutationStart().FindStringIndex(text)
	if at == nil {
		return action.Read
	}
	_, fields, _ := strings.Cut(text[at[1]:], "{")
	for call := range strings.SplitSeq(fields, "(") {
		name := strings.TrimSpace(call)
		name = name[strings.LastIndexAny(name, " \t\n{}:")+1:]
		if len(name) <= maxNameBytes && verb.OfName(verb.Split(name)).Class == action.Destructive {
			return action.Destructive
		}
	}
	return action.Write
}
