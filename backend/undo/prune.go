package undo

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
)

const (
	// pruneTo is the part of the share that Prune leaves in use, so that new points have room.
	pruneTo = 0.8
	// maxReserve caps the hundredth of the disk that points leave free.
	maxReserve = 256 << 20
	// idleAfter is when Prune frees the memory of a project that is not in use.
	idleAfter = time.Hour
)

// Usage is the room that one user's points take.
type Usage struct {
	Bytes int64 `json:"bytes"`
	// Limit is for all users together.
	Limit int64 `json:"limit"`
	// Projects has the largest first.
	Projects []ProjectUsage `json:"projects"`
}

// ProjectUsage is the room that one project's points take.
type ProjectUsage struct {
	Folder string `json:"folder"`
	Bytes  int64  `json:"bytes"`

	dir string
}

// Usage lists the projects of which a user has points.
func (k *Keeper) Usage(user string) (usage Usage, err error) {
	usage.Projects = k.named(k.userDir(user))
	for _, project := range usage.Projects {
		usage.Bytes += project.Bytes
	}
	usage.Limit, _, err = k.space()
	return usage, err
}

// space gives the share of the disk, and how much of the disk may still be filled.
func (k *Keeper) space() (limit, free int64, err error) {
	usage, err := disk.Usage(k.options.Dir)
	if err != nil {
		return 0, 0, fmt.Errorf("measuring the disk of %s: %w", k.options.Dir, err)
	}
	return int64(float64(usage.Total) * k.options.DiskShare), int64(usage.Free) - min(int64(usage.Total/100), maxReserve), nil
}

// room refuses if the points may not grow by so much.
func (k *Keeper) room(bytes int64) error {
	limit, free, err := k.space()
	switch {
	case err != nil:
		return err
	case bytes > free:
		return fmt.Errorf("%w: the one that holds %s is nearly full", ErrNoRoom, k.options.Dir)
	case sizeOf(k.options.Dir)+bytes > limit:
		return fmt.Errorf("%w: restore points may take %d MB of it", ErrNoRoom, limit>>20)
	}
	return nil
}

func subfolders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a folder that is gone has none
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func sizeOf(dir string) (bytes int64) {
	entries, _ := os.ReadDir(dir) // a folder that is gone takes no room
	for _, entry := range entries {
		if entry.IsDir() {
			bytes += sizeOf(filepath.Join(dir, entry.Name()))
		} else if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// named lists the stores in users' folders, largest first.
func (k *Keeper) named(userDirs ...string) (stores []ProjectUsage) {
	for _, userDir := range userDirs {
		for _, dir := range subfolders(userDir) {
			store := ProjectUsage{Bytes: sizeOf(dir), dir: dir}
			if folder, err := os.ReadFile(filepath.Join(dir, folderFile)); err == nil && nameFor(string(folder)) == filepath.Base(dir) {
				store.Folder = string(folder)
				stores = append(stores, store)
			}
		}
	}
	slices.SortFunc(stores, func(a, b ProjectUsage) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return stores
}

// Cramped is ready once a point has failed for want of room.
func (k *Keeper) Cramped() <-chan struct{} { return k.cramped }

func (k *Keeper) noteCramped() {
	select {
	case k.cramped <- struct{}{}:
	default:
	}
}

// Prune drops the points that are too old and then, while the share of the disk
// is nearly used, the older half of the largest project's. It spares a project
// with an unfinished undo. Call it hourly, and when Cramped.
func (k *Keeper) Prune(ctx context.Context) error {
	limit, _, err := k.space()
	if err != nil {
		return err
	}
	stores := func() []ProjectUsage { return k.named(subfolders(k.options.Dir)...) }
	oldest := k.options.Now().Add(-k.options.MaxAge)
	expired := func(points []Point) int {
		if young := slices.IndexFunc(points, func(p Point) bool { return p.Time.After(oldest) }); young >= 0 {
			return young
		}
		return len(points)
	}
	spared := map[string]bool{}
	prune := func(store ProjectUsage, count func([]Point) int) {
		if failure := k.projectAt(store.dir, store.Folder).prune(ctx, count); failure != nil {
			if spared[store.dir] = true; !errors.Is(failure, ErrUnfinished) {
				err = errors.Join(err, fmt.Errorf("pruning %s: %w", store.dir, failure))
			}
		}
	}
	for _, store := range stores() {
		prune(store, expired)
	}
	for float64(sizeOf(k.options.Dir)) > pruneTo*float64(limit) {
		candidates := slices.DeleteFunc(stores(), func(store ProjectUsage) bool { return spared[store.dir] })
		if len(candidates) == 0 {
			break
		}
		prune(candidates[0], func(points []Point) int { return (len(points) + 1) / 2 })
	}
	return err
}

// prune drops as many of the oldest points as count says, and what only they needed.
func (p *Project) prune(ctx context.Context, count func([]Point) int) error {
	written, _ := anywhere.stamp(filepath.Join(p.dir, databaseFile)) // a store that is gone is as old as can be
	err := p.pruneSound(ctx, count)
	// A damaged store counts as one point, as old as its last write.
	if errors.Is(err, ErrDamaged) && count([]Point{{Time: time.Unix(0, written.Modified)}}) > 0 {
		return p.inTurn(ctx, p.erase)
	}
	return err
}

func (p *Project) pruneSound(ctx context.Context, count func([]Point) int) error {
	return p.withStore(ctx, func(ctx context.Context) error {
		if j, err := p.store.journal(ctx); err != nil {
			return err
		} else if j.before != 0 {
			return ErrUnfinished
		}
		points, err := p.store.points(ctx, "ORDER BY id")
		if err != nil {
			return err
		}
		n := count(points)
		if n == len(points) {
			return p.erase(ctx)
		}
		if n > 0 || p.littered {
			if err := p.store.dropBefore(ctx, points[n].ID); err != nil {
				return err
			}
			p.littered = false
		}
		if p.keeper.options.Now().Sub(p.lastUsed) > idleAfter {
			return p.unload()
		}
		return nil
	})
}

func (s *store) dropBefore(ctx context.Context, first ID) error {
	err := s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM points WHERE id < ?; DELETE FROM versions WHERE died <= ?", first, first)
		return err
	})
	if err != nil {
		return err
	}
	needed := map[string]bool{}
	err = s.versions(ctx, "", nil, func(r record) error {
		for hash := range r.chunks() {
			needed[string(hash)] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.dropChunks(ctx, "SELECT hash, NULL FROM chunks", func(hash, _ []byte) bool { return !needed[string(hash)] }); err != nil {
		return err
	}
	// The vacuum frees one page for each row that is read from it.
	rows, err := s.writer.Query("PRAGMA incremental_vacuum")
	if err != nil {
		return err
	}
	for rows.Next() {
		continue
	}
	if err := errors.Join(rows.Err(), rows.Close()); err != nil {
		return err
	}
	_, err = s.writer.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	return err
}
