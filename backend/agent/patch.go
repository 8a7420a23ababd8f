package agent

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"byleave/backend/action"
)

// patchSection is a header of a patch, with the lines under it.
type patchSection struct {
	verb, path string
	body       strings.Builder
}

// The verbs of a patch's headers.
const (
	addFile    = "Add File"
	updateFile = "Update File"
	deleteFile = "Delete File"
	moveTo     = "Move to"
)

// isSpace covers the white space of both Rust and JavaScript.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// readPatch returns every file that a patch in the "*** Begin Patch" form touches.
// Agents forgive indented headers in some places, so whatever looks like one counts.
func readPatch(patch string) ([]action.File, error) {
	var sections []*patchSection
	for line := range strings.Lines(patch) {
		marker, isMarker := strings.CutPrefix(strings.TrimFunc(line, isSpace), "*** ")
		verb, rest, _ := strings.Cut(marker, ":")
		switch {
		case isMarker && (verb == addFile || verb == updateFile || verb == deleteFile || verb == moveTo):
			path := strings.TrimFunc(rest, isSpace)
			// Agents disagree on what more or less space around a path means.
			if path == "" || !strings.HasSuffix(strings.TrimRight(line, " \t\r\n"), verb+": "+path) {
				return nil, fmt.Errorf("the patch's line %.200q should have one space and then a path", strings.TrimSpace(line))
			}
			sections = append(sections, &patchSection{verb: verb, path: path})
		case isMarker && (verb == "Begin Patch" || verb == "End Patch" || verb == "End of File" || verb == "Environment ID"):
		case strings.HasPrefix(line, "***"):
			return nil, fmt.Errorf("the patch's line %.200q is not a header that it knows", strings.TrimSpace(line))
		case sections != nil:
			sections[len(sections)-1].body.WriteString(line)
		}
	}
	if sections == nil {
		return nil, errors.New("the patch names no file")
	}
	files := make([]action.File, len(sections))
	for i, section := range sections {
		files[i] = section.file()
		// A move leaves nothing at the old path, and may be a move to nowhere.
		if section.verb == moveTo && i > 0 && sections[i-1].verb == updateFile {
			files[i-1].Op = action.OpDelete
		}
	}
	return files, nil
}

func (s *patchSection) file() action.File {
	body := s.body.String()
	switch s.verb {
	case deleteFile:
		return action.File{Op: action.OpDelete, Path: s.path}
	case addFile:
		var content strings.Builder
		for line := range strings.Lines(body) {
			if text, isContent := strings.CutPrefix(line, "+"); isContent {
				content.WriteString(text)
			}
		}
		return action.File{Op: action.OpWrite, Path: s.path, New: content.String()}
	case moveTo:
		return action.File{Op: action.OpReplace, Path: s.path, Patch: "@@ moved here\n" + body}
	}
	return action.File{Op: action.OpReplace, Path: s.path, Patch: body}
}
