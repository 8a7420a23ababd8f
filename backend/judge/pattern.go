package judge

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"byleave/backend/action"
	"byleave/backend/classify"
	"byleave/backend/present"
)

const longestPattern = 500

// Links returns where a slash-separated folder leads, as far as that is known. A nil Links knows of none.
type Links func(folder string) string

// spellings returns a path pattern as written and with the links in its literal start followed.
func (links Links) spellings(pattern string) []string {
	base, rest := doublestar.SplitPattern(pattern + "/**")
	if links != nil && base != "." {
		if resolved := links(base); resolved != base {
			return []string{pattern, resolved + "/" + rest}
		}
	}
	return []string{pattern}
}

// Compile checks a rule's pattern, tidies it, and fills in the terms that it is matched by.
func (r *Rule) Compile(home string, links Links) error {
	r.Pattern = strings.TrimSpace(r.Pattern)
	err := checkPattern(r.Pattern)
	if err != nil {
		return err
	}
	switch r.Target {
	case TargetCommand:
		r.Terms, err = commandWords(r.Pattern)
	case TargetPath:
		var pattern string
		pattern, err = pathPattern(r.Pattern, home)
		r.Terms = links.spellings(pattern)
	case TargetHost:
		r.Pattern, err = hostName(r.Pattern)
		r.Terms = []string{r.Pattern}
	case TargetTool:
		if !strings.Contains(r.Pattern, "/") {
			r.Pattern += "/*"
		}
		r.Terms = []string{r.Pattern}
	default:
		err = fmt.Errorf("a rule is for a tool, command, path or host, not %q", r.Target)
	}
	return err
}

func checkPattern(pattern string) error {
	switch {
	case pattern == "":
		return errors.New("the pattern is empty")
	case len(pattern) > longestPattern:
		return fmt.Errorf("a pattern can have at most %d characters", longestPattern)
	case present.EscapeLine(pattern) != pattern:
		return fmt.Errorf("the pattern holds control or invisible characters: %s", present.EscapeLine(pattern))
	}
	return nil
}

func commandWords(pattern string) ([]string, error) {
	words, err := classify.Words(pattern)
	if err == nil && (len(words) == 0 || words[0] == "" || words[0][0] == '-') {
		err = errors.New("a command pattern starts with a program, as in: git push *")
	}
	return words, err
}

func pathPattern(pattern, home string) (string, error) {
	if rest, ok := strings.CutPrefix(pattern, "$HOME"); ok && (rest == "" || rest[0] == '/') {
		pattern = "~" + rest
	}
	if pattern = action.ExpandHome(pattern, home); !filepath.IsAbs(pattern) {
		// As in .gitignore, a bare name is that name in any folder.
		pattern = "**/" + strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "**/")
	}
	if pattern = slashed(filepath.Clean(pattern)); !doublestar.ValidatePattern(pattern) {
		return "", errors.New("the path pattern has an unclosed [ or {")
	}
	return pattern, nil
}

// hostName takes the host from a name or from a pasted address.
func hostName(pattern string) (string, error) {
	if !strings.Contains(pattern, "://") {
		pattern = "//" + pattern
	}
	address, err := url.Parse(pattern)
	if err != nil || address.Hostname() == "" {
		return "", errors.New("a host pattern looks like example.com or *.example.com")
	}
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), "."), nil
}
