// Package settings reads and writes byleave.toml, the user's and each project's.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"byleave/backend/action"
)

// FileName is the name of the settings file, in the data folder and in a project.
const FileName = "byleave.toml"

const largestFile = 1 << 20

// Settings are the values of one file. What it leaves out is zero.
type Settings struct {
	Mode          action.Mode
	CardTimeout   time.Duration
	RetentionDays int
}

// Scope says whose file is being read, and so which keys it may hold.
type Scope bool

// The scopes.
const (
	User    Scope = true
	Project Scope = false
)

// Cache reads settings files, and parses each again only when it has changed.
// The zero value is ready, and safe for concurrent use.
type Cache struct {
	files sync.Map // cacheKey → cached
}

type cacheKey struct {
	path  string
	scope Scope
}

type cached struct {
	info     fs.FileInfo
	settings Settings
	err      error
}

// noFolder are the errors that say that a path is no folder in which the user could work.
var noFolder = []error{syscall.ENOTDIR, fs.ErrPermission, syscall.ENAMETOOLONG, syscall.ELOOP, syscall.EINVAL}

// Read returns the settings in a folder. A missing file is an empty one.
func (c *Cache) Read(folder string, scope Scope) (Settings, error) {
	path := filepath.Join(folder, FileName)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), scope == Project && slices.ContainsFunc(noFolder, func(cause error) bool { return errors.Is(err, cause) }):
		return Settings{}, nil
	case err != nil:
		return Settings{}, err
	case !info.Mode().IsRegular() || info.Size() > largestFile:
		return Settings{}, fmt.Errorf("%s is not a regular file of at most %d MiB", path, largestFile>>20)
	}
	if entry, ok := c.files.Load(cacheKey{path, scope}); ok {
		if old := entry.(cached); os.SameFile(old.info, info) && old.info.ModTime().Equal(info.ModTime()) && old.info.Size() == info.Size() {
			return old.settings, old.err
		}
	}
	text, err := readText(path)
	if err != nil {
		return Settings{}, err
	}
	doc, err := parse(path, text, scope)
	// File times are coarse: a file saved again just now could keep both its time and size.
	if time.Since(info.ModTime()).Abs() > 2*time.Second {
		c.files.Store(cacheKey{path, scope}, cached{info, doc.Settings, err})
	}
	return doc.Settings, err
}

func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Text(data)
}

// Text returns a file's content as UTF-8, whatever byte order mark it was saved with.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}
