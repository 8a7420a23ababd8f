package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"byleave/backend/account"
	"byleave/backend/present"
	"byleave/backend/setup/document"
)

// keeper keeps text for later: in the vault if it may hold a secret, and otherwise in a plain file.
type keeper struct {
	folder string
	vault  *account.Vault
}

// secretKeys are the keys under which agents keep variables and headers, any of which may be a secret.
var secretKeys = []string{"env", "environment", "headers", "http_headers"}

var setsSecretKey = regexp.MustCompile(`(?i)\b(` + strings.Join(secretKeys, "|") + `)["']?\s*(\]|\.|[:=]\s*\{\s*[^\s}])`)

func mayHoldSecret(text string) bool {
	return setsSecretKey.MatchString(text) || present.Redact(text) != text
}

func (k keeper) put(name, text string) error {
	plain := filepath.Join(k.folder, name)
	if !mayHoldSecret(text) {
		// get prefers this to an older copy in the vault, so the keyring is not needed.
		return writePrivate(plain, text)
	}
	if err := k.vault.Put(name, []byte(text)); err != nil {
		return err
	}
	return removeIfThere(plain)
}

// get fails with fs.ErrNotExist if nothing was kept under the name.
func (k keeper) get(name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(k.folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		text, err = k.vault.Get(name)
	}
	return string(text), err
}

func (k keeper) drop(name string) error {
	return errors.Join(removeIfThere(filepath.Join(k.folder, name)), k.vault.Delete(name))
}

func removeIfThere(file string) error {
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// keptName names what is kept about something, such as a path, that cannot name a file itself.
func keptName(kind string, about ...string) string {
	return kind + "-" + digest(strings.Join(about, "\x00"))[:12]
}

func (d *draft) backupName(path string) string {
	return keptName(d.id, path) + "-" + filepath.Base(path)
}

// backUp keeps a file's present text. Undo does not rely on it, so set-up goes on without a keyring.
func (d *draft) backUp(f *file, result *Result) error {
	if !f.existed {
		return nil
	}
	name := d.backupName(f.path)
	err := d.keeper.put(name, f.before)
	switch {
	case !mayHoldSecret(f.before) && err != nil:
		return fmt.Errorf("cannot back up %s: %w", f.path, err)
	case !mayHoldSecret(f.before):
		result.note("Backed up %s as %s.", d.short(f.path), d.short(filepath.Join(d.keeper.folder, name)))
	case err == nil:
		result.note("Backed up %s, encrypted because it may hold secrets.", d.short(f.path))
	default:
		result.note("Kept no copy of %s: it may hold secrets, and the OS keyring is missing or locked. Undo works without one.", d.short(f.path))
	}
	return nil
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, present.EscapeLine(fmt.Sprintf(format, args...)))
}

func (d *draft) restoreBackups() {
	for _, path := range slices.Compact([]string{cmp.Or(d.hookFile, d.serverFile), d.serverFile}) {
		if text, err := d.keeper.get(d.backupName(path)); err == nil {
			d.file(path).replace(text)
		} else if !errors.Is(err, fs.ErrNotExist) {
			d.fail(err)
		}
	}
}

// secretsIn returns what hides the variables and headers of some versions of a settings file.
func secretsIn(path string, texts ...string) *strings.Replacer {
	var pairs []string
	var walk func(value any, secret bool)
	walk = func(value any, secret bool) {
		switch value := value.(type) {
		case object:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk(value[key], key != homeVariable && (secret || slices.Contains(secretKeys, key)))
			}
		case string:
			if secret && value != "" {
				hidden := strconv.Quote(present.Redacted)
				pairs = append(pairs, strconv.Quote(value), hidden, `"`+value+`"`, hidden, "'"+value+"'", hidden)
			}
		}
	}
	for _, text := range texts {
		if settings, err := document.Parse(path, text); err == nil {
			walk(settings.Get(nil), false)
		}
	}
	return strings.NewReplacer(pairs...)
}
