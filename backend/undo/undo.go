// Package undo keeps restore points of projects, and puts projects back.
//
// Open a [Keeper], and ask it for one user's [Project]. [Project.Keep] takes a
// point before an action and [Project.End] one after it. [Project.Plan] lists
// what going back would change, and [Project.Apply] does exactly that.
//
// Each project of each user has a SQLite database of its own, outside the
// project. Git is never run: its data is saved as the files that it is.
package undo

import (
	"errors"
	"io/fs"
	"time"

	"byleave/backend/classify/place"
)

// The limits that apply where Options names none.
const (
	DefaultMaxFileBytes = place.LargestRestorable
	DefaultMaxFiles     = 500_000
	DefaultMaxAge       = 7 * 24 * time.Hour
	DefaultDiskShare    = 0.05
)

// The errors that callers tell apart. They come wrapped with their cause.
var (
	ErrNoPoint    = errors.New("there is no such restore point")
	ErrStale      = errors.New("the project has changed since the preview")
	ErrUnfinished = errors.New("an earlier undo was cut short, and must be finished or taken back first")
	ErrNoRoom     = errors.New("there is not enough room on the disk")
	ErrDamaged    = errors.New("this project's restore points are damaged")
	ErrTooMany    = errors.New("the project has too many files for a restore point")
	ErrClosed     = errors.New("restore points are closed")
)

// Options configure a Keeper. Only Dir is required. The functions get absolute
// paths, and are called from several goroutines at once.
type Options struct {
	// Dir is the folder that holds all restore points.
	Dir string
	// Private reports whether a file or folder holds secrets, and so is never copied.
	Private func(path string, isDir bool) bool
	// Generated reports whether a file or folder is build output or a cache.
	Generated func(path string, isDir bool) bool
	// Guard is called once for each list of changes. Its result says why a change to a path must be pointed out, or returns "".
	Guard func() func(path string) string

	// MaxFileBytes is the size of the largest file that is kept, git's objects aside.
	MaxFileBytes int64
	// MaxFiles is how many files and folders a project may have.
	MaxFiles int
	// MaxAge is how long Prune lets a point live.
	MaxAge time.Duration
	// DiskShare is the part of Dir's disk that all points together may take.
	DiskShare float64
	// Now dates the points.
	Now func() time.Time
}

// ID names a point of one project. Later points have larger IDs, and a
// JavaScript number holds one exactly.
type ID int64

// Now stands for the project as it is, in [Project.Changes].
const Now ID = 0

// Label says on whose behalf a point is taken, and before what.
type Label struct {
	Session string `json:"session"`
	What    string `json:"what"`
}

// Occasion is why a point was taken.
type Occasion string

// The occasions.
const (
	BeforeAction Occasion = "action"
	BeforeUndo   Occasion = "undo"
	// Afterwards closes a point of the two kinds above.
	Afterwards Occasion = "end"
	// Presumed closes the point of an action that has changed something, and did not report its end.
	Presumed Occasion = "presumed end"
	// Looked records changes that were noticed by Warm, Changes or Plan.
	Looked Occasion = "look"
)

// Point is a restore point.
type Point struct {
	ID       ID        `json:"id"`
	Time     time.Time `json:"time"`
	Occasion Occasion  `json:"occasion"`
	Label
	// Paths is what the point looked at, from the project's top. Empty means everything.
	Paths []string `json:"paths,omitempty"`
	// End is the point taken when the action ended, or 0.
	End ID `json:"end,omitempty"`
	// Changed counts the paths that differed from the last look at them.
	Changed int `json:"changed"`
	// Missed, set only by Keep, lists the files that were being written or could not be read.
	Missed []Gap `json:"missed,omitempty"`

	sum checksum
}

// Kind is what is at a path.
type Kind string

// The kinds.
const (
	Absent  Kind = ""
	File    Kind = "file"
	Folder  Kind = "folder"
	Link    Kind = "link"
	LeftOut Kind = "left out"
)

// Reason says why a path cannot be brought back. Each completes "It …".
type Reason string

// The reasons.
const (
	Private    Reason = "is private"
	Generated  Reason = "is build output or a cache"
	TooLarge   Reason = "is over the size limit"
	Special    Reason = "is a socket, pipe or device"
	Unreadable Reason = "could not be read"
	Busy       Reason = "was being written"
	OwnStore   Reason = "holds the restore points"
	Outside    Reason = "is outside the project"
	Uncounted  Reason = "holds too many files to check"
	Occupied   Reason = "is a folder that holds files which stay"
	NoFolder   Reason = "belongs in a folder that cannot be brought back"
	Renamed    Reason = "was left out under another name"
	GitOutside Reason = "stands for git data outside the project"
	Overtaken  Reason = "was changed after the undo began"
)

// Gap is a path that Undo does not cover.
type Gap struct {
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
}

// Version is one state of a path. [Project.Content] gives its bytes.
type Version struct {
	Kind Kind        `json:"kind"`
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size"`
	// Reason is set for what is LeftOut.
	Reason Reason `json:"reason,omitempty"`

	// content is a file's chunk hashes, a link's target, or the date of a file left out.
	content string
}

// Change is the difference at one path, which has slashes and starts at the project's top.
type Change struct {
	Path string  `json:"path"`
	From Version `json:"from"`
	To   Version `json:"to"`
	// Guarded is what Options.Guard says of the path.
	Guarded string `json:"guarded,omitempty"`
	// Git is set for git's own data, which a screen may sum up in one line.
	Git bool `json:"git,omitempty"`
	Authors
}

// Authors says who changed a path, as far as the times of the changes tell.
type Authors struct {
	// Sessions had an action under way when it changed.
	Sessions []string `json:"sessions,omitempty"`
	// Between is set if it changed while no action was under way: by the person, or another program.
	Between bool `json:"between,omitempty"`
	// Unsure is set if sessions overlapped, or an action never reported its end.
	Unsure bool `json:"unsure,omitempty"`
}

// Plan is the preview of an undo. Apply reads only Point, Files, Digest and Begin.
type Plan struct {
	Point ID       `json:"point"`
	Files []string `json:"files,omitempty"`
	// Changes go From what is there now To what would be. Their Authors made what would be undone.
	Changes []Change `json:"changes"`
	// Skipped differ from the point, but stay as they are.
	Skipped []Gap  `json:"skipped,omitempty"`
	Digest  string `json:"digest"`
	// Begin, if set, is called with the undo's own point before any file is touched. If it fails, none is.
	Begin func(before ID, changes []Change) error `json:"-"`
}

// Result is what an undo did.
type Result struct {
	// Before is the point that undoes it, or 0 if there was nothing to do.
	Before  ID       `json:"before"`
	Changes []Change `json:"changes"`
	Skipped []Gap    `json:"skipped,omitempty"`
}

// Progress describes the point that is being taken.
type Progress struct {
	Running bool `json:"running"`
	// First is set if the project has no point of everything yet.
	First bool `json:"first"`
	// Bytes have been read so far. Total is known only for a first point.
	Bytes int64 `json:"bytes"`
	Total int64 `json:"total"`
}
