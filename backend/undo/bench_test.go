//go:build unix

package undo

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"
)

// repository commits so many small files, 20 to a folder. Git packs them, as after a clone.
func repository(b *testing.B, files int) site {
	s := newSite(b)
	for i := range files {
		s.write(fmt.Sprintf("part%d/package%d/file%d.go", i/1000, i/20, i), fmt.Sprintf("package p\n\nconst n = %d\n", i))
	}
	// Git trusts a file's date only if it is a second older than the index.
	time.Sleep(1100 * time.Millisecond)
	s.sh("git init -q; git -c core.bigFileThreshold=1 add -A; git -c gc.auto=0 commit -qm all; git status")
	settle()
	return s
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// processor is the time that this process and its ended children have had on any core.
func processor() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // fails only for invalid arguments
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// BenchmarkPoint reports medians, in milliseconds, of points that take turns with git status.
func BenchmarkPoint(b *testing.B) {
	for _, files := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			s := repository(b, files)
			first := timed(func() { s.keep() })
			var unchanged, status, edit, covers []time.Duration
			var ownWork, gitWork []time.Duration
			for b.Loop() {
				began := processor()
				unchanged = append(unchanged, timed(func() { s.keep() }))
				between := processor()
				status = append(status, timed(func() { must(b, s.command("git", "status").Run()) }))
				ownWork, gitWork = append(ownWork, between-began), append(gitWork, processor()-between)
			}
			s.sh("git grep --untracked -q nothing-matches-this || true")
			b.ReportMetric(timed(func() { s.keep() }).Seconds()*1000, "after-search-ms")
			const name = "part0/package0/file0.go"
			for i := range 21 {
				s.write(name, fmt.Sprint(i))
				edit = append(edit, timed(func() { s.keep(name) }))
				covers = append(covers, timed(func() {
					_, err := s.Covers(b.Context(), name)
					must(b, err)
				}))
			}
			s = s.restart()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first.Seconds()*1000, "first-ms")
			b.ReportMetric(timed(func() { s.keep() }).Seconds()*1000, "restarted-ms")
			b.ReportMetric(median(unchanged), "unchanged-ms")
			b.ReportMetric(median(status), "git-status-ms")
			b.ReportMetric(median(unchanged)/median(status), "of-git-status")
			b.ReportMetric(median(ownWork), "unchanged-cpu-ms")
			b.ReportMetric(median(gitWork), "git-status-cpu-ms")
			b.ReportMetric(median(edit), "edit-ms")
			b.ReportMetric(median(covers), "covers-ms")
		})
	}
}

// BenchmarkUndo brings back a project that was deleted whole.
func BenchmarkUndo(b *testing.B) {
	for _, files := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			s := repository(b, files)
			point := s.keep()
			for b.Loop() {
				b.StopTimer()
				must(b, os.RemoveAll(s.folder))
				b.StartTimer()
				s.undo(point)
			}
			wantEqual(b, s.sh("git status --short"), "")
		})
	}
}
