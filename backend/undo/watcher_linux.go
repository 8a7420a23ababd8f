package undo

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// maxWatchers is how many projects are watched at once. Linux commonly allows a user 128.
const maxWatchers = 32

// The system's limits are for all of a user's programs, and editors need their part.
var (
	watchers, watches atomic.Int64
	maxWatches        = sync.OnceValue(func() int64 {
		setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches") // unknown counts as none
		limit, _ := strconv.ParseInt(strings.TrimSpace(string(setting)), 10, 64)
		return limit / 2
	})
)

// watcher vouches for files that nothing has opened or touched. It watches each
// file itself, since a folder's watch hears nothing of a hard link elsewhere, and
// it ends a watch at any opening, since writes to mapped memory raise no event.
// Linux queues an event before the call that caused it returns.
type watcher struct {
	fd    int
	nodes map[int32]*node // nil until the first watch
}

// start reports whether another file may be watched.
func (w *watcher) start() bool {
	if w.nodes == nil && watchers.Load() < maxWatchers {
		if fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err == nil {
			w.fd, w.nodes = fd, map[int32]*node{}
			watchers.Add(1)
		}
	}
	return w.nodes != nil && watches.Load() < maxWatches()
}

// add watches a file if it still has its node's stamp and nothing can write to it unheard.
func (w *watcher) add(dir folder, n *node) {
	n.watch = unwatchable
	fd, err := dir.openat(n.name, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	const events = unix.IN_OPEN | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_MOVE_SELF | unix.IN_ONESHOT
	id, err := unix.InotifyAddWatch(w.fd, "/proc/self/fd/"+strconv.Itoa(fd), events)
	if err != nil {
		return
	}
	// The order matters: whatever these checks come too early for, the watch hears.
	var info unix.Stat_t
	if err := leaseBriefly(uintptr(fd)); err != nil || unix.Fstat(fd, &info) != nil || newStamp(&info) != n.stamp {
		_, _ = unix.InotifyRmWatch(w.fd, uint32(id)) // it may have ended already
		return
	}
	if w.nodes[int32(id)] == nil {
		watches.Add(1)
	}
	n.watch, w.nodes[int32(id)] = int32(id), n
}

// hears reports whether every change in a folder goes through this kernel's own files.
func (w *watcher) hears(dir folder) bool {
	const zfs = 0x2fc12fc1
	var info unix.Statfs_t
	if unix.Fstatfs(int(dir), &info) != nil {
		return false
	}
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, zfs:
		return true
	}
	return false
}

// catchUp stops vouching for the files that had an event, or for all if events were lost.
func (w *watcher) catchUp() {
	var buffer [256 * unix.SizeofInotifyEvent]byte
	for w.nodes != nil {
		size, err := unix.Read(w.fd, buffer[:])
		if errors.Is(err, unix.EAGAIN) {
			return
		}
		// Events of a file carry no name, so all have one size.
		for at := 0; at < size && err == nil; at += unix.SizeofInotifyEvent {
			id, mask := int32(binary.NativeEndian.Uint32(buffer[at:])), binary.NativeEndian.Uint32(buffer[at+4:])
			if mask&unix.IN_Q_OVERFLOW != 0 {
				err = unix.EOVERFLOW
			} else if n := w.nodes[id]; n != nil {
				n.watch = unwatched
				delete(w.nodes, id)
				watches.Add(-1)
			}
		}
		if err != nil {
			w.stop()
		}
	}
}

func (w *watcher) stop() {
	if w.nodes == nil {
		return
	}
	for _, n := range w.nodes {
		n.watch = unwatched
	}
	watches.Add(-int64(len(w.nodes)))
	watchers.Add(-1)
	w.nodes = nil
	go unix.Close(w.fd) //nolint:errcheck // it takes milliseconds, and nothing depends on it
}

// leaseBriefly takes a read lease and gives it back. Linux refuses one with
// EAGAIN while any program has the file open or mapped for writing.
func leaseBriefly(fd uintptr) error {
	if _, err := unix.FcntlInt(fd, unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		return err
	}
	_, err := unix.FcntlInt(fd, unix.F_SETLEASE, unix.F_UNLCK)
	return err
}

// hasWriter matters because writes to a mapped page, after the first, leave the stamp as it is.
func hasWriter(file *os.File) bool { return errors.Is(leaseBriefly(file.Fd()), unix.EAGAIN) }
