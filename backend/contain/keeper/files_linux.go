package keeper

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"byleave/backend/contain/fence"
)

func (c *call) mayChange(e fence.Entry) error {
	switch why := c.fence.Change(e); why {
	case "":
		return nil
	case fence.IsOutside:
		return c.stop(fence.Changing, e.Resolved, why, unix.EROFS)
	default:
		return c.stop(fence.Changing, e.Resolved, why, unix.EACCES)
	}
}

// mayAlter is mayChange for something found, which may be a pipe or a file with no name.
func (c *call) mayAlter(o *object) error {
	if !filepath.IsAbs(o.Resolved) || o.links == 0 {
		return nil
	}
	return c.mayChange(c.entry(o))
}

func (c *call) mayFill(s *slot, kind int) error {
	if s.occupant != nil {
		return unix.EEXIST
	}
	return c.mayChange(fence.Entry{Path: s.Path, Type: typeOf(kind), Ours: c.ours(s.dir)})
}

// claim remembers that the session made what is at a name. Nothing in a cache depends on that.
func (c *call) claim(dir int, name, resolved string) {
	if made, err := describeAt(dir, name); err == nil && (made.kind() == unix.S_IFSOCK || c.layout.At(resolved).Zone != fence.Cache && !c.fence.Unwatched(resolved)) {
		c.made.Store(made.identity, true)
	}
}

func (c *call) open(p path, flags, mode int) error {
	if text, stands := standIn(p.name); stands && flags&unix.O_ACCMODE == unix.O_RDONLY {
		return c.handText(text, flags)
	}
	from, err := c.start(p)
	if err != nil {
		return err
	}
	creates, anew := flags&unix.O_CREAT != 0, flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	for range maxLinks {
		if !anew {
			o, err := c.findFrom(from, p.name, flags&unix.O_NOFOLLOW == 0)
			if err == nil {
				return c.openExisting(o, flags, mode)
			} else if !creates || !errors.Is(err, unix.ENOENT) {
				return err
			}
		}
		fd, s, err := c.create(from, p.name, flags, mode)
		if err == nil {
			return c.hand(fd, flags)
		} else if anew || !errors.Is(err, unix.EEXIST) {
			return err
		}
		// Either another process was quicker, or the name is a link to where nothing is yet.
		if target, err := readLink(s.dir.fd, s.name); err == nil && flags&unix.O_NOFOLLOW == 0 {
			from, p.name = s.dir.fd, target
		}
	}
	return unix.ELOOP
}

func (c *call) create(from int, name string, flags, mode int) (fd int, s *slot, err error) {
	c.tree.RLock()
	defer c.tree.RUnlock()
	if s, err = c.slotFrom(from, name); err != nil {
		return -1, nil, err
	}
	masked, err := c.masked(mode)
	if err == nil && c.startsGitSettings(s) {
		flags, masked = flags&^unix.O_ACCMODE|unix.O_RDONLY, masked&0o644
	} else if err == nil {
		err = c.mayFill(s, unix.S_IFREG)
	}
	if err != nil {
		return -1, s, err
	}
	if fd, err = unix.Openat(s.dir.fd, s.name, flags|unix.O_EXCL|unix.O_CLOEXEC, masked); err == nil {
		c.claim(fd, "", s.Resolved)
	}
	return fd, s, err
}

func (c *call) openExisting(o *object, flags, mode int) error {
	device := o.kind() == unix.S_IFCHR && strings.HasPrefix(o.Resolved, "/dev/")
	switch {
	case flags&unix.O_DIRECTORY != 0 && !o.isDir():
		return unix.ENOTDIR
	case o.kind() == unix.S_IFLNK:
		return unix.ELOOP
	case flags&unix.O_TMPFILE == unix.O_TMPFILE:
		return c.openNameless(o, flags, mode)
	case o.isDir() && flags&(unix.O_ACCMODE|unix.O_CREAT) != 0:
		return unix.EISDIR
	case device && o.Resolved == "/dev/tty":
		fd, err := c.openTerminal(flags)
		if err != nil {
			return err
		}
		return c.hand(fd, flags)
	}
	if flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0 && !device && !strings.HasPrefix(o.Resolved, "/proc/") && o.identity != c.outputs[0] && o.identity != c.outputs[1] {
		if err := c.mayAlter(o); err != nil {
			return err
		}
	}
	if flags&unix.O_ACCMODE != unix.O_WRONLY && filepath.IsAbs(o.Resolved) {
		if why := c.fence.Read(c.entry(o)); why != "" {
			return c.hide(o, why, flags)
		}
	}
	reopen := func() error {
		fd, err := c.reopen(o.fd, flags)
		if err != nil {
			return err
		}
		return c.hand(fd, flags)
	}
	if o.kind() == unix.S_IFIFO {
		c.slow = reopen
		return nil
	}
	return reopen()
}

