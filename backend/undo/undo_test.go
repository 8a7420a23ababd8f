//go:build unix

package undo

import (
	"testing"
)

func TestUndoAndItsUndo(t *testing.T) {
	s := newSite(t, "a.txt", "one\r\n", "src/main.go", "package main", "empty", "")
	s.sh("ln -s a.txt link; chmod 755 src/main.go; mkdir hollow")
	earlier, point := picture(t, s.folder), s.keep()
	s.sh("rm -r src link hollow; echo two > a.txt; mkdir -p link/deep; echo new > link/deep/file; ln -s /etc src")
	later := picture(t, s.folder)
	s = s.restart()
	result := s.undo(point)
	wantPicture(t, s.folder, earlier)
	s.undo(result.Before)
	wantPicture(t, s.folder, later)
}
