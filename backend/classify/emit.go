package classify

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
)

func textOf(sc *scope, from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(sc.source))
	return sc.source[min(int(from.Offset()), end):end]
}

// remark adds a part for a piece of shell syntax that is no program.
func (j *job) remark(sc *scope, node syntax.Node, class action.Class, why string) {
	text := textOf(sc, node.Pos(), node.End())
	if n := len(j.parts); n > 0 && j.parts[n-1].Why == why && j.parts[n-1].Text == text {
		return
	}
	j.emitText(sc, text, class, why)
}

// emitText adds a part that is stated by its text alone.
func (j *job) emitText(sc *scope, text string, class action.Class, why string) {
	k := keyBuilder{inexact: strings.ContainsAny(text, "$`")}
	k.addDigest('c', sc.context)
	k.addDigest('s', sc.settings)
	k.add('t', text)
	digest := k.digest()
	part := action.Part{Kind: action.KindCommand, Class: class, Text: text, Why: why, Key: commandKey(digest)}
	j.situate(&part, sc.onThisMachine())
	j.emit(&part, digest)
}

// emit adds a part. A loop's rounds share one part for each command.
func (j *job) emit(part *action.Part, digest string) {
	if j.reading != nil {
		j.reading.weigh(part)
		return
	}
	if j.commands++; j.commands > MaxCommands {
		j.fail(fmt.Errorf("%w: it has more than %d commands", ErrLimit, MaxCommands))
	}
	j.noteUnseen(part)
	j.digests = append(j.digests, digest)
	j.changedFiles = j.changedFiles || part.Class != action.Read
	i, repeated := j.inLoop[part.Text]
	if !repeated {
		if j.inLoop != nil {
			j.inLoop[part.Text] = len(j.parts)
		}
		j.parts = append(j.parts, *part)
		return
	}
	first := &j.parts[i]
	absorb(first, part)
	first.ProjectEdit = first.ProjectEdit && part.ProjectEdit
	if first.Key != part.Key {
		first.Key, first.Words, first.Aliases = "", nil, nil
	}
}
