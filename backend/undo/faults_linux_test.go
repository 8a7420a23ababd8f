package undo

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// inNamespace runs the test again in a namespace of its own, as the user id, and reports whether this is that run.
func inNamespace(t *testing.T, id int) bool {
	if os.Getenv("UNDO_TEST_NAMESPACE") != "" {
		return true
	}
	child := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$", "-test.v")
	child.Env = append(os.Environ(), "UNDO_TEST_NAMESPACE=1")
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	if child.ProcessState == nil || bytes.Contains(output, []byte("--- SKIP")) {
		t.Skipf("needs a user namespace: %v\n%s", err, output)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// smallDisk mounts a disk of 8 MB, and gives a function that fills it and one that frees it again.
func smallDisk(t *testing.T) (dir string, fill, free func()) {
	dir = t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=8m"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	filler := filepath.Join(dir, "filler")
	return dir, func() { wantError(t, os.WriteFile(filler, make([]byte, 9<<20), 0o600), unix.ENOSPC) }, func() { must(t, os.Remove(filler)) }
}

func TestAFullDiskSaysSoAndChangesNothing(t *testing.T) {
	if !inNamespace(t, 0) {
		return
	}
	storeDisk, fillStore, freeStore := smallDisk(t)
	projectDisk, fillProject, freeProject := smallDisk(t)
	options := testOptions(filepath.Join(storeDisk, "points"))
	options.DiskShare = 1
	s := openSite(t, options, filepath.Join(projectDisk, "project"))
	s.write("a", noise(1<<20), "dir/b", "1")
	refused := func(_ any, err error) {
		t.Helper()
		wantError(t, err, ErrNoRoom)
	}
	fillStore()
	refused(s.Keep(t.Context(), agent))
	freeStore()
	earlier, point := picture(t, s.folder), s.keep()
	s.sh("rm -r dir; echo 2 > a; echo 2 > new")
	later := picture(t, s.folder)

	fillStore()
	refused(s.Covers(t.Context()))
	refused(s.Keep(t.Context(), agent))
	freeStore()
	plan := s.preview(point)
	for _, disk := range [][2]func(){{fillStore, freeStore}, {fillProject, freeProject}} {
		disk[0]()
		refused(s.Apply(t.Context(), plan, agent))
		wantPicture(t, s.folder, later)
		disk[1]()
	}
	s.undo(point)
	wantPicture(t, s.folder, earlier)
}

func TestReadOnlyAndUnreadableFilesOfAnOrdinaryUser(t *testing.T) {
	if !inNamespace(t, 1000) {
		return
	}
	s := newSite(t, "locked/deep/a", "1", "locked/b", "1")
	t.Cleanup(func() { s.sh("chmod -R u+rwx .") })
	s.sh("chmod -R a-w .")
	earlier, point := picture(t, s.folder), s.keep()
	s.sh("chmod -R u+w .; rm -r locked/deep; mkdir new; echo 2 > new/c; echo 2 > locked/b; chmod -R a-w .")
	s.undo(point)
	wantPicture(t, s.folder, earlier)

	s.sh("chmod 0 locked/b locked/deep")
	want := []Gap{{"locked/b", Unreadable}, {"locked/deep", Unreadable}}
	gaps, err := s.Covers(t.Context())
	must(t, err)
	wantEqual(t, gaps, want)
	wantEqual(t, s.undo(point).Skipped, want)
}
