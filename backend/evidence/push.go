package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"byleave/backend/action"
)

const (
	heads       = "refs/heads/"
	tags        = "refs/tags/"
	mostUpdates = 10
)

// refUpdate is a refspec, worked out. An empty commit deletes.
type refUpdate struct {
	commit, ref string
	forced      bool
}

// pushing is a push while it is worked out.
type pushing struct {
	*repository
	git            *gitCall
	remote, branch string
	// refs holds what each ref points at.
	refs map[string]string
}

// push fills in what a git push would do, by git's rules for refspecs and its settings.
func (g *gathering) push(push *action.Push, git *gitCall) error {
	r, err := g.repositoryOf(git)
	if err != nil {
		return err
	}
	list, err := r.ask("for-each-ref", "--format=%(refname) %(objectname)")
	if err != nil {
		return err
	}
	p := &pushing{repository: r, git: git, refs: map[string]string{}}
	for line := range strings.Lines(list) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		p.refs[name] = id
	}
	if head, onBranch := strings.CutPrefix(r.revision("HEAD", "--symbolic-full-name"), heads); onBranch {
		p.branch = head
	}
	p.remote = cmp.Or(nth(git.arguments(), 0), nth(git.values("--repo"), 0), r.setting("branch."+p.branch+".pushremote"),
		r.setting("remote.pushdefault"), r.setting("branch."+p.branch+".remote"), "origin")
	push.Remote = p.remote
	addresses, _ := r.ask("remote", "get-url", "--push", "--all", "--", p.remote) // it fails for an address in place of a name
	push.Address = strings.ReplaceAll(strings.TrimSpace(addresses), "\n", " and ")
	updates, err := p.updates()
	if err != nil {
		return err
	}
	if len(updates) > 1 {
		updates = slices.DeleteFunc(updates, func(u refUpdate) bool { return u.commit != "" && u.commit == p.refs[p.tracking(u.ref)] })
	}
	push.Others = max(0, len(updates)-mostUpdates)
	for _, u := range updates[:len(updates)-push.Others] {
		update, err := p.describe(u)
		if err != nil {
			return err
		}
		push.Updates = append(push.Updates, update)
		g.weigh(push.Remote + push.Address + u.ref)
		g.weighCommits(update.Sent)
		g.weighCommits(update.Behind)
	}
	return nil
}

func (p *pushing) mirrors() bool {
	return p.git.has("--mirror") || p.setting("remote."+p.remote+".mirror") == "true"
}

// refspecs returns those that are given or, failing that, those that options and settings stand for.
func (p *pushing) refspecs() (specs []string, err error) {
	given := p.git.arguments()
	for i := 1; i < len(given); i++ {
		spec := given[i]
		if spec == "tag" && i+1 < len(given) {
			i++
			spec = tags + given[i]
		}
		if p.git.has("-d", "--delete") {
			spec = ":" + spec
		}
		specs = append(specs, spec)
	}
	if p.git.has("--all", "--branches") || p.mirrors() {
		specs = append(specs, heads+"*")
	}
	if p.git.has("--tags") || p.mirrors() {
		specs = append(specs, tags+"*")
	}
	if specs == nil {
		specs = p.settings["remote."+p.remote+".push"]
	}
	upstream := p.setting("branch." + p.branch + ".merge")
	switch style := cmp.Or(p.setting("push.default"), "simple"); {
	case specs != nil:
		return specs, nil
	case style == "matching":
		return []string{":"}, nil
	case p.branch == "" || style == "nothing":
		return nil, errors.New("it names no branch, and there is none that git would push")
	case style == "simple" && upstream != "" && upstream != heads+p.branch && p.remote == p.setting("branch."+p.branch+".remote"):
		return nil, errors.New("git will refuse it, as the branch follows one of another name")
	}
	return []string{heads + p.branch}, nil
}

