package program

import (
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/inline"
	"byleave/backend/classify/verb"
)

// commandOptions commonly take shell text, whatever the program.
var commandOptions = verb.NewSet("--run --command --cmd --exec --shell-command")

// noticeCarried finds the deleting statement or command that a program with no
// line for it is given to run. Words that a line calls text are passed over.
func (j *judgement) noticeCarried() {
	for _, o := range j.options {
		if o.role == Any {
			j.noticeText(o.name, o.value)
		}
	}
	for i, operand := range j.operands {
		if j.rule.roleOf(i) == Any {
			j.noticeText("", operand)
		}
	}
	for i, word := range j.tail {
		switch {
		case i+1 == len(j.tail):
		case word == "--":
			j.inspectWords(j.tail[i+1:], j.depth)
			return
		case commandOptions.Has(word):
			j.inspectLine(j.tail[i+1], j.depth)
		}
	}
}

func (j *judgement) noticeText(option, word string) {
	switch {
	case commandOptions.Has(option):
		j.inspectLine(word, j.depth)
	case !strings.Contains(word, " "):
		return
	}
	if inline.PlainlyDeletes(word) {
		j.Raise(action.Destructive, whyDatabase)
	}
}

// inspectLine raises the effect by the deleting commands of a shell line that is not parsed.
func (e *Effect) inspectLine(line string, depth int) {
	for piece := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		e.inspectWords(strings.Fields(piece), depth)
	}
}

func (e *Effect) inspectWords(words []string, depth int) {
	if depth >= maxCodeDepth {
		return
	}
	words = replaced(words, Unknown, "_")
	for layer := 0; len(words) > 0 && layer <= maxCodeDepth; layer++ {
		inner := judge(Call{Words: words}, depth+1)
		if inner.Class == action.Destructive {
			e.Raise(inner.Class, inner.Why)
		}
		for _, line := range inner.Scripts {
			e.inspectLine(line, depth+1)
		}
		words = inner.Wrapped
	}
}

// graphQL judges the document that "gh api graphql" sends as a field.
func graphQL(j *judgement) {
	if slices.ContainsFunc(j.options, func(o given) bool {
		document, ok := strings.CutPrefix(o.value, "query=")
		return ok && inline.GraphQL(document) == action.Destructive
	}) {
		j.Raise(action.Destructive, "asks a server to delete something")
	}
}
