package gate

import (
	"cmp"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/present"
)

const (
	answersConsidered = 500
	allowsToSuggest   = 3
	longestSuggestion = 3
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
// allowing and has not denied, most used first.
func (d *Desk) Suggestions() ([]Suggestion, error) {
	g := d.g
	answers, err := g.opts.Store.Answers(g.Status().Who, answersConsidered)
	if err != nil {
		return nil, err
	}
	type family struct{ project, stem string }
	allowed, denied := map[family][][]string{}, map[family]bool{}
	for _, row := range answers {
		if row.Kind != string(action.KindCommand) || row.Project == "" || row.Line != int64(judge.LineMode) {
			continue
		}
		command := action.Action{Kind: action.KindCommand, Command: row.Detail, Cwd: row.Project}
		// A command that the log cut short may not parse, and then teaches nothing.
		parts, _ := classify.Action(&command, classify.Env{Home: g.opts.Home, DataDir: g.opts.DataDir, Project: row.Project})
		for _, part := range parts {
			if part.Class != action.Write || len(part.Words) == 0 {
				continue
			}
			if key := (family{row.Project, strings.Join(present.Stem(part.Words), " ")}); row.Result == string(action.Allowed) {
				allowed[key] = append(allowed[key], part.Words)
			} else {
				denied[key] = true
			}
		}
	}
	patterns, err := d.Patterns()
	suggestions := []Suggestion{}
	for key, commands := range allowed {
		s := Suggestion{key.project, generalize(commands), len(commands)}
		covered := false
		for _, p := range patterns {
			words, _ := classify.Words(p.Label)
			covered = covered || p.Project == s.Project && judge.MatchWords(words, strings.Fields(s.Pattern))
		}
		if s.Allowed >= allowsToSuggest && s.Pattern != "" && !denied[key] && !covered {
			suggestions = append(suggestions, s)
		}
	}
	slices.SortFunc(suggestions, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(b.Allowed, a.Allowed), cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.Project, b.Project))
	})
	return suggestions, err
}

// generalize returns the pattern of the words that all commands start with, or "" if that is too wide.
func generalize(commands [][]string) string {
	prefix := commands[0][:min(len(commands[0]), longestSuggestion)]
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
