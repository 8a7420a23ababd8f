package judge

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// allows reports whether an Allow covers the whole part. It is strict where
// restricts is generous: exact words and case, and every path or host.
func (r *Rule) allows(p *action.Part) bool {
	switch r.Target {
	case TargetTool:
		return p.Kind == action.KindTool && r.anyTerm(matchText, p.Connector+"/"+p.Tool)
	case TargetCommand:
		return p.Words != nil && MatchWords(r.Terms, p.Words)
	case TargetPath:
		return (p.Kind == action.KindRead || p.Kind == action.KindEdit) &&
			every(p.Paths, func(f action.Path) bool { return r.anyTerm(matchPath, slashed(f.Resolved)) })
	case TargetHost:
		return p.Kind == action.KindFetch && every(p.Hosts, func(h string) bool { return r.anyTerm(folded(matchText), h) })
	}
	return false
}

// restricts reports whether an Ask or a Deny touches the part. With suppose, a
// word that is settled only at run time counts as whatever the rule names.
func (r *Rule) restricts(p *action.Part, suppose bool) bool {
	switch r.Target {
	case TargetTool:
		return slices.ContainsFunc(toolNames(p), func(name string) bool { return r.anyTerm(folded(matchText), name) })
	case TargetCommand:
		return slices.ContainsFunc(p.Spellings, func(words []string) bool { return matchLoosely(r.Terms, words, suppose) })
	case TargetPath:
		return slices.ContainsFunc(p.Paths, func(f action.Path) bool {
			return r.anyTerm(folded(matchPath), slashed(f.Given)) || r.anyTerm(folded(matchPath), slashed(f.Resolved))
		})
	case TargetHost:
		return slices.ContainsFunc(p.Hosts, func(h string) bool { return r.anyTerm(folded(matchText), h) })
	}
	return false
}

// toolNames lists what a restriction can know a call by. An agent's own server is keyed
// as "agent:server" but known by its own name too, and a dispatcher's operation counts as a tool.
func toolNames(p *action.Part) (names []string) {
	if p.Kind != action.KindTool {
		return nil
	}
	connectors := []string{p.Connector}
	if _, server, own := strings.Cut(p.Connector, ":"); own {
		connectors = append(connectors, serverNames(server)...)
	}
	for _, connector := range connectors {
		names = append(names, connector+"/"+p.Tool)
		for _, operation := range p.Operations {
			// A dispatcher may take deletePage, delete_page or delete-page.
			words := verb.Split(operation)
			for _, spelling := range []string{operation, strings.Join(words, ""), strings.Join(words, "_"), strings.Join(words, "-")} {
				names = append(names, connector+"/"+spelling)
			}
		}
	}
	return names
}

// serverNames lists what people may call an agent's own server. Claude Code names one that comes with an account
// "claude_ai_SERVER", and one of a plugin "plugin_PLUGIN_SERVER", where either name can have underscores.
func serverNames(server string) []string {
	names := []string{server}
	if name, ok := strings.CutPrefix(server, "claude_ai_"); ok {
		return append(names, name)
	}
	const mostWords = 8
	for rest, ok := strings.CutPrefix(server, "plugin_"); ok && len(names) <= mostWords; {
		if _, rest, ok = strings.Cut(rest, "_"); ok {
			names = append(names, rest)
		}
	}
	return names
}

type matcher func(pattern, text string) bool

func (r *Rule) anyTerm(match matcher, text string) bool {
	return slices.ContainsFunc(r.Terms, func(term string) bool { return match(term, text) })
}

func folded(match matcher) matcher {
	return func(pattern, text string) bool { return match(fold(pattern), fold(text)) }
}

func every[T any](items []T, ok func(T) bool) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !ok(item) })
}

func matchPath(pattern, file string) bool {
	return doublestar.MatchUnvalidated(strings.TrimSuffix(pattern, "/")+"/**", file) ||
		doublestar.MatchUnvalidated(pattern, file)
}

// matchText matches text against a pattern in which only * is special.
func matchText(pattern, text string) bool {
	return wildcard(len(pattern), len(text),
		func(i int) bool { return pattern[i] == '*' },
		func(i, j int) bool { return pattern[i] == text[j] })
}

// MatchWords matches a whole command against an Allow pattern. A lone * stands
// for any number of words, and a * inside a word for any text within that word.
func MatchWords(pattern, words []string) bool {
	return wildcard(len(pattern), len(words),
		func(i int) bool { return pattern[i] == "*" },
		func(i, j int) bool { return matchText(pattern[i], words[j]) })
}

// wildcard matches a sequence against a pattern whose stars stand for any run of items.
func wildcard(patternLen, textLen int, isStar func(i int) bool, same func(i, j int) bool) bool {
	i, j, star, resume := 0, 0, -1, 0
	for j < textLen {
		switch {
		case i < patternLen && isStar(i):
			star, resume = i, j
			i++
		case i < patternLen && same(i, j):
			i++
			j++
		case star >= 0:
			resume++
			i, j = star+1, resume
		default:
			return false
		}
	}
	for i < patternLen && isStar(i) {
		i++
	}
	return i == patternLen
}

// matchLoosely matches a restriction: its operands start the command's, and its
// options appear anywhere, so "git push -f" also stops "git push origin -uf".
func matchLoosely(pattern, words []string, suppose bool) bool {
	wantOperands, wantOptions := splitOptions(pattern)
	operands, options := splitOptions(words)
	if len(wantOperands) == 0 || len(operands) == 0 {
		return false
	}
	wantOperands[0], operands[0] = path.Base(fold(wantOperands[0])), fold(operands[0])
	if unknown := slices.Index(operands, action.UnknownWord); suppose && unknown >= 0 {
		// The word could be any operands and options, so only what precedes it can rule the pattern out.
		known := min(unknown, len(wantOperands))
		return MatchWords(append(wantOperands[:known], "*"), operands)
	}
	return MatchWords(append(wantOperands, "*"), operands) &&
		!slices.ContainsFunc(wantOptions, func(want string) bool { return !hasOption(options, want) })
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

func splitOptions(words []string) (operands, options []string) {
	for _, word := range words {
		if isOption(word) {
			options = append(options, word)
		} else {
			operands = append(operands, word)
		}
	}
	return operands, options
}

// hasOption finds an option as written, with a value after =, or as letters of bundles.
func hasOption(options []string, want string) bool {
	var letters strings.Builder
	for _, option := range options {
		if matchText(want, option) || matchText(want+"=*", option) {
			return true
		}
		if option[1] != '-' {
			letters.WriteString(option[1:])
		}
	}
	bundled := letters.String()
	return want[1] != '-' && !strings.ContainsFunc(want[1:], func(r rune) bool { return !strings.ContainsRune(bundled, r) })
}
