package present

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"byleave/backend/action"
)

// largestCompared bounds the files that are read to make a diff.
const largestCompared = 8 << 20

// Diff is the change that an edit makes to one file.
type Diff struct {
	Path string `json:"path"`
	// Note says what the lines cannot, such as that the file is new.
	Note string `json:"note"`
	// Text is unified diff hunks, with no file header.
	Text string `json:"text"`
}

func diffs(a *action.Action) []Diff {
	all := make([]Diff, len(a.Files))
	// Each edit of a file builds on the one before.
	edited := map[string]string{}
	for i, file := range a.Files {
		path := absolute(a.Cwd, file.Path)
		before, seen := edited[path]
		var err error
		if !seen {
			before, err = contents(path)
		}
		after, note, text := change(file, before, err)
		edited[path] = after
		all[i] = Diff{Path: EscapeLine(path), Note: EscapeLine(note), Text: Escape(text)}
	}
	return all
}

func change(file action.File, before string, unread error) (after, note, text string) {
	if errors.Is(unread, fs.ErrNotExist) {
		note = "New file"
	} else if unread != nil {
		note = "The present content is not shown: " + unread.Error()
	}
	switch {
	case file.Op == action.OpDelete:
		note = "Deletes the file"
	case file.Patch != "":
		return before, note, file.Patch
	case file.Op == action.OpWrite, file.Old == "" && before == "":
		after = file.New
	default:
		if strings.Contains(before, "\r\n") && !strings.Contains(before, file.Old) {
			// Agents write edits with bare newlines and apply them to CRLF files.
			before = strings.ReplaceAll(before, "\r\n", "\n")
		}
		if file.Old == "" || !strings.Contains(before, file.Old) {
			return before, "The text to replace was not found as given", Compare(file.Old+"\n", file.New+"\n")
		}
		count := 1
		if file.All {
			count = strings.Count(before, file.Old)
		}
		if count*len(file.New) > largestCompared {
			return before, fmt.Sprintf("Makes this replacement %d times", count), Compare(file.Old+"\n", file.New+"\n")
		}
		after = strings.Replace(before, file.Old, file.New, count)
	}
	if strings.Count(before+after, "\r\n") == strings.Count(before+after, "\n") {
		// Where every line ends in CRLF on both sides, showing each \r would only bury the change.
		return after, note, Compare(strings.ReplaceAll(before, "\r\n", "\n"), strings.ReplaceAll(after, "\r\n", "\n"))
	}
	return after, note, Compare(before, after)
}

// Compare returns the unified diff hunks that turn before into after.
func Compare(before, after string) string {
	_, hunks, found := strings.Cut(udiff.Unified("a", "b", before, after), "\n@@")
	if !found {
		return ""
	}
	return "@@" + hunks
}

func contents(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > largestCompared:
		return "", fmt.Errorf("it is larger than %d MiB", largestCompared>>20)
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

func absolute(cwd, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(cwd, path)
}
