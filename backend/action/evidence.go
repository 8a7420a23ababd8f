package action

// Stakes is what an action would lose or send, as far as that has been found out.
type Stakes struct {
	Losses []Loss
	Pushes []Push
	// Pending is set while it holds only what the action's words say.
	Pending bool
	// Weight counts the pieces of work at stake, and Fingerprint tells one set of them from another.
	Weight      int
	Fingerprint uint64
}

// Outgrows reports whether work is at stake that was not when earlier was found.
func (s *Stakes) Outgrows(earlier *Stakes) bool {
	return !earlier.Pending && s.Fingerprint != earlier.Fingerprint && s.Weight >= earlier.Weight
}

// LossKind is a way to lose something.
type LossKind uint8

// The kinds of loss.
const (
	Deletion LossKind = iota
	Replacement
	// Discarding takes files back to what git has of them.
	Discarding
	// StashDrop, BranchDeletion and BranchMove lose what only git holds.
	StashDrop
	BranchDeletion
	BranchMove
)

// Loss is what some parts of an action would do away with. Its text is not escaped.
type Loss struct {
	Kind LossKind
	// Parts are indexes among the action's.
	Parts []int
	// Target is a file, a folder that holds all the files, a branch or a stash. OneFile is set if it is all that goes.
	// Several is set if it only holds what the action names.
	Target           string
	OneFile, Several bool
	// Files counts them all, and Work those that hold what is in no commit. Listed has the first few, work first.
	Files, Work int
	Listed      []LostFile
	// AtMost is set if only some of the files may go. Partial is set if there were too many to count.
	// Unnamed is set if more may go that is named only when it runs.
	AtMost, Partial, Unnamed bool
	// Cleanup is set if the files are proved to be nobody's work.
	Cleanup bool
	// Commits are those that no other branch, tag or remote would hold afterwards.
	Commits Commits
	// Problem says why not all of it could be looked at.
	Problem string
	// Undo is nil where nothing is known of restore points. HistoryUndo is the same for commits and stashes, and counts repositories.
	Undo, HistoryUndo *Undoability
}

// LostFile is a file of a Loss.
type LostFile struct {
	Path string
	// State says why it counts as work, and is empty if it does not.
	State string
	// Unkept is set if Undo could not bring it back.
	Unkept bool
}

// Undoability says what Undo could not bring back: Missing files or, with an Obstacle, any.
type Undoability struct {
	Missing  int
	Obstacle string
}

// Commits are some commits, newest first.
type Commits struct {
	// More is set if counting stopped at Count.
	Count int
	More  bool
	// Listed has the short id and the subject of the first few.
	Listed []string
}

// Push is what one git push would do at a remote, going by what was last fetched from it.
type Push struct {
	Part            int
	Remote, Address string
	Updates         []Update
	// Others counts the updates that were not looked at.
	Others int
	// After names an earlier command of the same action that may change what is pushed.
	// Switches is set if that may even be another branch.
	After    string
	Switches bool
	// Problem says why it could not be worked out.
	Problem string
}

// Update is a push's change to one branch or tag.
type Update struct {
	Name string
	// Creates is set if the remote is not known to have it, and Unfetched if nothing is known of it there.
	Tag, Creates, Unfetched, Deletes, Forced bool
	// Behind are the commits that the remote has there and the push lacks. Only a forced one drops them.
	Sent, Behind Commits
}

// Evidence is what a card shows of an action's consequences, in words and escaped.
type Evidence struct {
	// Summary is one line, which opens into Sections.
	Summary string `json:"summary"`
	// Warns is set if it shows a loss of work, or leaves one open.
	Warns    bool      `json:"warns"`
	Pending  bool      `json:"pending"`
	Sections []Section `json:"sections"`
}

// Section is one script, loss, push or set of links.
type Section struct {
	Heading string `json:"heading"`
	// Notes are whole sentences.
	Notes []string `json:"notes"`
	Lines []Line   `json:"lines"`
}

// Line is a line of a script, a file, a commit or a link.
type Line struct {
	Text   string `json:"text"`
	Note   string `json:"note"`
	Marked bool   `json:"marked"`
}
