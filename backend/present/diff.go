package present

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"byleave/backend/action"
)

// The bounds past which an edit is described, and not shown line by line.
const (
	largestCompared  = 8 << 20
	mostReplacements = 1000
)

// Reader returns the present text of the file at an absolute path.
type Reader func(path string) (string, error)

// Diff is the change that an edit makes to one file.
type Diff struct {
	Path string `json:"path"`
	// Note says what the lines cannot, such as that the file is new.
	Note string `json:"note"`
	// Text is unified diff hunks, with no file header.
	Text string `json:"text"`
}

func diffs(a *action.Action, read Reader) []Diff {
	all := make([]Diff, len(a.Files))
	// Each edit of a file builds on the one before.
	edited := map[string]string{}
	for i, file := range a.Files {
		path := absolute(a.Cwd, file.Path)
		before, seen := edited[path]
		var err error
		if !seen {
			before, err = read(path)
		}
		after, note, text := change(file, before, err)
		edited[path] = after
		all[i] = Diff{Path: EscapeLine(path), Note: EscapeLine(note), Text: Escape(text)}
	}
	return all
}

func change(file action.File, before string, unread error) (after, note, text string) {
	if errors.Is(unread, fs.ErrNotExist) {
		note, unread = "New file", nil
	} else if unread != nil {
		note = "The present content is not shown: " + unread.Error()
	}
	switch {
	case file.Op == action.OpDelete:
		note = "Deletes the file"
	case file.Patch != "":
		return before, note, file.Patch
	case file.Op == action.OpReplace && (file.Old != "" || before != ""):
		if summary := replacement(file, before, unread); summary != "" {
			return before, summary, Compare(file.Old+"\n", file.New+"\n")
		}
	case len(before) > largestCompared:
		note = "Replaces all " + Count(strings.Count(before, "\n"), "line") + " of the file"
	}
	if after = file.Apply(before); len(before) > largestCompared {
		before = ""
	}
	return after, note, CompareFiles(before, after)
}

// CompareFiles is Compare for the whole of a file.
func CompareFiles(before, after string) string {
	if strings.Count(before+after, "\r\n") == strings.Count(before+after, "\n") {
		// Where every line ends in CRLF on both sides, showing each \r would only bury the change.
		return Compare(strings.ReplaceAll(before, "\r\n", "\n"), strings.ReplaceAll(after, "\r\n", "\n"))
	}
	return Compare(before, after)
}

// replacement describes one that cannot be shown in place, and returns "" for one that can.
func replacement(file action.File, before string, unread error) string {
	_, count := file.Fit(before)
	if !file.All {
		count = min(count, 1)
	}
	switch {
	case unread != nil && file.All:
		return "Makes this replacement wherever the text occurs. That was not counted: " + unread.Error()
	case unread != nil:
		return "Makes this replacement once, if the text is there. The file is not shown: " + unread.Error()
	case count == 0:
		return "The text to replace was not found as given"
	case count > mostReplacements || len(before)+count*len(file.New) > largestCompared:
		return "Makes this replacement " + Count(count, "time")
	}
	return ""
}

// Compare returns the unified diff hunks that turn before into after.
func Compare(before, after string) string {
	_, hunks, found := strings.Cut(udiff.Unified("a", "b", before, after), "\n@@")
	if !found {
		return ""
	}
	return "@@" + hunks
}

func absolute(cwd, path string) string {
	if home, err := os.UserHomeDir(); err == nil {
		path = action.ExpandHome(path, home)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(cwd, path)
}
