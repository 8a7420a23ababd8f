package classify

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"byleave/backend/action"
	"byleave/backend/classify/program"
	"byleave/backend/classify/secret"
	"byleave/backend/classify/verb"
)

// someVariable stands for a variable whose name is computed.
const someVariable = "…"

// secretWork follows the variables that hold secrets through a text.
type secretWork struct {
	// expandedSecrets are the secret variables that words have used, and that no command has taken in yet.
	expandedSecrets []string
	// copiedSecrets gives the secret variable from which another got its value.
	copiedSecrets map[string]string
	// traces is set once the shell prints each command that it runs.
	traces bool
}

// addSecret adds a private part for something that is no file. An empty key cannot be remembered.
func (j *job) addSecret(sc *scope, text, why, key string) {
	if key != "" {
		key = "secret\x00" + key
	}
	part := action.Part{Kind: action.KindRead, Class: action.Read, Private: true, Text: text, Why: why, Key: key}
	if j.situate(&part, sc.onThisMachine()); j.firstSight(key + text) {
		j.private = append(j.private, part)
	}
}

func (j *job) firstSight(id string) bool {
	if j.seenPrivate == nil {
		j.seenPrivate = map[string]bool{}
	}
	seen := j.seenPrivate[id]
	j.seenPrivate[id] = true
	return !seen
}

// forgetShown takes back the secrets, other than files, that were added since there were so many private parts.
func (j *job) forgetShown(since int) {
	kept := slices.DeleteFunc(j.private[since:], func(p action.Part) bool {
		if p.Paths == nil {
			delete(j.seenPrivate, p.Key+p.Text)
		}
		return p.Paths == nil
	})
	j.private = j.private[:since+len(kept)]
}

func (j *job) showEnvironment(sc *scope) {
	key := "environment"
	if sc.remote {
		key = sc.remoteKey(key)
	}
	j.addSecret(sc, "the environment", "prints the environment, which may hold secrets", key)
}

func (j *job) showVariable(sc *scope, name string) {
	key := "$" + name
	if name == someVariable {
		key = ""
	} else if sc.remote {
		key = sc.remoteKey(key)
	}
	j.addSecret(sc, "$"+name, "prints a variable that may hold a secret", key)
}

// remoteKey keeps leave for this machine's variables apart from leave for another's.
func (sc *scope) remoteKey(key string) string {
	if sc.context == inexact || sc.context == "" {
		return ""
	}
	return key + "\x00" + sc.context
}

// secretIn returns the secret variable whose value a variable may have, or "".
func (j *job) secretIn(sc *scope, name string) string {
	value, assigned := sc.lookUp(name)
	switch {
	case strings.Contains(name, program.Unknown):
		return someVariable
	case value != program.Unknown:
		return ""
	case j.copiedSecrets[name] != "":
		return j.copiedSecrets[name]
	case secret.Name(name) && (!assigned || name != strings.ToLower(name)): // "for key in …" is the text's own
		return name
	}
	return ""
}

// noteSecret records an expansion that gives away some of a secret's value.
func (j *job) noteSecret(sc *scope, p *syntax.ParamExp) {
	if p.Param == nil || p.Length || p.Names != 0 || p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull) {
		return
	}
	name := p.Param.Value
	if p.Excl && p.Index == nil {
		name, _ = sc.lookUp(name)
	}
	if found := j.secretIn(sc, name); found != "" {
		j.expandedSecrets = append(j.expandedSecrets, found)
	}
}

// takeSecrets returns the secrets that were expanded since there were so many.
func (j *job) takeSecrets(since int) []string {
	since = min(since, len(j.expandedSecrets))
	taken := slices.Clone(j.expandedSecrets[since:])
	j.expandedSecrets = j.expandedSecrets[:since]
	return taken
}

// copySecrets notes that a variable gets its value from the secrets expanded since there were so many.
func (j *job) copySecrets(to string, since int) {
	for _, from := range j.expandedSecrets[min(since, len(j.expandedSecrets)):] {
		j.noteCopy(to, from)
	}
}

func (j *job) noteCopy(to, from string) {
	if j.copiedSecrets == nil {
		j.copiedSecrets = map[string]string{}
	}
	if earlier := j.copiedSecrets[to]; earlier != "" && earlier != from {
		from = someVariable // leave for one must not cover the other
	}
	j.copiedSecrets[to] = from
}

// silent programs show nothing of their words.
var silent = verb.NewSet("test [ : true false")

// noteSecrets adds a part for each secret that the command would show, other than a file's.
func (c *command) noteSecrets(digest string) {
	sc := &c.inner
	for _, name := range c.secrets {
		effect := &c.innermost
		// A program that only looks, or code, has nothing to do with a value but show it.
		if c.traces || effect.Shows && !silent.Has(effect.Program) || c.runsCode {
			c.showVariable(sc, name)
		} else if effect.Program != "" && c.part.Class != action.Read {
			c.actOutward("uses credentials")
		}
	}
	for _, name := range c.variables {
		if found := c.secretIn(sc, name); found != "" && (!c.discardsOutput || c.innermost.Program != "printenv" || len(c.wrappers) > 0) {
			c.showVariable(sc, found)
		}
	}
	switch {
	case c.reveals == program.WhyEnvironment && !sc.remote, c.innermost.Program == "envsubst" && c.redirected == nil:
		c.showEnvironment(sc)
	case c.reveals != "":
		c.addSecret(sc, "the output of "+c.part.Text, c.reveals, commandKey(digest))
	}
	if c.opensMadeUp {
		c.addSecret(sc, "a file whose name is computed", "reads a file whose name is settled only when it runs, and which may hold secrets", "")
	}
	if c.innermost.ShowsGitSettings && !sc.remote {
		r := reach{job: c.job, part: &c.part, from: sc.origin}
		for _, dir := range sc.dirs {
			for _, file := range c.finder.GitSettings(c.finder.Resolve(dir)) {
				r.read(file, program.Read, true)
			}
		}
	}
}

// printsVariables judges export, declare and their kin where they print.
func (j *job) printsVariables(sc *scope, cmd *syntax.DeclClause) {
	options, names := "", []string{}
	for _, assign := range cmd.Args {
		switch {
		case assign.Name != nil:
			names = append(names, assign.Name.Value)
		case strings.HasPrefix(assign.Value.Lit(), "-"):
			options += assign.Value.Lit()
		default:
			names = append(names, program.Unknown)
		}
	}
	if len(names) == 0 && !strings.ContainsAny(options, "fF") && cmd.Variant.Value != "local" {
		j.showEnvironment(sc)
	}
	for _, name := range names {
		if found := j.secretIn(sc, name); found != "" && strings.Contains(options, "p") {
			j.showVariable(sc, found)
		}
	}
}

var (
	// telltaleNames are private in some folders, and telltaleFormats under some names.
	telltaleNames   = verb.NewSet("credentials config token auth.json hosts.yml config.json settings.json config.toml environ")
	telltaleFormats = verb.NewSet(".json .toml .yaml .yml .local .production .properties .vars .ini .conf")
)

// mayHideSecret reports whether what is known of a computed name leaves room for a private file.
func mayHideSecret(name string, role program.Role) bool {
	base := path.Base(name)
	at := strings.LastIndex(base, program.Unknown)
	if at < 0 {
		return reachesBelow(role) && path.Ext(base) == "" || telltaleNames.Has(base)
	}
	format := path.Ext(base[at:])
	return len(format) < 2 || telltaleFormats.Has(format) || format == ".pem" || format == ".key"
}
