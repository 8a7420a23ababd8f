package evidence

import (
	"slices"
	"strings"

	"byleave/backend/action"
)

// gitCall is a git command, taken apart.
type gitCall struct {
	verb, folder string
	options      map[string][]string
	// operands come before any "--", and paths after it.
	operands, paths []string
	// obstacle says why its words do not settle what it does.
	obstacle string
}

// valuedOptions take the next word, by subcommand.
var valuedOptions = map[string][]string{
	"push":     {"-o", "--push-option", "--repo", "--receive-pack", "--exec"},
	"checkout": {"-b", "-B", "--orphan", "--conflict"},
	"switch":   {"-c", "-C", "--create", "--force-create", "--orphan", "--conflict"},
	"restore":  {"-s", "--source", "--conflict"},
	"clean":    {"-e", "--exclude"},
}

// readGit returns the git command that a part runs on this machine, or nil.
func readGit(p *action.Part) *gitCall {
	i := slices.IndexFunc(p.Spellings, func(words []string) bool {
		return len(words) > 1 && strings.TrimSuffix(words[0], ".exe") == "git" && !strings.HasPrefix(words[1], "-")
	})
	if i < 0 || p.Kind != action.KindCommand || p.Remote {
		return nil
	}
	words := p.Spellings[i]
	c := &gitCall{verb: words[1], options: map[string][]string{}}
	c.read(words[2:])
	redirects := func(word string) bool {
		return slices.ContainsFunc([]string{"--git-dir", "--work-tree", "--config-env", "remote.", "push.", "branch."}, func(start string) bool { return strings.HasPrefix(word, start) })
	}
	switch {
	case p.Lost || len(p.Folders) != 1:
		c.obstacle = "its repository is settled only when it runs"
	case slices.Contains(words, action.UnknownWord) || c.has("--pathspec-from-file") || p.Spellings[0][0] == "xargs":
		c.obstacle = "some of its words are settled only when it runs"
	case i > 0 && slices.ContainsFunc(p.Spellings[i-1][:max(0, len(p.Spellings[i-1])-len(words)+1)], redirects):
		c.obstacle = "it sets git's own options"
	default:
		c.folder = p.Folders[0]
	}
	return c
}

func (c *gitCall) read(words []string) {
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		note := func(name, attached string) (valued bool) {
			if valued = slices.Contains(valuedOptions[c.verb], name); valued && attached == "" && len(words) > 0 {
				attached, words = words[0], words[1:]
			}
			c.options[name] = append(c.options[name], attached)
			return valued
		}
		switch {
		case word == "--":
			c.paths = words
			return
		case strings.HasPrefix(word, "--"):
			name, value, _ := strings.Cut(word, "=")
			note(name, value)
		case len(word) > 1 && word[0] == '-':
			for i := 1; i < len(word); i++ {
				if note("-"+word[i:i+1], word[i+1:]) {
					break
				}
			}
		default:
			c.operands = append(c.operands, word)
		}
	}
}

func (c *gitCall) has(names ...string) bool { return len(c.values(names...)) > 0 }

func (c *gitCall) values(names ...string) (values []string) {
	for _, name := range names {
		values = append(values, c.options[name]...)
	}
	return values
}

func (c *gitCall) arguments() []string { return slices.Concat(c.operands, c.paths) }

// nth returns a word of a list, or "".
func nth(words []string, i int) string {
	if i < len(words) {
		return words[i]
	}
	return ""
}
