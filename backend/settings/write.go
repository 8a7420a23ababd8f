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

// SetMode changes permission_mode in the user's file, and keeps everything else
// in it. A file that does not parse is left alone.
func SetMode(folder string, mode action.Mode) error {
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
	value := []byte(strconv.Quote(string(mode)))
	if doc.Mode != "" {
		text = slices.Concat(text[:doc.modeValue.Offset], value, text[doc.modeValue.Offset+doc.modeValue.Length:])
	} else {
		newline := []byte("\n")
		if bytes.Contains(text, []byte("\r\n")) {
			newline = []byte("\r\n")
		}
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, newline...)
		}
		text = slices.Concat(text, []byte(keyMode+" = "), value, newline)
	}
	return atomic.WriteFile(path, bytes.NewReader(text))
}