func (p *pushing) updates() (updates []refUpdate, err error) {
	specs, err := p.refspecs()
	names := slices.Sorted(maps.Keys(p.refs))
	for _, spec := range specs {
		spec, forced := strings.CutPrefix(spec, "+")
		forced = forced || p.git.has("-f", "--force", "--force-with-lease") || p.mirrors()
		from, to, _ := strings.Cut(spec, ":")
		if spec != ":" && !strings.Contains(from, "*") {
			update, err := p.single(from, to)
			if err != nil {
				return nil, err
			}
			update.forced = update.forced || forced
			updates = append(updates, update)
			continue
		}
		from = cmp.Or(from, heads+"*")
		to = cmp.Or(to, from)
		for _, name := range names {
			if ref := translate(name, from, to); ref != "" && (spec != ":" || p.refs[p.tracking(ref)] != "") {
				updates = append(updates, refUpdate{p.refs[name], ref, forced})
			}
			if local := translate(p.remoteRef(name), to, from); local != "" && p.refs[local] == "" && (p.mirrors() || p.git.has("--prune")) {
				updates = append(updates, refUpdate{ref: p.remoteRef(name)})
			}
		}
	}
	// What loses something comes first, since only so many are looked at.
	slices.SortStableFunc(updates, func(a, b refUpdate) int { return min(len(a.commit), 1) - min(len(b.commit), 1) })
	return updates, err
}

// single works out a refspec that is no pattern.
func (p *pushing) single(from, to string) (u refUpdate, err error) {
	source := p.revision(from, "--symbolic-full-name")
	if u.commit = p.commit(from); from != "" && u.commit == "" {
		return u, fmt.Errorf("git knows no %s yet", from)
	}
	if to == "" && from != "HEAD" && from != "@" {
		for _, spec := range p.settings["remote."+p.remote+".push"] {
			spec, forced := strings.CutPrefix(spec, "+")
			if left, right, _ := strings.Cut(spec, ":"); to == "" {
				to = translate(source, left, right)
				u.forced = forced && to != ""
			}
		}
		if style := p.setting("push.default"); to == "" && (style == "upstream" || style == "tracking") {
			to = p.setting("branch." + strings.TrimPrefix(source, heads) + ".merge")
		}
	}
	switch u.ref = cmp.Or(to, source); {
	case to == "" && !strings.HasPrefix(source, "refs/"):
		return u, errors.New("it names no branch to push to")
	case strings.HasPrefix(u.ref, "refs/"):
	case p.refs[p.tracking(heads+to)] == "" && (strings.HasPrefix(source, tags) || from == "" && p.refs[tags+to] != ""):
		u.ref = tags + to
	default:
		u.ref = heads + strings.TrimPrefix(to, "heads/")
	}
	return u, nil
}

// translate maps a ref through the two sides of a refspec. It returns "" if the ref does not match.
func translate(ref, from, to string) string {
	before, after, isPattern := strings.Cut(from, "*")
	middle, starts := strings.CutPrefix(ref, before)
	middle, ends := strings.CutSuffix(middle, after)
	if ref == "" || !starts || !ends || !isPattern && middle != "" {
		return ""
	}
	return strings.Replace(to, "*", middle, 1)
}

// tracking returns the ref that keeps what was last fetched of one at the remote, or "".
func (p *pushing) tracking(ref string) (local string) {
	for _, spec := range p.settings["remote."+p.remote+".fetch"] {
		if from, to, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":"); strings.HasPrefix(to, "refs/remotes/") {
			local = cmp.Or(local, translate(ref, from, to))
		}
	}
	return local
}

// remoteRef is the reverse of tracking.
func (p *pushing) remoteRef(local string) (ref string) {
	for _, spec := range p.settings["remote."+p.remote+".fetch"] {
		if from, to, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":"); to != "" && !strings.HasSuffix(local, "/HEAD") {
			ref = cmp.Or(ref, translate(local, to, from))
		}
	}
	return ref
}

func (p *pushing) describe(u refUpdate) (update action.Update, err error) {
	tracking := p.tracking(u.ref)
	fetched := p.refs[tracking]
	update = action.Update{
		Name: strings.TrimPrefix(strings.TrimPrefix(u.ref, heads), tags), Tag: strings.HasPrefix(u.ref, tags), Deletes: u.commit == "", Forced: u.forced,
		Unfetched: tracking == "", Creates: tracking != "" && fetched == "" && u.commit != "",
	}
	atRemote := "--remotes=" + p.remote + "/*"
	switch {
	case update.Deletes && fetched != "":
		update.Behind, err = p.commits(fetched, "--not", "--exclude="+strings.TrimPrefix(tracking, "refs/remotes/"), "--exclude="+p.remote+"/HEAD", atRemote)
	case update.Deletes:
		update.Unfetched = true
	case fetched == "":
		update.Sent, err = p.commits(u.commit, "--not", atRemote)
	default:
		if update.Sent, err = p.commits(u.commit, "--not", fetched); err == nil {
			update.Behind, err = p.commits(fetched, "--not", u.commit)
		}
	}
	return update, err
}
