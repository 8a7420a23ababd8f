package evidence

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"byleave/backend/classify/place"
)

// transcriptEnd is how much is read of each end of a session's file: the task is at its start, and titles are appended.
const transcriptEnd = 256 << 10

// Branch returns the branch that is checked out in a folder, the start of the commit's id if none is, or "".
func Branch(folder string) string {
	if !filepath.IsAbs(folder) {
		return ""
	}
	var finder place.Finder
	_, top := finder.Repository(finder.Resolve(folder))
	if top == "" {
		return ""
	}
	own, _ := finder.GitFolders(top)
	content, _ := finder.ReadFile(filepath.Join(own, "HEAD"), place.MaxPathBytes)
	head := strings.TrimSpace(string(content))
	// A repository that keeps its refs in a table has ".invalid" here.
	if branch, named := strings.CutPrefix(head, "ref: "+heads); named && branch != ".invalid" {
		return branch
	} else if len(head) >= 40 && strings.Trim(head, "0123456789abcdef") == "" {
		return head[:7]
	}
	return ""
}

// SessionName returns an agent's title for the session that it keeps in a file, or else the start of the task.
func SessionName(transcript string) string {
	var given, generated, task, id string
	for line := range ends(transcript) {
		switch row := gjson.ParseBytes(line); row.Get("type").Str {
		case "custom-title":
			given = row.Get("customTitle").Str
		case "ai-title":
			generated = row.Get("aiTitle").Str
		case "session_meta":
			id = row.Get("payload.id").Str
		case "user":
			if task == "" && !row.Get("isMeta").Bool() && !row.Get("isCompactSummary").Bool() {
				task = cmp.Or(typed(row.Get("message.content")), typed(row.Get("content")), typed(row.Get("message.parts")))
			}
		case "response_item":
			if task == "" && row.Get("payload.role").Str == "user" {
				task = typed(row.Get("payload.content"))
			}
		case "":
			generated = cmp.Or(row.Get("$set.summary").Str, generated)
		}
	}
	// Codex keeps names in one list, beside its folder of sessions.
	if home, _, found := strings.Cut(filepath.ToSlash(transcript), "/sessions/"); found && id != "" {
		for line := range ends(filepath.Join(home, "session_index.jsonl")) {
			if gjson.GetBytes(line, "id").Str == id {
				given = gjson.GetBytes(line, "thread_name").Str
			}
		}
	}
	return cmp.Or(given, generated, task)
}

// typed returns the text of a message, unless the agent put it there itself.
func typed(content gjson.Result) string {
	for _, block := range content.Array() {
		text := strings.TrimSpace(cmp.Or(block.Str, block.Get("text").Str))
		if text != "" && !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "# AGENTS.md") {
			return text
		}
	}
	return ""
}

// ends yields the lines at the start and the end of a file of JSON lines.
func ends(path string) func(yield func([]byte) bool) {
	var text []byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.IsAbs(path) && filepath.Ext(path) == ".jsonl" {
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			// What cannot be read only leaves the session without a name.
			text, _ = io.ReadAll(io.NewSectionReader(file, 0, transcriptEnd))
			from := max(transcriptEnd, info.Size()-transcriptEnd)
			end, _ := io.ReadAll(io.NewSectionReader(file, from, transcriptEnd))
			if from > transcriptEnd {
				_, end, _ = bytes.Cut(end, []byte("\n"))
				text = append(text, '\n')
			}
			text = append(text, end...)
		}
	}
	return bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff")))
}
