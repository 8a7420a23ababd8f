//go:build unix

package undo

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var oddNames = []string{"a", "A", "b", "a b", "-rf", "a.b", "new\nline", "é", "e\u0301", "\xff\xfe", `q"'\*`, ".git", ".gitignore", "...", strings.Repeat("n", 255)}

// storable has the names that this disk takes.
func storable(t *testing.T) (names []string) {
	dir := t.TempDir()
	for _, name := range oddNames {
		if os.WriteFile(filepath.Join(dir, name), nil, 0o600) == nil {
			names = append(names, name)
		}
	}
	return names
}

func seed(t *testing.T, checks string) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "15", "rapid.checks": checks, "rapid.nofailfile": "true"} {
		if !given[name] {
			must(t, flag.Lookup(name).Value.Set(value))
		}
	}
}

// world makes random changes to a project, beside a folder that must stay as it is.
type world struct {
	site
	names   []string
	outside string
}

// place picks a path that has no link above it, mostly among those that exist.
func (w world) place(t *rapid.T) string {
	path := w.folder
	for range 3 {
		names := w.names
		if entries, _ := os.ReadDir(path); len(entries) > 0 && rapid.IntRange(0, 2).Draw(t, "existing") > 0 {
			names = nil
			for _, entry := range entries {
				names = append(names, entry.Name())
			}
		}
		path = filepath.Join(path, rapid.SampledFrom(names).Draw(t, "name"))
		if info, err := os.Lstat(path); err == nil && !info.IsDir() || rapid.Bool().Draw(t, "stop") {
			break
		}
	}
	return path
}

// disturb makes one change at path. One that the system refuses is as good a case as any.
func (w world) disturb(t *rapid.T, path string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	info, err := os.Lstat(path)
	isFile := err == nil && info.Mode().IsRegular()
	switch change := rapid.SampledFrom([]string{"write", "write", "sly", "remove", "folder", "link", "mode"}).Draw(t, "change"); {
	case change == "sly" && isFile:
		_ = os.WriteFile(path, []byte(strings.Repeat(rapid.StringMatching("[a-z]").Draw(t, "filler"), int(info.Size()))), 0o644)
		_ = os.Chtimes(path, info.ModTime(), info.ModTime())
	case change == "mode" && isFile:
		_ = os.Chmod(path, rapid.SampledFrom([]fs.FileMode{0o600, 0o444, 0o755, 0o666, 0o755 | fs.ModeSetuid}).Draw(t, "mode"))
	case change == "mode" && err == nil && info.IsDir():
		_ = os.Chmod(path, rapid.SampledFrom([]fs.FileMode{0o700, 0o775, 0o777 | fs.ModeSticky}).Draw(t, "mode"))
	case change == "remove":
		_ = os.RemoveAll(path)
	case change == "folder":
		_, _ = os.Remove(path), os.Mkdir(path, 0o750)
	case change == "link":
		_, _ = os.RemoveAll(path), os.Symlink(rapid.SampledFrom([]string{w.outside, w.outside + "/a", "a", "..", "nowhere"}).Draw(t, "target"), path)
	default:
		if !isFile {
			_ = os.RemoveAll(path)
		}
		content := rapid.SampledFrom([]string{"", "x", "one\r\ntwo\n", "\x00\xff,,,", strings.Repeat("z", chunkBytes+1)}).Draw(t, "content")
		_ = os.WriteFile(path, []byte(content), 0o644)
	}
}

func (w world) command(t *rapid.T) {
	for range rapid.IntRange(1, 6).Draw(t, "changes") {
		if path := w.place(t); rapid.IntRange(0, 3).Draw(t, "rename") == 0 {
			_ = os.Rename(path, rapid.SampledFrom([]string{w.place(t), filepath.Join(filepath.Dir(path), strings.ToUpper(filepath.Base(path)))}).Draw(t, "to"))
		} else {
			w.disturb(t, path)
		}
	}
}

func TestAnyChangesComeBackAndSoDoesTheUndo(t *testing.T) {
	seed(t, "40")
	names := storable(t)
	rapid.Check(t, func(r *rapid.T) {
		w := world{site: newSite(t), names: names, outside: t.TempDir()}
		defer func() { must(r, w.keeper.Close()) }()
		must(r, os.WriteFile(filepath.Join(w.outside, "a"), []byte("outside"), 0o600))
		outside := picture(r, w.outside)
		w.command(r)
		w.command(r)

		var points []ID
		pictures := map[ID]map[string]string{}
		keep := func(paths ...string) ID {
			point, err := w.Keep(r.Context(), agent, paths...)
			must(r, err)
			points, pictures[point.ID] = append(points, point.ID), picture(r, w.folder)
			if rapid.IntRange(0, 3).Draw(r, "watched") == 0 {
				w.watchAll() // only now, since the picture opens every file
			}
			return point.ID
		}
		undo := func(point ID, files ...string) Result {
			plan, err := w.Plan(r.Context(), point, files...)
			must(r, err)
			result, err := w.Apply(r.Context(), plan, Label{Session: "person"})
			must(r, err)
			return result
		}
		for range rapid.IntRange(1, 8).Draw(r, "actions") {
			var point ID
			if path := w.place(r); rapid.Bool().Draw(r, "edit") && resolve(path) == path {
				point = keep(path)
				w.disturb(r, path)
			} else {
				point = keep()
				w.command(r)
			}
			switch rapid.IntRange(0, 9).Draw(r, "then") {
			case 0, 1, 2:
				_, err := w.End(r.Context(), point)
				must(r, err)
			case 3:
				w.site = w.restart()
			case 5, 6:
				later := picture(r, w.folder)
				if result := undo(rapid.SampledFrom(points).Draw(r, "point"), w.place(r)); result.Before != 0 {
					undo(result.Before)
				}
				wantPicture(r, w.folder, later)
			}
		}
		for range 2 {
			later, point := picture(r, w.folder), rapid.SampledFrom(points).Draw(r, "point")
			result := undo(point)
			wantEqual(r, result.Skipped, nil)
			wantPicture(r, w.folder, pictures[point])
			if result.Before != 0 && rapid.Bool().Draw(r, "redo") {
				undo(result.Before)
				wantPicture(r, w.folder, later)
			}
		}
		wantPicture(r, w.outside, outside)
	})
}

func FuzzStoredVersion(f *testing.F) {
	f.Add(Version{Kind: Link, Size: 3, content: "a,b"}.encode())
	f.Add([]byte("file,644,1,,short"))
	f.Fuzz(func(t *testing.T, stored []byte) {
		if version, err := decodeVersion(stored); err == nil {
			again, err := decodeVersion(version.encode())
			must(t, err)
			wantEqual(t, again, version)
		}
	})
}
