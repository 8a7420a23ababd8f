package undo

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func (s site) watched() (count int) {
	must(s.t, s.inTurn(s.t.Context(), func(context.Context) error {
		s.watcher.catchUp()
		count = len(s.watcher.nodes)
		return nil
	}))
	return count
}

func (s site) mustWatch(count int) {
	s.watchAll()
	dir, err := anywhere.enter(s.folder)
	must(s.t, err)
	defer dir.close()
	if !s.watcher.hears(dir) {
		s.t.Skip("files on this file system are not watched")
	}
	wantEqual(s.t, s.watched(), count)
}

func (s site) changed() int {
	point, err := s.Keep(s.t.Context(), agent)
	must(s.t, err)
	return point.Changed
}

func TestAWatchedFileHidesNoChange(t *testing.T) {
	for script, changed := range map[string]int{
		"cat dir/a":                                    0,
		"echo 2 > dir/a":                               1,
		"chmod 600 dir/a":                              1,
		"ln dir/a ../link; echo 2 > ../link":           1,
		"ln dir/a ../link; echo 2 >../link; rm ../l*":  1,
		"echo 2 > ../new; mv ../new dir/a":             1,
		"mv dir ../dir; mkdir dir; echo 2 > dir/a":     1,
		"mv dir ../dir; echo 2 >../dir/a; mv ../dir .": 1,
		"rm dir/a; ln -s b dir/a":                      1,
	} {
		t.Run(script, func(t *testing.T) {
			s := newSite(t, "dir/a", "1", "other/b", "1")
			s.mustWatch(2)
			s.sh(script)
			wantEqual(t, s.changed(), changed)
		})
	}
}

func TestWritesThroughMappedMemoryAreSeen(t *testing.T) {
	s := newSite(t, "mapped", "0")
	s.mustWatch(1)
	file, err := os.OpenFile(s.absolute("mapped"), os.O_RDWR, 0)
	must(t, err)
	memory, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	must(t, err)
	must(t, file.Close())
	s.mustWatch(0)
	for _, digit := range []byte("123") {
		memory[0] = digit
		settle()
		wantEqual(t, s.changed(), 1)
	}
	memory[0] = '4'
	must(t, unix.Munmap(memory))
	wantEqual(t, s.changed(), 1)
	s.mustWatch(1)
}

func TestAChangeIsSeenAfterTheQueueOfEventsOverflows(t *testing.T) {
	setting, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	must(t, err)
	limit, err := strconv.Atoi(strings.TrimSpace(string(setting)))
	if must(t, err); limit > 100_000 {
		t.Skip("the queue is too long to fill quickly")
	}
	s := newSite(t, "a", "1")
	s.mustWatch(1)
	noisy := filepath.Join(t.TempDir(), "noisy")
	must(t, os.WriteFile(noisy, nil, 0o600))
	_, err = unix.InotifyAddWatch(s.watcher.fd, noisy, unix.IN_OPEN|unix.IN_CLOSE)
	must(t, err)
	for range limit/2 + 1 {
		_, err := os.ReadFile(noisy)
		must(t, err)
	}
	s.write("a", "2")
	wantEqual(t, s.changed(), 1)
	s.mustWatch(1)
}
