package gate

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/undo"
)

// PointsFolder is the folder, in Byleave's own, that holds the restore points.
const PointsFolder = "restore-points"

// points opens the restore points when they are first needed, and again after a failure.
type points struct {
	mu     sync.Mutex
	keeper *undo.Keeper
	closed bool
}

// Points returns the restore points of all users.
func (d *Desk) Points() (*undo.Keeper, error) { return d.g.keeper() }

func (g *Gate) keeper() (_ *undo.Keeper, err error) {
	p := &g.points
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, undo.ErrClosed
	}
	if p.keeper == nil {
		p.keeper, err = undo.Open(PointOptions(g.opts.Home, g.opts.DataDir))
	}
	return p.keeper, err
}

// PointOptions says what restore points hold and point out.
func PointOptions(home, dataDir string) undo.Options {
	outputs, own := &place.Outputs{Home: home}, place.Resolve(dataDir)
	return undo.Options{
		Dir: filepath.Join(own, PointsFolder), Generated: func(path string, _ bool) bool { return outputs.Has(path) },
		Private: func(path string, _ bool) bool {
			return place.Within(path, own) || new(place.Finder).Private(action.Path{Given: path, Resolved: path})
		},
		Guard: func() func(string) string {
			finder := place.Finder{Home: home, DataDir: dataDir}
			return func(path string) string { return finder.Guard(action.Path{Given: path, Resolved: path}, place.Itself) }
		},
	}
}

// pointsOf returns a user's restore points of a checkout. It looks at the file system.
func (g *Gate) pointsOf(user, checkout string) (*undo.Project, error) {
	keeper, err := g.keeper()
	if err != nil {
		return nil, err
	}
	return keeper.Project(user, checkout)
}

// close lets an undo that is moving files end, but does not wait for a dead mount.
func (p *points) close() {
	p.mu.Lock()
	keeper := p.keeper
	p.closed, p.keeper = true, nil
	p.mu.Unlock()
	if keeper != nil {
		atMost(context.Background(), 10*time.Second, func() { _ = keeper.Close() }) // what it had stored is safe either way
	}
}

// atMost runs work, and stops waiting for it after a while or when ctx ends.
func atMost(ctx context.Context, patience time.Duration, work func()) {
	ctx, done := context.WithTimeout(ctx, patience)
	go func() {
		defer done()
		work()
	}()
	<-ctx.Done()
}
