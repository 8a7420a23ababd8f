package keeper

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"byleave/backend/contain/fence"
)

const largestGitSettings = 1 << 20

// settingsDraft is a guarded name, so no command can open the file before it is in place.
const settingsDraft = ".byleave"

// replaceGitSettings carries out git's renaming of its lock file over its settings, if no guard is needed
// against what changes. The caller may still have that file open, so a copy of the judged text takes the place.
func (c *call) replaceGitSettings(source, target *slot) (done bool, _ error) {
	if source.name != "config.lock" || source.dir.identity != target.dir.identity || !c.fence.IsGitSettings(fence.Entry{Path: target.Path}) {
		return false, nil
	}
	after, whole := c.textAt(source)
	before, mode := "", source.occupant.mode&0o644
	if whole && target.occupant != nil {
		before, whole = c.textAt(target)
		mode = target.occupant.mode & 0o777
	}
	if !whole || !fence.SameInEffect(before, after, c.ours(target.dir)) {
		return false, nil
	}
	dir := target.dir.fd
	fd, err := unix.Openat(dir, settingsDraft, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return true, err
	}
	draft := os.NewFile(uintptr(fd), settingsDraft)
	_, err = draft.WriteString(after)
	if err = errors.Join(err, draft.Close()); err == nil {
		err = unix.Renameat(dir, settingsDraft, dir, target.name)
	}
	if err != nil {
		return true, errors.Join(err, unix.Unlinkat(dir, settingsDraft, 0))
	}
	return true, unix.Unlinkat(dir, source.name, 0)
}

func (c *call) textAt(s *slot) (text string, whole bool) {
	if s.occupant.kind() != unix.S_IFREG || c.fence.Read(c.entry(s.occupant)) != "" {
		return "", false
	}
	fd, err := unix.Openat(s.dir.fd, s.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", false
	}
	file := os.NewFile(uintptr(fd), s.name)
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, largestGitSettings))
	return string(content), err == nil && len(content) < largestGitSettings
}

// startsGitSettings reports whether a new file is the empty one with which libgit2 begins a repository's settings.
func (c *call) startsGitSettings(s *slot) bool {
	return s.occupant == nil && c.fence.IsGitSettings(fence.Entry{Path: s.Path}) && c.ours(s.dir) && unix.Faccessat(s.dir.fd, "objects", unix.F_OK, 0) == nil
}

// endsGitSettings reports whether a file to remove is the settings of a repository that the session made, with nothing added.
func (c *call) endsGitSettings(s *slot) bool {
	if !c.ours(s.dir) || !c.fence.IsGitSettings(c.entry(s.occupant)) {
		return false
	}
	text, whole := c.textAt(s)
	return whole && fence.SameInEffect(text, "", true)
}

// probesGitSettings reports whether a change of mode is how `git init` learns that the file system keeps modes.
func (c *call) probesGitSettings(o *object, mode int) bool {
	return (mode^int(o.mode))&0o7777&^unix.S_IXUSR == 0 && c.fence.IsGitSettings(c.entry(o))
}