// hide gives a search an empty file, and a tool its settings without their secrets.
func (c *call) hide(o *object, why string, flags int) error {
	if why == fence.IsPrivate && flags&unix.O_ACCMODE == unix.O_RDONLY && o.kind() == unix.S_IFREG {
		if text, ok := c.fence.Expurgated(o.Path); ok || c.fence.HidePrivate {
			if !ok && c.fence.ReportHidden {
				_ = c.stop(fence.Reading, o.Resolved, fence.IsHidden, 0)
			}
			return c.handText(map[bool]string{true: text}[ok], flags)
		}
	}
	return c.stop(fence.Reading, o.Resolved, why, unix.EACCES)
}

func (c *call) handText(text string, flags int) error {
	fd, err := c.hold(unix.MemfdCreate("byleave", unix.MFD_CLOEXEC))
	if err == nil {
		_, err = unix.Pwrite(fd, []byte(text), 0)
	}
	if err == nil {
		fd, err = c.reopen(fd, unix.O_RDONLY)
	}
	if err != nil {
		return err
	}
	return c.hand(fd, flags)
}

func (c *call) openNameless(dir *object, flags, mode int) error {
	masked, err := c.masked(mode)
	if err == nil {
		err = c.mayChange(fence.Entry{Path: below(dir.Path, "#"), Ours: c.ours(dir)})
	}
	if err != nil {
		return err
	}
	fd, err := unix.Openat(dir.fd, ".", flags|unix.O_CLOEXEC, masked)
	if err != nil {
		return err
	}
	c.claim(fd, "", dir.Resolved)
	return c.hand(fd, flags)
}

// fill makes something new at a path, if that may be done.
func (c *call) fill(p path, kind int, create func(s *slot) error) error {
	c.tree.RLock()
	defer c.tree.RUnlock()
	s, err := c.slot(p)
	if err == nil {
		err = c.mayFill(s, kind)
	}
	if err == nil {
		err = create(s)
	}
	if err == nil {
		c.claim(s.dir.fd, s.name, s.Resolved)
	}
	return err
}

func (c *call) makeNode(p path, mode int) error {
	masked, err := c.masked(mode)
	if err != nil {
		return err
	}
	return c.fill(p, mode&unix.S_IFMT, func(s *slot) error {
		if mode&unix.S_IFMT == unix.S_IFDIR {
			return unix.Mkdirat(s.dir.fd, s.name, masked&^unix.S_IFMT)
		}
		return unix.Mknodat(s.dir.fd, s.name, masked, 0)
	})
}

func (c *call) symlink(target string, p path) error {
	return c.fill(p, unix.S_IFLNK, func(s *slot) error { return unix.Symlinkat(target, s.dir.fd, s.name) })
}

// link gives a second name only to what could be changed under its first.
func (c *call) link(from, to path, flags int) error {
	c.tree.RLock()
	defer c.tree.RUnlock()
	if flags&unix.AT_SYMLINK_FOLLOW == 0 {
		flags |= unix.AT_SYMLINK_NOFOLLOW
	}
	o, err := c.find(from, flags)
	if err != nil {
		return err
	}
	s, err := c.slot(to)
	if err == nil {
		err = c.mayFill(s, o.kind())
	}
	if err != nil {
		return err
	}
	// Tools copy when told that a link would cross file systems.
	if c.layout.At(o.Resolved).Zone == fence.Outside {
		return unix.EXDEV
	}
	if err := c.mayAlter(o); err != nil {
		return err
	}
	return unix.Linkat(c.descriptors, strconv.Itoa(o.fd), s.dir.fd, s.name, unix.AT_SYMLINK_FOLLOW)
}

func (c *call) occupied(p path) (*slot, error) {
	s, err := c.slot(p)
	if err == nil && s.occupant == nil {
		err = unix.ENOENT
	}
	return s, err
}

