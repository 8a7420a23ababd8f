package keeper

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/contain/fence"
)

const (
	locate   = unix.O_PATH | unix.O_CLOEXEC
	maxLinks = 40
)

// identity tells a file from one that later has its number.
type identity struct {
	device, inode uint64
	born          unix.StatxTimestamp
}

// object is something that has been found, and is held open so that it stays the same thing.
type object struct {
	action.Path
	identity
	fd    int
	mode  uint16
	links uint32
}

func (o *object) kind() int   { return int(o.mode & unix.S_IFMT) }
func (o *object) isDir() bool { return o.kind() == unix.S_IFDIR }

func describe(fd int) (object, error) { return describeAt(fd, "") }

func describeAt(dir int, name string) (object, error) {
	var s unix.Statx_t
	err := unix.Statx(dir, name, unix.AT_EMPTY_PATH|unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE|unix.STATX_MODE|unix.STATX_NLINK|unix.STATX_INO|unix.STATX_BTIME, &s)
	return object{fd: dir, mode: s.Mode, links: s.Nlink, identity: identity{unix.Mkdev(s.Dev_major, s.Dev_minor), s.Ino, s.Btime}}, err
}

func typeOf(kind int) fs.FileMode {
	switch kind {
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	case unix.S_IFSOCK:
		return fs.ModeSocket
	case unix.S_IFIFO:
		return fs.ModeNamedPipe
	}
	return 0
}

func (k *keeper) ours(o *object) bool {
	_, made := k.made.Load(o.identity)
	return made
}

func (k *keeper) entry(o *object) fence.Entry {
	return fence.Entry{Path: o.Path, Type: typeOf(o.kind()), Exists: true, Ours: k.ours(o)}
}

func readLink(dir int, name string) (string, error) {
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, name, buffer[:])
	return string(buffer[:max(n, 0)]), err
}

