package undo

import (
	"context"
	"slices"
)

// What a node has in place of a watch. Either way its stamp is asked for at every point.
const (
	unwatched int32 = 0
	// unwatchable is not tried again until the file changes.
	unwatchable int32 = -1
)

// watchLater puts watches on files in the background, and gives way to any other work.
func (p *Project) watchLater() {
	if !p.watching.CompareAndSwap(false, true) {
		return
	}
	go func() {
		_ = p.inTurn(p.keeper.closing, func(ctx context.Context) error { // fails only once the keeper is closed
			p.watching.Store(false)
			if p.top != nil {
				p.watchBelow(p.top, "", func() bool { return p.waiting.Load() == 0 && ctx.Err() == nil })
			}
			return nil
		})
	}()
}

// watchBelow watches the files below a folder for as long as goOn says, and reports whether it got through.
func (p *Project) watchBelow(n *node, path string, goOn func() bool) bool {
	if objectStore(path) != "" {
		return true
	}
	if slices.ContainsFunc(n.children, (*node).wantsWatch) && !p.watchFiles(n, path, goOn) {
		return false
	}
	for _, child := range n.children {
		if child.Kind == Folder && !p.watchBelow(child, join(path, child.name), goOn) {
			return false
		}
	}
	return true
}

// wantsWatch is false for a file with several names, which would have to share one.
func (n *node) wantsWatch() bool { return n.watch == unwatched && n.stamp.Links == 1 && n.Kind == File }

func (p *Project) watchFiles(n *node, path string, goOn func() bool) bool {
	dir, err := anywhere.enter(p.absolute(path))
	if err != nil {
		return true
	}
	defer dir.close()
	heard := p.watcher.hears(dir)
	for _, child := range n.children {
		switch {
		case !child.wantsWatch():
		case !heard:
			child.watch = unwatchable
		case !goOn() || !p.watcher.start():
			return false
		default:
			p.watcher.add(dir, child)
		}
	}
	return true
}
