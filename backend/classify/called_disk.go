package classify

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
	"byleave/backend/classify/recipe"
)

// The reasons why a file has no text. Each completes "It …".
var (
	errCompiled   = errors.New("is a compiled program, which cannot be read")
	errBinary     = errors.New("is not plain text")
	errHuge       = errors.New("is too large to read")
	errTooMany    = errors.New("is one of more scripts than can be read")
	errUnreadable = errors.New("cannot be opened")
	errSpecial    = errors.New("is not an ordinary file")
	errChanged    = errors.New("is changed earlier in this command, so its text is not known")
)

// programMarks start ELF, Mach-O and Windows programs.
var programMarks = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90\x00", "MZx\x00"}

// fileText is a script's file. With an error, text is at most its start.
type fileText struct {
	text, digest string
	err          error
}

// text reads a file as the typed command would find it.
func (r *reading) text(path action.Path) fileText {
	if text, written := r.typed.earlier.texts[path.Resolved]; written {
		return plainText(text)
	}
	if r.typed.earlier.touch(path.Resolved) {
		return fileText{err: errChanged}
	}
	file, known := r.texts[path.Resolved]
	if !known {
		file = r.load(path)
		if r.texts[path.Resolved] = file; file.text != "" {
			r.typed.part.ScriptFiles = append(r.typed.part.ScriptFiles, path.Resolved)
		}
	}
	return file
}

func (r *reading) load(path action.Path) fileText {
	info := r.finder.Lstat(path.Resolved)
	switch {
	case info == nil:
		return fileText{err: fs.ErrNotExist}
	case !info.Mode().IsRegular():
		return fileText{err: errSpecial}
	case len(r.texts) >= MaxScriptFiles || r.bytes > MaxScriptsBytes:
		return fileText{err: errTooMany}
	// Only its name counts. A script with a password in it must still be judged.
	case (&place.Finder{Home: r.env.Home, DataDir: r.env.DataDir, Blind: true}).Private(path):
		return fileText{err: recipe.ErrWithheld}
	}
	// A named pipe may have taken the file's place since.
	file, err := os.OpenFile(path.Resolved, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return fileText{err: errUnreadable}
	}
	defer func() { _ = file.Close() }()
	if info, err = file.Stat(); err != nil || !info.Mode().IsRegular() {
		return fileText{err: errSpecial}
	}
	const headBytes = 256
	var text strings.Builder
	_, err = io.Copy(&text, io.LimitReader(file, headBytes))
	if slices.ContainsFunc(programMarks, func(mark string) bool { return strings.HasPrefix(text.String(), mark) }) {
		return fileText{err: errCompiled}
	}
	if err == nil && info.Size() <= MaxScriptBytes && text.Len() == headBytes {
		_, err = io.Copy(&text, io.LimitReader(file, MaxScriptBytes))
	}
	switch r.bytes += text.Len(); {
	case err != nil:
		return fileText{err: errUnreadable}
	case max(info.Size(), int64(text.Len())) > MaxScriptBytes:
		return fileText{text: text.String(), err: errHuge}
	}
	return plainText(text.String())
}

func plainText(text string) fileText {
	if strings.Contains(text, "\x00") {
		return fileText{text: text, err: errBinary}
	}
	sum := sha256.Sum256([]byte(text))
	return fileText{text: strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), digest: string(sum[:])}
}

// scriptDisk is the file system as package recipe sees it.
type scriptDisk struct{ r *reading }

func (d scriptDisk) Read(path string) (string, error) {
	file := d.r.text(action.Path{Given: path, Resolved: d.Resolve(path)})
	return file.text, file.err
}

func (d scriptDisk) Exists(path string) bool {
	_, changed := d.r.typed.earlier.paths[d.Resolve(path)]
	return changed || d.r.finder.Exists(path)
}

func (d scriptDisk) Glob(dir, pattern string) []string {
	if len(pattern) > place.MaxPathBytes {
		return nil
	}
	return d.r.finder.Glob(dir, pattern)
}

func (d scriptDisk) Resolve(path string) string { return d.r.finder.Resolve(path) }

// earlierChanges is what commands do to files before a script runs. All paths are resolved.
type earlierChanges struct {
	// paths is true where all that is below is changed too.
	paths map[string]bool
	// texts has the content of the files whose text a command states.
	texts map[string]string
	moves []move
}

// move is a call of mv.
type move struct{ from, to []action.Path }

func (e *earlierChanges) note(c *command, argv []string) {
	if !c.writes || c.inner.remote || slices.Contains([]string{"chmod", "chown", "mkdir"}, c.innermost.Program) && c.redirected == nil {
		return
	}
	if e.paths == nil {
		e.paths, e.texts = map[string]bool{}, map[string]string{}
	}
	e.noteMove(c)
	for _, path := range c.part.Paths {
		if path.Access == action.Reads {
			continue
		}
		_, again := e.paths[path.Resolved]
		e.paths[path.Resolved] = e.paths[path.Resolved] || path.Tree
		if delete(e.texts, path.Resolved); path.Tree {
			clear(e.texts)
		}
		whole := path.Access == action.Replaces || path.New && !again
		if text, stated := c.statedOutput(argv); stated && whole && len(c.part.Paths) == 1 && c.inner.sure() {
			e.texts[path.Resolved] = text
		}
	}
}

// statedOutput returns what cat, echo or printf writes, where the command spells it all out.
func (c *command) statedOutput(argv []string) (text string, stated bool) {
	switch {
	case len(c.redirected) != 1 || c.dynamic:
	case len(argv) == 1 && argv[0] == "cat":
		return c.inner.input.text, c.inner.input.source == fromText && c.inner.input.stated
	case len(argv) == 2 && (argv[0] == "echo" || argv[0] == "printf"):
		text = strings.ReplaceAll(argv[1], `\n`, "\n")
		return text, !strings.ContainsAny(text, `\%`)
	}
	return "", false
}

func (e *earlierChanges) noteMove(c *command) {
	var m move
	for _, file := range c.innermost.Files {
		if len(file.Name) > place.MaxPathBytes || !c.inner.settles(file.Name) {
			continue
		}
		if file.Role == program.Move {
			m.from = append(m.from, c.locate(c.inner.origin, file.Name)...)
		} else if file.Role == program.Into && m.from != nil {
			m.to = append(m.to, c.locate(c.inner.origin, file.Name)...)
		}
	}
	if m.to != nil {
		e.moves = append(e.moves, m)
	}
}

func (e *earlierChanges) touch(path string) bool {
	_, changed := e.paths[path]
	for ; !changed && len(e.paths) > 0 && path != filepath.Dir(path); path = filepath.Dir(path) {
		changed = e.paths[filepath.Dir(path)]
	}
	return changed
}
