package setup

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aymanbagabas/go-udiff"
)

// ledger is what set-up has done, so that it can be undone exactly. It holds no secret.
type ledger struct {
	path string
	// Records are keyed by an agent's settings folder, since one agent can have several.
	Records map[string]*record `json:"records"`
	// Connectors are those that set-up added.
	Connectors map[string]bool `json:"connectors"`
}

// record is what set-up has done to one agent.
type record struct {
	Wired bool `json:"wired"`
	// Moved maps the servers that were moved to their connectors.
	Moved   map[string]string `json:"moved"`
	Layouts map[string]layout `json:"layouts"`
	// Folders did not exist before.
	Folders []string `json:"folders"`
}

// layout is what taking the wiring out of a file cannot tell: whether the
// file, an empty list or a blank line was there before the wiring was.
type layout struct {
	Absent bool `json:"absent"`
	// Edits lead from the unwired text, whose digest is Unwired, to the original.
	Unwired string       `json:"unwired"`
	Edits   []udiff.Edit `json:"edits"`
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func readLedger(data string) (*ledger, error) {
	l := &ledger{path: filepath.Join(data, "setup.json")}
	text, err := os.ReadFile(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else if err == nil {
		err = json.Unmarshal(text, l)
	}
	if err != nil {
		err = fmt.Errorf("cannot read %s, the record of earlier set-ups: %w", l.path, err)
	}
	l.Records, l.Connectors = made(l.Records), made(l.Connectors)
	return l, err
}

func made[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

func (l *ledger) recordOf(t *target) *record {
	r := l.Records[t.folder]
	if r == nil {
		r = &record{}
		l.Records[t.folder] = r
	}
	r.Moved, r.Layouts = made(r.Moved), made(r.Layouts)
	return r
}

func (l *ledger) save() error {
	text, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	return writePrivate(l.path, string(text)+"\n")
}

// unwired returns a draft in which each of d's files has some text, and has then been unwired.
func (d *draft) unwired(textOf func(*file) string) *draft {
	trial := d.newDraft(d.target)
	for _, f := range d.files {
		trial.files = append(trial.files, &file{path: f.path, before: textOf(f), text: textOf(f)})
	}
	trial.unwire()
	return trial
}

// noteLayouts records the layout of each file that is being wired for the first time.
func (d *draft) noteLayouts() {
	before, after := d.unwired(func(f *file) string { return f.before }), d.unwired((*file).after)
	for _, f := range d.changed() {
		if unwired := after.file(f.path).after(); !before.file(f.path).changed() {
			d.record.Layouts[f.path] = layout{Absent: !f.existed, Unwired: digest(unwired), Edits: udiff.Strings(unwired, f.before)}
		}
	}
}

// restoreLayouts finishes the unwiring of each file that nobody else has changed since.
func (d *draft) restoreLayouts() {
	for _, f := range d.changed() {
		l := d.record.Layouts[f.path]
		if l.Unwired != digest(f.after()) || f.removed {
			continue
		}
		if original, err := udiff.Apply(f.after(), l.Edits); l.Absent {
			f.remove()
		} else if err == nil {
			f.replace(original)
		}
	}
}
