// Package pattern reads the patterns that people write in rules.
package pattern

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"byleave/backend/classify"
	"byleave/backend/judge"
	"byleave/backend/present"
)

const longestPattern = 500

// Compile checks a rule's pattern, tidies it, and fills in the terms that it is matched by.
func Compile(rule *judge.Rule, home string) error {
	rule.Pattern = strings.TrimSpace(rule.Pattern)
	err := checkPattern(rule.Pattern)
	if err != nil {
		return err
	}
	switch rule.Target {
	case judge.TargetCommand:
		rule.Terms, err = commandWords(rule.Pattern)
	case judge.TargetPath:
		rule.Terms, err = pathSpellings(rule.Pattern, home)
	case judge.TargetHost:
		rule.Pattern, err = hostName(rule.Pattern)
		rule.Terms = []string{rule.Pattern}
	case judge.TargetTool:
		if !strings.Contains(rule.Pattern, "/") {
			rule.Pattern += "/*"
		}
		rule.Terms = []string{rule.Pattern}
	default:
		err = fmt.Errorf("a rule is for a tool, command, path or host, not %q", rule.Target)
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

// pathSpellings returns a path pattern as written and with the links in its literal start followed.
func pathSpellings(pattern, home string) ([]string, error) {
	for _, prefix := range []string{"~", "$HOME"} {
		if rest, ok := strings.CutPrefix(pattern, prefix); ok && (rest == "" || rest[0] == '/') {
			pattern = home + rest
		}
	}
	if !filepath.IsAbs(pattern) {
		// As in .gitignore, a bare name is that name in any folder.
		pattern = "**/" + strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "**/")
	}
	pattern = filepath.ToSlash(filepath.Clean(pattern))
	if !doublestar.ValidatePattern(pattern) {
		return nil, errors.New("the path pattern has an unclosed [ or {")
	}
	spellings := []string{pattern}
	base, rest := doublestar.SplitPattern(pattern + "/**")
	if resolved, err := filepath.EvalSymlinks(base); err == nil && resolved != base && base != "." {
		spellings = append(spellings, filepath.ToSlash(resolved)+"/"+rest)
	}
	return spellings, nil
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
