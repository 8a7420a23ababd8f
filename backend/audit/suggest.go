package audit

import (
	"cmp"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/judge"
	"byleave/backend/present"
)

const (
	allowsToSuggest = 3
	// SuggestedWords is the most words that a suggestion names.
	SuggestedWords = 3
)

// openEnded are programs and subcommands that run or send whatever follows them,
// so that a pattern ending at one would allow nearly anything.
var openEnded = strings.Fields(`-c -e -m bash bun bunx command curl deno dlx doas docker env exec git nice node nohup npx perl
	php podman python python3 ruby run sh ssh sudo time timeout uvx wget xargs zsh`)

// Suggestion is an Allow pattern that would have saved the person some cards.
type Suggestion struct {
	Project string `json:"project"`
	Pattern string `json:"pattern"`
	// Allowed counts the cards that it would have covered.
	Allowed int `json:"allowed"`
}

// Suggestions proposes Allow patterns from the commands that the person keeps
// allowing and has not denied, most used first. It leaves out what memory covers.
func (l *Log) Suggestions(who judge.Identity, memory *judge.Memory) ([]Suggestion, error) {
	answers, err := l.answers(who, answersWeighed)
	type family struct{ project, stem string }
	allowed, denied := map[family][][]string{}, map[family]bool{}
	for _, row := range answers {
		for _, part := range row.Parts.List() {
			if len(part.Words) == 0 {
				continue
			}
			if key := (family{cmp.Or(part.Project, row.Project), strings.Join(stem(part.Words), " ")}); row.Result == string(action.Allowed) {
				allowed[key] = append(allowed[key], part.Words)
			} else {
				denied[key] = true
			}
		}
	}
	suggestions := []Suggestion{}
	for key, commands := range allowed {
		s := Suggestion{key.project, generalize(commands), len(commands)}
		if s.Allowed >= allowsToSuggest && s.Pattern != "" && !denied[key] && memory.PatternFor(s.Project, strings.Fields(s.Pattern)) == "" {
			suggestions = append(suggestions, s)
		}
	}
	slices.SortFunc(suggestions, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(b.Allowed, a.Allowed), cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.Project, b.Project))
	})
	return suggestions, err
}

// Pattern returns the Allow pattern for the family that some commands belong to, or "" if there is none.
func Pattern(commands [][]string) string {
	stems := make([][]string, len(commands))
	for i, words := range commands {
		stems[i] = stem(words)
	}
	return generalize(stems)
}

// stem goes on past a word that names nothing yet, so that each of "npm run"'s scripts is a family of its own.
func stem(words []string) []string {
	n := len(present.Stem(words))
	for n < len(words) && slices.Contains(openEnded, words[n-1]) {
		n++
	}
	return words[:n]
}

// generalize returns the pattern of the words that all commands start with, or "" if that is too wide.
func generalize(commands [][]string) string {
	prefix := commands[0][:min(len(commands[0]), SuggestedWords)]
	for _, words := range commands {
		n := 0
		for n < len(prefix) && n < len(words) && prefix[n] == words[n] && action.CommandLine(words[n:n+1]) == words[n] {
			n++
		}
		prefix = prefix[:n]
	}
	for len(prefix) > 1 && strings.HasPrefix(prefix[len(prefix)-1], "-") {
		prefix = prefix[:len(prefix)-1]
	}
	if len(prefix) == 0 || slices.Contains(openEnded, prefix[len(prefix)-1]) {
		return ""
	}
	return strings.Join(prefix, " ") + " *"
}
