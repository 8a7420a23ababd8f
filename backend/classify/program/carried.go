package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/inline"
	"byleave/backend/classify/verb"
)

// commandOptions commonly take shell text, whatever the program.
var commandOptions = verb.NewSet("--run --command --cmd --exec --shell-command --script --scripts --commands --execute")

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
	j.noticeLaunched()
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

// launchWords come before the command that a launcher runs, as in "ddev exec rm x".
var launchWords = verb.NewSet("exec run ssh console shell sh develop execute x dlx rsh enter -c -C -x")

// noticeLaunched finds a known program among the leading words of one that may start it.
func (j *judgement) noticeLaunched() {
	root, _ := programs() // judge has checked the error
	launches, found := false, false
	for i, word := range j.tail[:min(len(j.tail), maxPhraseWords)] {
		first, rest, isLine := strings.Cut(word, " ")
		known, _ := root.find(path.Base(first))
		switch {
		case launchWords.Has(word):
			launches = true
		case finalVerbs.Has(word) && !launches:
			return
		case word == "env" && i == 0 && len(j.tail) > 1 && strings.HasPrefix(j.tail[1], "--"): // its own subcommand
		case known == unknown || !slices.Contains(j.operands, word):
		case isLine && launches && rest != "":
			j.inspectLine(word, j.depth)
		case !isLine && (launches || i+1 < len(j.tail) && (j.leaf() == unknown || scriptRunners.Has(j.Program))):
			// The first may be a folder or a machine that is named like a program.
			if j.inspectWords(j.tail[i:], j.depth); found {
				return
			}
			found = true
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
		e.Reveals, e.Outward = cmp.Or(e.Reveals, inner.Reveals), cmp.Or(e.Outward, inner.Outward)
		e.Variables = append(e.Variables, inner.Variables...)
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
		j.Raise(action.Destructive, whyRequest)
	}
}
