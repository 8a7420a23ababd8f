package place

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// LargestRestorable is the size of the largest file that a restore point keeps.
const LargestRestorable = 100 << 20

var (
	outputNames = verb.NewSet(`node_modules bower_components dist build _build out target obj coverage htmlcov lib-cov storybook-static playwright-report test-results
		__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv venv .eggs .coverage .nyc_output .cache .eslintcache .stylelintcache .parcel-cache
		.next .nuxt .output .svelte-kit .astro .vite .turbo .angular .docusaurus .expo .swc .sass-cache .jekyll-cache _site .gradle .cxx .dart_tool .build DerivedData Pods
		.pio .zig-cache zig-out .stack-work dist-newstyle CMakeFiles CMakeCache.txt .phpunit.cache .DS_Store coverage.out coverage.xml`)
	outputPatterns = names{"*.pyc", "*.pyo", "*.o", "*.class", "*.tsbuildinfo", "*.egg-info", "cmake-build-*"}
	// outputBeside are names that mean output only beside the manifest of a tool that fills them.
	outputBeside = map[string][]string{"vendor": {"composer.json", "go.mod"}, "deps": {"mix.exs"}, "bin": {"go.mod", "obj"}}
)

// IsBuildOutput reports whether the file or folder at path is named as build output, installed
// packages or a cache. People keep work under such names too: see [Finder.IgnoredOutput].
func IsBuildOutput(path string) bool { return new(Finder).namesOutput(path) }

func (f *Finder) namesOutput(path string) bool {
	dir, name := filepath.Split(path)
	return outputNames.Has(name) || outputPatterns.match(name) || slices.ContainsFunc(outputBeside[name], func(manifest string) bool { return f.Exists(dir + manifest) })
}

// IgnoredOutput reports whether a resolved path is, or is in, build output or a cache, and git
// ignores all of it. The path need not exist.
func (f *Finder) IgnoredOutput(path string) bool {
	_, top := f.Repository(filepath.Dir(path))
	for at := path; top != "" && at != top; at = filepath.Dir(at) {
		if f.namesOutput(at) && (f.Ignored(at) || f.contentsIgnored(at) || at != path && f.Ignored(path) && f.Untracked(at)) {
			return true
		}
	}
	return false
}

// contentsIgnored covers "dist/*", and a cache that brings its own list.
func (f *Finder) contentsIgnored(dir string) bool {
	entries := f.Entries(dir)
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !f.Ignored(filepath.Join(dir, entry.Name())) })
}

// HoldsWork reports whether build output has a repository at its top, or a file that is kept for secrets.
// No build brings those back, unlike a manifest with a generated key.
func (f *Finder) HoldsWork(p action.Path) bool {
	return f.Exists(filepath.Join(p.Resolved, ".git")) || slices.ContainsFunc(f.PrivateIn(p, p.Given, Filter{Hidden: true, Depth: 1}), PrivateByName)
}

// Scratch reports whether a resolved path is in a temporary folder or the user's cache.
func (f *Finder) Scratch(path string) bool {
	if home := f.Resolve(f.Home); f.Home != "" && Within(path, home) && !Within(f.Resolve(os.TempDir()), home) {
		return Within(path, filepath.Join(home, ".cache")) || Within(path, filepath.Join(home, "Library", "Caches"))
	}
	return strings.HasPrefix(path, "/dev/shm/") || slices.ContainsFunc([]string{os.TempDir(), "/tmp", "/var/tmp"}, func(dir string) bool { return Within(path, f.Resolve(dir)) })
}