// reopen opens the very file that a descriptor stands for.
func (k *keeper) reopen(fd, flags int) (int, error) {
	return unix.Openat(k.descriptors, strconv.Itoa(fd), flags&^(unix.O_CREAT|unix.O_NOFOLLOW)|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
}

// start returns the keeper's descriptor of the folder that a path starts from.
func (c *call) start(p path) (int, error) {
	switch {
	case c.fault != nil:
		return -1, c.fault
	case strings.HasPrefix(p.name, "/"):
		return unix.AT_FDCWD, nil
	case p.dir == unix.AT_FDCWD:
		return c.hold(unix.Open(c.proc("cwd"), locate, 0))
	}
	fd, err := c.hold(unix.Open(c.proc("fd/"+strconv.Itoa(p.dir)), locate, 0))
	if errors.Is(err, unix.ENOENT) {
		err = unix.EBADF
	}
	return fd, err
}

// find resolves a path as the caller would. Its flags are those of fstatat.
func (c *call) find(p path, flags int) (*object, error) {
	from, err := c.start(p)
	if err != nil {
		return nil, err
	}
	if p.name == "" && flags&unix.AT_EMPTY_PATH != 0 {
		return c.identify(from)
	}
	return c.findFrom(from, p.name, flags&unix.AT_SYMLINK_NOFOLLOW == 0)
}

func (c *call) findFrom(from int, name string, follow bool) (*object, error) {
	how := unix.OpenHow{Flags: locate, Resolve: unix.RESOLVE_NO_SYMLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	fd, err := c.hold(unix.Openat2(from, name, &how))
	if err == nil {
		return c.identify(fd)
	} else if !errors.Is(err, unix.ELOOP) {
		return nil, err
	}
	o, err := c.findThroughLinks(from, name, how)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(name) {
		folder, _ := readLink(c.descriptors, strconv.Itoa(from)) // the resolved path is judged in any case
		name = folder + "/" + name
	}
	if !strings.HasPrefix(name, "/proc/") && !strings.HasPrefix(name, "/dev/") {
		o.Given = filepath.Clean(name)
	}
	return o, nil
}

// findThroughLinks lets the kernel follow links where they mean the same to the keeper as to the caller, which is outside /proc.
func (c *call) findThroughLinks(from int, name string, how unix.OpenHow) (*object, error) {
	how.Resolve = unix.RESOLVE_NO_MAGICLINKS
	if fd, err := c.hold(unix.Openat2(from, name, &how)); err == nil {
		if o, err := c.identify(fd); err == nil && !place.Within(o.Resolved, "/proc") {
			return o, nil
		}
	}
	fd, err := c.walk(from, name, how.Flags&unix.O_NOFOLLOW == 0)
	if err != nil {
		return nil, err
	}
	return c.identify(fd)
}

func (c *call) identify(fd int) (*object, error) {
	o, err := describe(fd)
	if err != nil {
		return nil, err
	}
	if o.Resolved, err = readLink(c.descriptors, strconv.Itoa(fd)); err != nil {
		return nil, err
	}
	// A file that has lost this name is judged by the name that it had.
	if name, lost := strings.CutSuffix(o.Resolved, " (deleted)"); lost {
		if named, err := describeAt(unix.AT_FDCWD, o.Resolved); err != nil || named.identity != o.identity {
			o.Resolved = name
		}
	}
	if o.Given = o.Resolved; isKeepers(o.Resolved) {
		return nil, unix.EACCES
	}
	return &o, nil
}

// isKeepers reports whether a path is inside the keeper's own part of /proc, which is open to the keeper alone.
func isKeepers(resolved string) bool {
	rest, inProc := strings.CutPrefix(resolved, "/proc/")
	if !inProc || rest == "" || rest[0] < '0' || rest[0] > '9' {
		return false
	}
	thread, file, _ := strings.Cut(rest, "/")
	return file != "" && file != "stat" && file != "status" && file != "cmdline" && unix.Access("/proc/1/task/"+thread, unix.F_OK) == nil
}

// walk follows links one by one, because /proc/self must mean the caller.
func (c *call) walk(at int, rest string, follow bool) (int, error) {
	var err error
	for links := 0; rest != ""; {
		if rest[0] == '/' {
			if at, err = c.hold(unix.Open("/", locate, 0)); err != nil {
				return -1, err
			}
			rest = strings.TrimLeft(rest, "/")
			continue
		}
		name, after, more := strings.Cut(rest, "/")
		if rest = strings.TrimLeft(after, "/"); more && rest == "" {
			rest = "."
		}
		target, err := readLink(at, name)
		if err != nil || !follow && !more {
			if at, err = c.hold(unix.Openat(at, name, locate|unix.O_NOFOLLOW, 0)); err != nil {
				return -1, err
			}
			continue
		}
		if links++; links > maxLinks {
			return -1, unix.ELOOP
		}
		if at, target, err = c.follow(at, name, target); err != nil {
			return -1, err
		}
		if target != "" && rest != "" {
			target += "/"
		}
		rest = target + rest
	}
	return at, nil
}

// follow returns where a link in a folder leads, as a folder and a path from there.
func (c *call) follow(dir int, name, target string) (int, string, error) {
	var system unix.Statfs_t
	if err := unix.Fstatfs(dir, &system); err != nil || system.Type != unix.PROC_SUPER_MAGIC {
		return dir, target, err
	}
	folder, err := readLink(c.descriptors, strconv.Itoa(dir))
	switch {
	case err != nil || isKeepers(folder+"/"+name):
		return -1, "", unix.EACCES
	case folder != "/proc":
		fd, err := c.hold(unix.Openat(dir, name, locate, 0))
		return fd, "", err
	case name != "self" && name != "thread-self":
		return dir, target, nil
	}
	process, err := c.status("Tgid", 10)
	if target = strconv.Itoa(process); name != "self" {
		target += "/task/" + strconv.Itoa(int(c.thread))
	}
	return dir, target, err
}

// slot is a name in a folder, with what is there now, if anything.
type slot struct {
	action.Path
	dir      *object
	name     string
	occupant *object
}

func (c *call) slot(p path) (*slot, error) {
	from, err := c.start(p)
	if err != nil {
		return nil, err
	}
	return c.slotFrom(from, p.name)
}

func (c *call) slotFrom(from int, name string) (*slot, error) {
	if name == "" {
		return nil, unix.ENOENT
	}
	trimmed := strings.TrimRight(name, "/")
	folder, last := filepath.Split(trimmed)
	if trimmed == "" {
		folder, last = "/", "."
	}
	dir, err := c.findFrom(from, folder+".", true)
	if err != nil {
		return nil, err
	}
	// The kernel takes a last slash to demand a folder.
	s := &slot{Path: below(dir.Path, last), dir: dir, name: last + name[len(trimmed):]}
	if occupant, err := describeAt(dir.fd, last); err == nil {
		occupant.Path, s.occupant = s.Path, &occupant
	} else if !errors.Is(err, unix.ENOENT) {
		return nil, err
	}
	return s, nil
}

func below(p action.Path, name string) action.Path {
	return action.Path{Given: filepath.Join(p.Given, name), Resolved: filepath.Join(p.Resolved, name)}
}
