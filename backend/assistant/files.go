package assistant

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/gate"
	"byleave/backend/judge"
)

const largestFile = 16 << 20

var errFileChanged = errors.New("the file changed while the request waited, so nothing was done; read it again first")

func inFolder(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

// target is a path in the project folder, as it was given and as it led when it was first seen.
type target struct{ given, resolved string }

func (c *call) locate(name string) (target, error) {
	given := inFolder(c.caller.Folder, name)
	t := target{given, place.Resolve(given)}
	if !place.Within(t.resolved, place.Resolve(c.caller.Folder)) {
		return t, fmt.Errorf("%s is outside the project folder", name)
	}
	return t, nil
}

// askToRead returns a path that the gate allows to be looked at.
func (c *call) askToRead(ctx context.Context, name string, op action.FileOp) (target, error) {
	t, err := c.locate(name)
	if err == nil {
		err = c.ask(ctx, action.Action{Kind: action.KindRead, Files: []action.File{{Path: t.given, Op: op, SkipsPrivate: op == action.OpSearch}}})
	}
	if err == nil && place.Resolve(t.given) != t.resolved {
		err = errFileChanged
	}
	return t, err
}

// unrestricted reports whether a file is neither private nor under a rule. Nothing is logged.
func (c *call) unrestricted(path string) bool {
	check := c.Gate.Check(c.job.Session.Life(), &gate.Request{Caller: c.caller, Session: c.job.Session, Action: action.Action{
		Kind: action.KindRead, Cwd: c.caller.Folder, Files: []action.File{{Path: path, Op: action.OpRead}},
	}}, action.ModeManual)
	return check.Verdict == action.Run.String() && check.Line > int(judge.LinePrivate)
}

// readText refuses what would hang or flood a reader: pipes, devices, and huge or binary files.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not an ordinary file", path)
	case info.Size() > largestFile:
		return "", fmt.Errorf("%s is over 16 MB", path)
	}
	data, err := os.ReadFile(path)
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%s is not text", path)
	}
	return string(data), err
}

func (c *call) readFile(ctx context.Context, arguments *localArguments) (string, error) {
	t, err := c.askToRead(ctx, arguments.Path, action.OpRead)
	if err != nil {
		return "", err
	}
	text, err := readText(t.resolved)
	var page strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		if number++; number < arguments.Line {
			continue
		}
		if page.Len() > 0 && page.Len()+len(line) > 2*endLength {
			fmt.Fprintf(&page, "[The file goes on at line %d.]", number)
			break
		}
		page.WriteString(line)
	}
	return page.String(), err
}

func (c *call) listFiles(ctx context.Context, arguments *localArguments) (string, error) {
	t, err := c.askToRead(ctx, arguments.Path, action.OpList)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(t.resolved)
	names := make([]string, len(entries))
	for i, entry := range entries {
		if names[i] = entry.Name(); entry.IsDir() {
			names[i] += "/"
		}
	}
	return strings.Join(names, "\n"), err
}

func (c *call) writeFile(ctx context.Context, arguments *localArguments) (string, error) {
	return c.change(ctx, action.File{Path: arguments.Path, Op: action.OpWrite, New: arguments.Content})
}

func (c *call) editFile(ctx context.Context, arguments *localArguments) (string, error) {
	return c.change(ctx, action.File{Path: arguments.Path, Op: action.OpReplace, Old: arguments.Old, New: arguments.New})
}

// snapshot is a file as it was at one moment.
type snapshot struct {
	path, text string
	exists     bool
}

func snapshotOf(given string) (snapshot, error) {
	s := snapshot{path: place.Resolve(given)}
	text, err := readText(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	s.text, s.exists = text, true
	return s, err
}

func (s snapshot) edited(edit action.File) (string, error) {
	switch _, found := edit.Fit(s.text); {
	case edit.Op == action.OpWrite:
	case !s.exists:
		return "", fmt.Errorf("%s does not exist", edit.Path)
	case found != 1 && edit.Old+s.text != "":
		return "", fmt.Errorf("the old text occurs %d times in the file and must occur once, so nothing was changed", found)
	}
	return edit.Apply(s.text), nil
}

// change makes an edit, if the gate allows it and the file is still the one that the card was drawn from.
func (c *call) change(ctx context.Context, edit action.File) (string, error) {
	t, err := c.locate(edit.Path)
	if err != nil {
		return "", err
	}
	edit.Path = t.given
	// Whether the old text is found tells the model what the file holds.
	if edit.Op == action.OpReplace && !c.unrestricted(t.given) {
		if _, err := c.askToRead(ctx, t.given, action.OpRead); err != nil {
			return "", err
		}
	}
	before, err := snapshotOf(t.given)
	if err != nil {
		return "", err
	}
	text, err := before.edited(edit)
	if err != nil {
		return "", err
	}
	if err := c.ask(ctx, action.Action{Kind: action.KindEdit, Files: []action.File{edit}}); err != nil {
		return "", err
	}
	c.editMu.Lock()
	defer c.editMu.Unlock()
	if now, err := snapshotOf(t.given); err != nil || now != before || now.path != t.resolved {
		return "", errFileChanged
	}
	if err := before.replace(text); err != nil {
		return "", err
	}
	return "Saved " + t.given + ".", nil
}

func (s snapshot) replace(text string) error {
	if !s.exists {
		if err := os.MkdirAll(filepath.Dir(s.path), 0o777); err != nil {
			return err
		}
		return os.WriteFile(s.path, []byte(text), 0o666)
	}
	// A rename would go through even where the file is read-only.
	file, err := os.OpenFile(s.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), atomic.WriteFile(s.path, strings.NewReader(text)))
}
