package place

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"byleave/backend/classify/verb"
)

// neverWork are the names of output that nobody gives to their own work.
var (
	neverWork         = verb.NewSet(`node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv .parcel-cache .next .nuxt .svelte-kit .turbo .zig-cache`)
	neverWorkPatterns = names{"*.pyc", "*.pyo"}
)

// mostIndexes bounds how many repositories' indexes stay in memory.
const mostIndexes = 16

// Outputs tells what a restore point leaves out as build output or a cache. Unlike a
// [Finder] it may be kept and shared: it reads an index again when that has changed.
type Outputs struct {
	Home string

	mu      sync.Mutex
	indexes map[string]datedIndex
}

type datedIndex struct {
	index
	file fs.FileInfo
}

// Has reports whether a resolved path is the top of such output. What git tracks never is.
func (o *Outputs) Has(path string) bool {
	f := Finder{Home: o.Home}
	if !f.namesOutput(path) || f.Exists(filepath.Join(path, ".git")) {
		return false
	}
	name := filepath.Base(path)
	sure := neverWork.Has(name) || neverWorkPatterns.match(name)
	_, top := f.Repository(filepath.Dir(path))
	if top == "" {
		return sure
	}
	f.indexes = map[string]index{top: o.indexOf(&f, top)}
	return sure && f.Untracked(path) || f.IgnoredOutput(path)
}

func (o *Outputs) indexOf(f *Finder, top string) index {
	own, _ := f.GitFolders(top)
	file, err := os.Stat(filepath.Join(own, "index"))
	if err != nil {
		return f.readIndex(top)
	}
	o.mu.Lock()
	old, known := o.indexes[top]
	o.mu.Unlock()
	if known && os.SameFile(old.file, file) && old.file.ModTime().Equal(file.ModTime()) && old.file.Size() == file.Size() {
		return old.index
	}
	read := f.readIndex(top)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.indexes == nil || len(o.indexes) >= mostIndexes {
		o.indexes = map[string]datedIndex{}
	}
	o.indexes[top] = datedIndex{read, file}
	return read
}
