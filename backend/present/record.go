package present

import (
	"fmt"
	"strings"

	"byleave/backend/action"
)

// detailLimit bounds what the log keeps of one action.
const detailLimit = 2000

// Record words an action for the log: a one-line summary and its arguments,
// both redacted and bounded.
func Record(a *action.Action) (summary, detail string) {
	const summaryLimit = 200
	// Only the start is converted, as arguments can run to megabytes.
	arguments := string(a.Arguments[:min(len(a.Arguments), detailLimit+lookahead+1)])
	switch a.Kind {
	case action.KindTool:
		return Brief(a.Connector+" / "+a.Tool.Name, summaryLimit), Escape(RedactStart(arguments, detailLimit))
	case action.KindCommand:
		detail = a.Command
	case action.KindFetch:
		detail = a.URL + arguments
	case action.KindConnect:
		detail = "add connector " + a.Connector + ": " + a.Command + a.URL
	case action.KindUndo:
		if detail = "undo in " + a.Cwd; a.Undo != nil {
			detail += fmt.Sprintf(", to before row %d", a.Undo.Seq)
		}
	case action.KindRead, action.KindEdit:
		lines := make([]string, len(a.Files))
		for i, file := range a.Files {
			lines[i] = fileVerbs[file.Op] + " " + absolute(a.Cwd, file.Path)
		}
		detail = strings.Join(lines, "\n")
	}
	detail = RedactStart(detail, detailLimit)
	return EscapeLine(Clip(detail, summaryLimit)), Escape(detail)
}
