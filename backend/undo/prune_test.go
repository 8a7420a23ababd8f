//go:build unix

package undo

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func (s site) used() int64 {
	usage, err := s.keeper.Usage("ada")
	must(s.t, err)
	return usage.Bytes
}

func TestPruneDropsOldPointsAndWhatOnlyTheyNeeded(t *testing.T) {
	s := newSite(t, "old", noise(2<<20), "stays", "1")
	now := time.Now()
	s.keeper.options.Now = func() time.Time { return now }
	old := s.keep()
	now = now.Add(6 * 24 * time.Hour)
	s.sh("rm old")
	earlier, young := picture(t, s.folder), s.keep()
	must(t, s.keeper.Prune(t.Context()))
	wantEqual(t, pathsOf(s.preview(old).Changes), []string{"old"})

	now = now.Add(2 * 24 * time.Hour)
	s = s.restart()
	must(t, s.keeper.Prune(t.Context()))
	_, err := s.Plan(t.Context(), old)
	wantError(t, err, ErrNoPoint)
	if s.used() > 200_000 {
		t.Errorf("%d bytes are still in use", s.used())
	}
	s.sh("rm stays")
	s.undo(young)
	wantPicture(t, s.folder, earlier)

	now = now.Add(8 * 24 * time.Hour)
	must(t, s.keeper.Prune(t.Context()))
	wantEqual(t, s.used(), 0)
}

func TestPointsStayWithinTheirShareOfTheDisk(t *testing.T) {
	s := newSite(t)
	limit, _, err := s.keeper.space()
	must(t, err)
	const share = 16 << 20
	s.keeper.options.DiskShare *= share / float64(limit)
	var last ID
	for i := 0; err == nil && i < 20; i++ {
		s.write("data", noise(1<<20))
		var point Point
		if point, err = s.Keep(t.Context(), agent); err == nil {
			last = point.ID
		}
	}
	wantError(t, err, ErrNoRoom)
	must(t, s.keeper.Prune(t.Context()))
	if s.used() > share*8/10 {
		t.Errorf("%d bytes are in use", s.used())
	}
	wantEqual(t, pathsOf(s.undo(last).Changes), []string{"data"})
}

func TestAPointGrowsWithWhatChanged(t *testing.T) {
	content := noise(3 << 20)
	s := newSite(t, "log", content)
	s.keep()
	s = s.restart()
	before := s.used()
	s.write("log", content+"more", "copy", content)
	s.keep()
	if s = s.restart(); s.used()-before > 50_000 {
		t.Errorf("the store grew by %d bytes", s.used()-before)
	}
}

func TestAForgottenPointsIDNamesNoLaterOne(t *testing.T) {
	s := newSite(t, "a", "1")
	point := s.keep()
	must(t, s.Forget(t.Context()))
	wantEqual(t, s.used(), 0)
	s.keep()
	_, err := s.Plan(t.Context(), point)
	wantError(t, err, ErrNoPoint)
}

func TestADamagedStoreExpiresToo(t *testing.T) {
	s := newSite(t, "a", "1")
	s.keep()
	s = s.restart()
	must(t, os.WriteFile(filepath.Join(s.dir, databaseFile), []byte(noise(9000)), 0o600))
	wantError(t, s.keeper.Prune(t.Context()), ErrDamaged)
	s.keeper.options.Now = func() time.Time { return time.Now().Add(DefaultMaxAge) }
	must(t, s.keeper.Prune(t.Context()))
	wantEqual(t, s.used(), 0)
}
