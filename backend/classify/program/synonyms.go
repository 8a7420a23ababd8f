package program

import (
	"slices"
	"strings"

	"byleave/backend/classify/verb"
)

// addSynonyms reads a line such as "rm : synonyms -r|-R|--recursive".
func (c *command) addSynonyms(subject, groups []string) {
	commands := []*command{c}
	for _, word := range subject {
		commands = descend(commands, strings.Split(word, "|"))
	}
	for _, target := range commands {
		for _, group := range groups {
			target.synonyms = append(target.synonyms, strings.Split(group, "|"))
		}
	}
}

// notePair takes one short and one long option that a line lists together for the same.
func (c *command) notePair(names []string) {
	if len(names) == 2 && len(names[0]) == 2 && strings.HasPrefix(names[1], "--") && !strings.Contains(names[1], "=") {
		c.synonyms = append(c.synonyms, names)
	}
}

// addSynonyms spells the call with every name of each option, so that a restriction may use any.
func (j *judgement) addSynonyms() {
	var others []string
	for _, at := range j.path {
		for _, group := range at.synonyms {
			if slices.ContainsFunc(group, func(name string) bool { return j.passes(at, name) }) {
				others = append(others, slices.DeleteFunc(slices.Clone(group), func(name string) bool { return name[0] != '-' || j.has(name) })...)
			}
		}
	}
	if len(others) == 0 {
		return
	}
	words := j.Plain
	if words == nil {
		words = j.call.Words
	}
	j.Synonymous = slices.Concat(words, others)
}

// passes reports whether a command was given an option, or an operand that matches a pattern such as +*.
func (j *judgement) passes(at *command, name string) bool {
	if name[0] != '-' {
		return slices.ContainsFunc(j.operands, func(operand string) bool { return verb.Match(name, operand) })
	}
	return slices.ContainsFunc(j.options, func(o given) bool {
		return (o.at == at || at.base.traits&globalOptions != 0) && o.meets(name)
	})
}
