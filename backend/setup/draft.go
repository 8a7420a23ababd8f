package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"byleave/backend/action"
	"byleave/backend/present"
	"byleave/backend/setup/document"
)

// draft is one agent's settings, changed in memory.
type draft struct {
	*Installation
	*target
	ledger *ledger
	record *record
	files  []*file
	// lacks says, for the doctor, why each change of wire was needed.
	lacks []string
	// advice is what it loses by wiring that is out of date, though the gate holds.
	advice  []string
	servers []Server
	moving  []move
	// err is the first failure. Once it is set, nothing else matters.
	err error
}

func (m *Installation) newDraft(t *target) *draft {
	d := &draft{Installation: m, target: t, servers: []Server{}}
	d.ledger, d.err = readLedger(m.data)
	d.record = d.ledger.recordOf(t)
	return d
}

func (d *draft) fail(err error) { d.err = cmp.Or(d.err, err) }

func (d *draft) failure() error {
	for _, f := range d.files {
		if f.settings != nil {
			d.fail(f.settings.Err())
		}
	}
	return d.err
}

// file is one file of a draft.
type file struct {
	path    string
	existed bool
	before  string
	// settings holds the new text while it is edited as settings, and text otherwise.
	settings *document.Document
	text     string
	removed  bool
}

func (d *draft) file(path string) *file {
	if i := slices.IndexFunc(d.files, func(f *file) bool { return f.path == path }); i >= 0 {
		return d.files[i]
	}
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		d.fail(err)
	}
	f := &file{path: path, existed: err == nil, before: string(text), text: string(text)}
	d.files = append(d.files, f)
	return f
}

// settings returns a file as settings. If it does not parse, the draft fails and they are empty.
func (d *draft) settings(path string) *document.Document {
	f := d.file(path)
	if f.settings == nil {
		var err error
		if f.settings, err = document.Parse(path, f.text); err != nil {
			d.fail(err)
			f.settings, _ = document.Parse(path, "") // no text always parses
		}
	}
	return f.settings
}

func (f *file) after() string {
	if f.settings != nil {
		return f.settings.String()
	}
	return f.text
}

func (f *file) replace(text string) { f.settings, f.text = nil, text }

func (f *file) remove() { f.settings, f.text, f.removed = nil, "", true }

func (f *file) changed() bool { return f.after() != f.before || f.removed && f.existed }

func (d *draft) changed() []*file {
	return slices.DeleteFunc(slices.Clone(d.files), func(f *file) bool { return !f.changed() })
}

func (f *file) change(m *Installation) Change {
	c := Change{Path: m.short(f.path)}
	if f.removed {
		c.Note = "Removes the file"
	} else if !f.existed {
		c.Note = "New file"
	}
	hide := secretsIn(f.path, f.before, f.after())
	shown := func(text string) string { return strings.ReplaceAll(hide.Replace(text), "\r\n", "\n") }
	c.Diff = present.Escape(present.Redact(present.Compare(shown(f.before), shown(f.after()))))
	return c
}

// short returns a path as it is shown.
func (m *Installation) short(path string) string {
	return present.EscapeLine(action.Abbreviate(path, m.home))
}

// checkWritable respects a file that was made read-only, though it could be replaced.
func (f *file) checkWritable() error {
	info, err := os.Stat(f.path)
	if err == nil && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only; make it writable, or change it where it is managed", f.path)
	}
	if _, linkErr := os.Lstat(f.path); err != nil && linkErr == nil {
		return fmt.Errorf("%s is a link to a file that does not exist", f.path)
	}
	return nil
}

// write gives the file some text, or with none, removes it.
func (f *file) write(text string, keep bool) error {
	if !keep {
		return os.Remove(f.path)
	}
	path := f.path
	// The file may be a link into a dotfiles repository, which replacing it would break.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return writePrivate(path, text)
}

// writePrivate replaces a file in one step. One that is new, and its folders, are this user's alone.
func writePrivate(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, strings.NewReader(text)); err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}

// save backs up and writes the files that have changed, all or none.
func (d *draft) save(job Job, result *Result) error {
	changed := d.changed()
	for _, f := range changed {
		if err := d.backUp(f, result); err != nil {
			return err
		}
		for folder := filepath.Dir(f.path); !exists(folder) && !slices.Contains(d.record.Folders, folder); folder = filepath.Dir(folder) {
			d.record.Folders = append(d.record.Folders, folder)
		}
	}
	// First, since it is what undoes the rest.
	d.record.Wired = job == Wire
	if err := d.ledger.save(); err != nil {
		return err
	}
	for i, f := range changed {
		if err := f.write(f.after(), !f.removed); err != nil {
			for _, written := range changed[:i] {
				err = errors.Join(err, written.write(written.before, written.existed))
			}
			return err
		}
	}
	result.Changed = len(changed) > 0
	return nil
}
