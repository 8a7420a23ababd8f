package action

import "strings"

// Fit returns a replacement in the line endings of a file's text, and how often its Old occurs there.
// Agents write edits with bare newlines and apply them to CRLF files.
func (f File) Fit(text string) (_ File, found int) {
	if f.Old == "" {
		return f, 0
	}
	if strings.Contains(text, "\r\n") && !strings.Contains(text, f.Old) {
		crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		f.Old, f.New = crlf.Replace(f.Old), crlf.Replace(f.New)
	}
	return f, strings.Count(text, f.Old)
}

// Apply returns a file's text after a write, a deletion or a replacement.
func (f File) Apply(text string) string {
	f, found := f.Fit(text)
	switch {
	case f.Op == OpDelete:
		return ""
	case f.Op == OpWrite, f.Old == "" && text == "":
		return f.New
	case !f.All:
		found = min(found, 1)
	}
	return strings.Replace(text, f.Old, f.New, found)
}
