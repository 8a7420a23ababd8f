package undo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// Keeper holds the restore points of all users. It is safe for concurrent use,
// and no project waits for another.
type Keeper struct {
	options Options
	lock    *flock.Flock
	// closing ends when Close is called, and with it all work.
	closing context.Context
	stop    context.CancelFunc
	// beat is called between any two writes, where tests end the process.
	beat    func()
	cramped chan struct{}

	mu       sync.Mutex
	projects map[string]*Project // by their store's folder
}

// Open opens the points under options.Dir. Only one Keeper at a time can.
func Open(options Options) (*Keeper, error) {
	if !filepath.IsAbs(options.Dir) {
		return nil, fmt.Errorf("the folder for restore points must be an absolute path, not %q", options.Dir)
	}
	if options.MaxFileBytes < 0 || options.MaxFiles < 0 || options.MaxAge < 0 || options.DiskShare < 0 || options.DiskShare > 1 {
		return nil, errors.New("a limit for restore points is negative, or the share of the disk is over 1")
	}
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, explain(err)
	}
	options.Dir = resolve(options.Dir)
	options.MaxFileBytes = cmp.Or(options.MaxFileBytes, DefaultMaxFileBytes)
	options.MaxFiles = cmp.Or(options.MaxFiles, DefaultMaxFiles)
	options.MaxAge = cmp.Or(options.MaxAge, DefaultMaxAge)
	options.DiskShare = cmp.Or(options.DiskShare, DefaultDiskShare)
	if options.Now == nil {
		options.Now = time.Now
	}
	k := &Keeper{options: options, lock: flock.New(filepath.Join(options.Dir, "lock")), beat: func() {}, cramped: make(chan struct{}, 1), projects: map[string]*Project{}}
	if locked, err := k.lock.TryLock(); err != nil {
		return nil, explain(err)
	} else if !locked {
		return nil, fmt.Errorf("the restore points in %s are in use by another gate", options.Dir)
	}
	k.closing, k.stop = context.WithCancel(context.Background())
	return k, nil
}

// Close cancels what is under way, lets an undo that is moving files end, and closes the stores.
func (k *Keeper) Close() error {
	k.stop()
	k.mu.Lock()
	defer k.mu.Unlock()
	var err error
	for _, p := range k.projects {
		p.turn <- struct{}{}
		err = errors.Join(err, p.unload())
		<-p.turn
	}
	return errors.Join(err, k.lock.Unlock())
}

// Project gives one user's points of the project in a folder. It writes nothing,
// and the folder may be gone.
func (k *Keeper) Project(user, folder string) (*Project, error) {
	if user == "" {
		return nil, errors.New("restore points need a user")
	}
	if !filepath.IsAbs(folder) {
		return nil, fmt.Errorf("a project's folder must be an absolute path, not %q", folder)
	}
	folder = resolve(folder)
	p := k.projectAt(filepath.Join(k.userDir(user), nameFor(folder)), folder)
	if within(filepath.ToSlash(folder), filepath.ToSlash(k.options.Dir)) {
		return nil, fmt.Errorf("%s holds the restore points, and cannot be a project", folder)
	}
	return p, nil
}

func (k *Keeper) projectAt(dir, folder string) *Project {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.projects[dir] == nil {
		k.projects[dir] = &Project{keeper: k, dir: dir, folder: folder, turn: make(chan struct{}, 1)}
	}
	return k.projects[dir]
}

func (k *Keeper) userDir(user string) string { return filepath.Join(k.options.Dir, nameFor(user)) }

// nameFor turns any text into a file name.
func nameFor(text string) string {
	hash := sha256.Sum256([]byte(text))
	return hex.EncodeToString(hash[:16])
}
