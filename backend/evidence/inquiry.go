package evidence

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"byleave/backend/action"
	"byleave/backend/classify/place"
)

// The bounds on one gathering.
const (
	timeLimit        = 2 * time.Second
	mostFiles        = 100_000
	mostLooseFiles   = 10_000
	mostMoves        = 16
	mostRepositories = 16
	mostGitCalls     = 16
	mostListed       = 50
	longestSubject   = 300
)

// Restorable says which of some paths in a project Undo could not bring back, or why it could bring back none.
type Restorable func(project string, paths []string) (missing []string, obstacle string)

// Inquiry is what there is to find out about an action. It never changes.
type Inquiry struct {
	cwd    string
	losses []*plannedLoss
	pushes []plannedPush
	// moves holds the paths of the parts that move files, while it is planned.
	moves [][]action.Path
}

type plannedLoss struct {
	action.Loss
	targets []target
	// git is set for what a git command would lose.
	git *gitCall
}

type plannedPush struct {
	action.Push
	git *gitCall
}

// movesRefs are the git commands after which a push may send something else.
var movesRefs = strings.Fields("am branch checkout cherry-pick commit config merge pull rebase remote reset revert switch tag")

// Plan works out what to look at for an action that starts in cwd. It touches no file.
func Plan(parts []*action.Part, cwd string) *Inquiry {
	in := &Inquiry{cwd: cwd}
	var mover string
	switches := false
	for i, p := range parts {
		if p.Class == action.Read || p.Remote {
			continue
		}
		git := readGit(p)
		switch {
		case git == nil || git.verb == "rm" || len(in.losses)+len(in.pushes) >= mostGitCalls:
			in.planFiles(i, p)
		case git.verb == "push" && !git.has("-n", "--dry-run"):
			in.pushes = append(in.pushes, plannedPush{action.Push{Part: i, Remote: nth(git.operands, 0), After: mover, Switches: switches}, git})
		case p.Class != action.Destructive || !in.planDiscard(i, git):
			in.planFiles(i, p)
		}
		if git != nil && slices.Contains(movesRefs, git.verb) {
			mover, switches = "git "+git.verb, switches || git.verb == "checkout" || git.verb == "switch"
		}
	}
	for _, loss := range in.losses {
		if loss.git == nil {
			common := commonFolder(loss.targets)
			loss.Target = nameFrom(cwd, common)
			loss.Several = !slices.ContainsFunc(loss.targets, func(t target) bool { return t.Given == common })
		}
	}
	return in
}

// Empty reports whether there is nothing to find out.
func (in *Inquiry) Empty() bool { return len(in.losses)+len(in.pushes) == 0 }

// Outline returns what is known before anything is looked at.
func (in *Inquiry) Outline() *action.Stakes {
	stakes := &action.Stakes{Pending: !in.Empty()}
	for _, loss := range in.losses {
		stakes.Losses = append(stakes.Losses, loss.Loss)
	}
	for _, push := range in.pushes {
		stakes.Pushes = append(stakes.Pushes, push.Push)
	}
	return stakes
}

// GiveUp returns the outline, with why nothing more is known.
func (in *Inquiry) GiveUp(why string) *action.Stakes {
	stakes := in.Outline()
	stakes.Pending = false
	for i := range stakes.Losses {
		stakes.Losses[i].Problem = why
	}
	for i := range stakes.Pushes {
		stakes.Pushes[i].Problem = why
	}
	return stakes
}

// Gather looks at the files and at git, within fixed bounds. restorable may be nil.
func (in *Inquiry) Gather(ctx context.Context, restorable Restorable) *action.Stakes {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	g := &gathering{Inquiry: in, ctx: ctx, restorable: restorable, stakes: in.Outline(), repositories: map[string]*repository{}}
	defer func() {
		for _, r := range g.repositories {
			r.close()
		}
	}()
	for i, planned := range in.losses {
		loss := &g.stakes.Losses[i]
		if planned.git != nil {
			loss.Problem = problem(g.discard(loss, planned.git))
		} else {
			loss.Problem = problem(g.remove(loss, planned.targets))
		}
		g.askUndoOfHistory(loss)
		g.weighCommits(loss.Commits)
	}
	for i, planned := range in.pushes {
		g.stakes.Pushes[i].Problem = problem(g.push(&g.stakes.Pushes[i], planned.git))
	}
	g.stakes.Pending = false
	return g.stakes
}

func problem(err error) string {
	if err == nil {
		return ""
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return first
}

// gathering is one look at what an inquiry names.
type gathering struct {
	*Inquiry
	ctx          context.Context
	restorable   Restorable
	stakes       *action.Stakes
	finder       place.Finder
	repositories map[string]*repository
	// losing are the repositories whose commits or stashes the loss in hand may take.
	losing []*repository
}

func (g *gathering) repository(top string) (*repository, error) {
	if r := g.repositories[top]; r != nil {
		return r, nil
	}
	if len(g.repositories) >= mostRepositories {
		return nil, errors.New("it reaches too many repositories")
	}
	_, checkout := g.finder.Project(g.finder.Resolve(g.cwd))
	r, err := openRepository(g.ctx, top, checkout)
	if err == nil {
		g.repositories[top] = r
	}
	return r, err
}

// repositoryOf returns the one in which a git command would run.
func (g *gathering) repositoryOf(git *gitCall) (*repository, error) {
	if git.obstacle != "" {
		return nil, errors.New(git.obstacle)
	}
	_, top := g.finder.Repository(git.folder)
	if top == "" {
		return nil, errors.New("its folder is in no repository")
	}
	return g.repository(top)
}

// weigh adds a piece of work to what is at stake.
func (g *gathering) weigh(name string) {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	g.stakes.Weight, g.stakes.Fingerprint = g.stakes.Weight+1, g.stakes.Fingerprint+hash.Sum64()
}

func (g *gathering) weighCommits(commits action.Commits) {
	for _, commit := range commits.Listed {
		g.weigh(commit)
	}
}

// nameFrom is a path as the person would know it: from the working folder, if it is in there.
func nameFrom(folder, path string) string {
	if path == folder {
		return filepath.Base(path)
	}
	inside, _ := strings.CutPrefix(path, folder+string(filepath.Separator))
	return cmp.Or(inside, path)
}