func (c *call) unlink(p path, flags int) error {
	c.tree.Lock()
	defer c.tree.Unlock()
	s, err := c.occupied(p)
	if err == nil && c.fence.Change(c.entry(s.occupant)) != "" && !c.endsGitSettings(s) {
		if err = futile(s.occupant, flags); err == nil {
			err = c.mayChange(c.entry(s.occupant))
		}
	}
	if err == nil {
		err = unix.Unlinkat(s.dir.fd, s.name, flags)
	}
	if err == nil && (s.occupant.links == 1 || s.occupant.isDir()) {
		c.made.Delete(s.occupant.identity)
	}
	return err
}

// futile gives the kernel's own error for a removal that tools try in passing, so that nobody is told of a stop.
func futile(o *object, flags int) error {
	switch folder := flags&unix.AT_REMOVEDIR != 0; {
	case !folder && o.isDir():
		return unix.EISDIR
	case folder && !o.isDir():
		return unix.ENOTDIR
	case folder:
		if entries, _ := os.ReadDir(o.Resolved); len(entries) > 0 { // otherwise it counts as stopped
			return unix.ENOTEMPTY
		}
	}
	return nil
}

func (c *call) rename(from, to path, flags int) error {
	c.tree.Lock()
	defer c.tree.Unlock()
	source, err := c.occupied(from)
	if err != nil {
		return err
	}
	target, err := c.slot(to)
	switch {
	case err != nil:
		return err
	case flags&^(unix.RENAME_NOREPLACE|unix.RENAME_EXCHANGE) != 0:
		return unix.EINVAL
	case flags&unix.RENAME_NOREPLACE != 0 && target.occupant != nil:
		return unix.EEXIST
	}
	if flags&unix.RENAME_EXCHANGE == 0 {
		if done, err := c.replaceGitSettings(source, target); done {
			return err
		}
	}
	err = c.mayMove(source.occupant, target)
	if err == nil && target.occupant != nil {
		if err = c.mayChange(c.entry(target.occupant)); err == nil && flags&unix.RENAME_EXCHANGE != 0 {
			err = c.mayMove(target.occupant, source)
		}
	}
	if err != nil {
		return err
	}
	return unix.Renameat2(source.dir.fd, source.name, target.dir.fd, target.name, uint(flags))
}

// mayMove judges all that is in a folder too, under its old name and its new one.
func (c *call) mayMove(o *object, to *slot) error {
	arrival := func(moved *object, name string, ours bool) error {
		return c.mayChange(fence.Entry{Path: below(to.Path, name), Type: typeOf(moved.kind()), Ours: ours})
	}
	if err := c.mayChange(c.entry(o)); err != nil {
		return err
	}
	if err := arrival(o, "", c.ours(to.dir) || to.occupant != nil && c.ours(to.occupant)); err != nil || !o.isDir() || c.fence.Unwatched(o.Resolved) && c.fence.Unwatched(to.Resolved) {
		return err
	}
	return c.eachBelow(o, func(inner *object, name string) error {
		if err := c.mayChange(c.entry(inner)); err != nil {
			return err
		}
		return arrival(inner, name, c.ours(o) && c.ours(inner))
	})
}

func (c *call) eachBelow(dir *object, judge func(inner *object, name string) error) error {
	return filepath.WalkDir(dir.Resolved, func(at string, _ fs.DirEntry, err error) error {
		if err != nil || at == dir.Resolved {
			return err
		}
		inner, err := describeAt(unix.AT_FDCWD, at)
		if err != nil {
			return err
		}
		inner.Path = below(dir.Path, at[len(dir.Resolved):])
		return judge(&inner, at[len(dir.Resolved):])
	})
}

func (c *call) truncate(p path, size int64) error {
	o, err := c.find(p, 0)
	if err == nil {
		err = c.mayAlter(o)
	}
	if err != nil {
		return err
	}
	return unix.Truncate(byDescriptor(o.fd), size)
}

func (c *call) chmod(p path, mode, flags int) error {
	const passable = 0o500
	o, err := c.find(p, flags)
	switch {
	case err != nil:
		return err
	case o.kind() == unix.S_IFLNK:
		return unix.EOPNOTSUPP
	case c.probesGitSettings(o, mode):
	case o.kind() != unix.S_IFCHR || !strings.HasPrefix(o.Resolved, "/dev/pts/"):
		err = c.mayAlter(o)
	}
	// Shutting a folder would switch off the guarded files in it.
	if err == nil && o.isDir() && mode&passable != passable && o.mode&passable == passable {
		err = c.eachBelow(o, func(inner *object, _ string) error { return c.mayChange(c.entry(inner)) })
	}
	if err != nil {
		return err
	}
	return unix.Chmod(byDescriptor(o.fd), uint32(mode))
}

func byDescriptor(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
