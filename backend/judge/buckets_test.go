package judge

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"byleave/backend/action"
)

func TestTheIndexFindsEveryRuleThatMatches(t *testing.T) {
	words := func(t *rapid.T, label string, first []string, rest ...string) []string {
		return append([]string{rapid.SampledFrom(first).Draw(t, label)}, rapid.SliceOfN(rapid.SampledFrom(rest), 0, 6).Draw(t, label)...)
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			command := words(t, "command", []string{"git", "/bin/Git", action.UnknownWord}, "a", "A", "b", "-f", "-", action.UnknownWord)
			part := &action.Part{
				Kind: action.KindFetch, Words: command, Spellings: [][]string{command},
				Hosts: []string{strings.Join(words(t, "host", []string{"a", "ab"}, ".a", ".b", "b"), "")},
			}
			for _, rule := range []Rule{
				{Target: TargetCommand, Terms: words(t, "pattern", []string{"git", "/bin/Git", "g*", "*"}, "a", "A", "b", "-f", "-*", "*", "a*")},
				{Target: TargetHost, Terms: []string{strings.Join(words(t, "hosts", []string{"a", "*"}, ".a", ".b", "b", "*", ".*"), "")}},
			} {
				matches := rule.restricts(part, false) || rule.restricts(part, true) || rule.allows(part) && !slices.Contains(command, action.UnknownWord)
				if matches && !slices.ContainsFunc(partBuckets(part), func(b bucket) bool { return slices.Contains(rule.buckets(), b) }) {
					t.Fatalf("%q is not found for %q, %q", rule.Terms, command, part.Hosts)
				}
			}
		}
	})
}
