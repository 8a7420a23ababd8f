package classify

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/classify/program"
)

// input is a command's standard input.
type input struct {
	source inputSource
	// text is a here-document's body, or what is known of a pipe's content.
	text string
	// file is the name of the file that it is.
	file string
	// stated is set when text is all there is, with nothing expanded.
	stated bool
	// listed is set when it holds only names that a listing put out, and empty when it holds nothing.
	listed, empty bool
}

type inputSource uint8

const (
	// fromNowhere is the agent's own input, where anything may be typed later.
	fromNowhere inputSource = iota
	fromText
	fromFile
	fromPipe
)

// statementText is a simple command as written, with its here-documents but without its neighbours.
func statementText(sc *scope, stmt *syntax.Stmt) string {
	end := stmt.Pos()
	if stmt.Cmd != nil {
		end = stmt.Cmd.End()
	}
	var documents []string
	for _, redirect := range stmt.Redirs {
		if redirect.Word.End().After(end) {
			end = redirect.Word.End()
		}
		if redirect.Hdoc != nil {
			documents = append(documents, textOf(sc, redirect.Hdoc.Pos(), redirect.Hdoc.End()))
		}
	}
	text := textOf(sc, stmt.Pos(), end)
	if documents == nil {
		return text
	}
	return strings.Join(append([]string{text}, documents...), "\n")
}

// redirectCompound adds a part for the redirections of a block or a loop, which its commands inherit.
func (j *job) redirectCompound(sc *scope, stmt *syntax.Stmt) {
	c := j.newCommand(sc, statementText(sc, stmt))
	c.key.add('t', c.part.Text)
	c.key.inexact = c.key.inexact || strings.ContainsAny(c.part.Text, "$`")
	secrets := len(j.expandedSecrets)
	for _, redirect := range stmt.Redirs {
		c.redirect(sc, redirect)
	}
	// Any command inside may print what it is given.
	c.secrets, c.runsCode, c.compound = j.takeSecrets(secrets), true, true
	c.run(nil, nil)
	sc.input, sc.context = c.inner.input, c.key.digest()
}

func (c *command) redirect(sc *scope, redirect *syntax.Redirect) {
	descriptor := ""
	if redirect.N != nil {
		descriptor = redirect.N.Value
	}
	c.key.add('>', descriptor+redirect.Op.String())
	if strings.HasPrefix(descriptor, "{") { // assigns to a variable
		sc.assign(strings.Trim(descriptor, "{}"), word{text: program.Unknown, dynamic: true}, true)
		raise(&c.part, action.Write, whyRiskySetting)
	}
	var in input
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		in = c.takeText(c.expandDocument(sc, redirect))
		in.stated = in.stated && redirect.Op == syntax.Hdoc // leading tabs are still in the text
	case syntax.WordHdoc:
		in = c.takeText(c.expandValue(sc, redirect.Word))
	default:
		in = c.redirectFile(sc, redirect)
	}
	if in.source != fromNowhere && (descriptor == "" || descriptor == "0") {
		c.inner.input = in
	}
}

func (c *command) takeText(body word) input {
	c.key.addWord(body)
	return input{source: fromText, text: body.text, stated: !body.dynamic, listed: body.dynamic && !body.madeUp, empty: strings.TrimSpace(body.text) == ""}
}

func (c *command) redirectFile(sc *scope, redirect *syntax.Redirect) (in input) {
	words := c.expandWords(sc, []*syntax.Word{redirect.Word})
	literally := true
	for _, w := range words {
		c.key.addWord(w)
		c.madeUp = c.madeUp || w.madeUp && redirect.Op == syntax.RdrIn
		literally = literally && !w.dynamic && w.pattern == ""
	}
	for _, name := range c.globbed(sc.origin, words) {
		duplicates := (redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut) && strings.Trim(name, "0123456789-") == ""
		socket := strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/")
		if n := redirect.N; n == nil && redirect.Op != syntax.RdrIn || n != nil && n.Value == "1" {
			c.discardsOutput = name == "/dev/null" && redirect.Op != syntax.RdrInOut && redirect.Op != syntax.DplIn
		}
		switch {
		case socket:
			raise(&c.part, action.Write, program.WhyNetwork)
			c.part.Hosts = append(c.part.Hosts, program.Host(name[len("/dev/tcp/"):]))
			c.partial, c.strays, in.source = true, true, fromPipe
		case redirect.Op == syntax.DplIn, redirect.Op == syntax.RdrIn && (strings.HasPrefix(name, "/dev/fd/") || name == "/dev/stdin"):
			in.source, in.listed = fromPipe, redirect.Op == syntax.RdrIn && c.output.listed
		case duplicates:
		case redirect.Op == syntax.RdrIn:
			c.touch(sc.origin, []program.File{{Name: name, Role: program.Read}}, &program.Effect{})
			in.source, in.file, in.empty = fromFile, name, name == "/dev/null"
		case !program.IsSink(name):
			role := program.Write
			switch redirect.Op {
			case syntax.RdrInOut:
				role, in.source = program.Update, fromFile
			case syntax.AppOut, syntax.AppAll:
				role = program.Append
			default:
			}
			raise(&c.part, action.Write, "writes to a file")
			c.touch(sc.origin, []program.File{{Name: name, Role: role}}, &program.Effect{})
			c.partial, c.strays = true, c.strays || !literally
			c.truncatesUnknown = c.truncatesUnknown || role == program.Write && strings.Contains(name, program.Unknown)
			c.redirected = append(c.redirected, name)
		}
	}
	return in
}

// takeInput judges standard input where the program runs it.
func (c *command) takeInput() {
	language, in := c.innermost.Input, c.inner.input
	if c.innermost.SendsInput && c.spend(len(in.text)) {
		var effect program.Effect
		if effect.Inspect(program.Request, in.text); in.file != "" {
			effect.Inspect(program.Request, c.body(in.file))
		}
		raise(&c.part, effect.Class, effect.Why)
	}
	if language == "" {
		return
	}
	c.partial = true
	c.inner.input = input{}
	switch {
	case in.source == fromNowhere:
		c.key.inexact = true
	case in.source == fromPipe && (language == program.Shell || language == program.Code && in.text == ""):
		raise(&c.part, action.Destructive, program.WhyOpaque)
	case in.text == "" || !c.spend(len(in.text)):
	case language == program.Shell:
		c.runScript(in.text)
	default:
		var effect program.Effect
		effect.Inspect(language, in.text)
		raise(&c.part, effect.Class, effect.Why)
		c.touch(c.inner.origin, effect.Files, &effect)
		c.takeFacts(&effect)
		c.runsCode = c.runsCode || language == program.Code && strings.Contains(in.text, program.Unknown)
	}
}
