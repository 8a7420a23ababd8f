package settings

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/natefinch/atomic"

	"byleave/backend/action"
)

// SetMode changes permission_mode in the user's file.
func SetMode(folder string, mode action.Mode) error {
	return set(folder, keyMode, strconv.Quote(string(mode)))
}

// SetRetention changes log_retention_days in the user's file.
func SetRetention(folder string, days int) error {
	return set(folder, keyRetention, strconv.Itoa(days))
}

// set changes one value, and keeps everything else. A file that does not parse, before or after, is left alone.
func set(folder, key, value string) error {
	path := filepath.Join(folder, FileName)
	// The file may be a link into a dotfiles repository, which replacing it would break.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	text, err := readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	doc, err := parse(path, text, User)
	if err != nil {
		return err
	}
	if at, ok := doc.values[key]; ok {
		text = slices.Concat(text[:at.Offset], []byte(value), text[at.Offset+at.Length:])
	} else {
		newline := []byte("\n")
		if bytes.Contains(text, []byte("\r\n")) {
			newline = []byte("\r\n")
		}
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, newline...)
		}
		text = slices.Concat(text, []byte(key+" = "+value), newline)
	}
	if _, err := parse(path, text, User); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(text))
}
