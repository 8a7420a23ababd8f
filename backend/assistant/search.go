package assistant

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/present"
)

const longestMatch = 300

func (c *call) searchFiles(ctx context.Context, arguments *localArguments) (string, error) {
	pattern, err := regexp.Compile(arguments.Pattern)
	if err != nil {
		return "", err
	}
	top, err := c.askToRead(ctx, arguments.Path, action.OpSearch)
	if err != nil {
		return "", err
	}
	ignored := ignoredIn(ctx, top.resolved)
	var found strings.Builder
	withheld := 0
	err = filepath.WalkDir(top.resolved, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(top.resolved, path) // it is below the top
		switch judged := name == "."; {
		case ctx.Err() != nil || err != nil && judged:
			return cmp.Or(ctx.Err(), err)
		case found.Len() > 2*endLength:
			found.WriteString("[There may be more. Narrow the search.]\n")
			return fs.SkipAll
		case !judged && (strings.HasPrefix(entry.Name(), ".") || ignored[name]):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.Type().IsRegular():
		// The gate judged only the top of the folder.
		case !judged && !c.unrestricted(filepath.Join(top.given, name)):
			withheld++
		default:
			writeMatches(&found, pattern, path, filepath.Join(arguments.Path, name))
		}
		return nil
	})
	if withheld > 0 {
		fmt.Fprintf(&found, "[Left out: %s.]", present.Count(withheld, "private or restricted file"))
	}
	return cmp.Or(found.String(), "Nothing matches."), err
}

func writeMatches(found *strings.Builder, pattern *regexp.Regexp, path, shown string) {
	text, _ := readText(path) // what is not text has no lines
	number := 0
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if number++; found.Len() <= 2*endLength && pattern.MatchString(line) {
			fmt.Fprintf(found, "%s:%d: %s\n", shown, number, present.Clip(line, longestMatch))
		}
	}
}

// ignoredIn returns the files and folders below a folder that Git ignores.
func ignoredIn(ctx context.Context, folder string) map[string]bool {
	ignored := map[string]bool{}
	if !place.IsDir(folder) {
		return ignored
	}
	// A repository's own settings could otherwise name a program for Git to run.
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	git.Dir, git.SysProcAttr, git.Env = folder, ownGroup(), append(os.Environ(), "GIT_OPTIONAL_LOCKS=0")
	listed, _ := git.Output() // outside a repository nothing is ignored
	for name := range strings.SplitSeq(string(listed), "\x00") {
		ignored[filepath.Clean(name)] = true
	}
	return ignored
}
