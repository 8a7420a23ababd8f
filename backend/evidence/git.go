package evidence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"byleave/backend/action"
	"byleave/backend/classify/place"
)

const (
	largestOutput = 32 << 20
	mostCommits   = 1000
)

var errTooSlow = errors.New("it took too long")

// repository puts questions to git. A repository's settings can name programs (filters,
// monitors, helpers), so git sees them only for commands that read nothing but refs and objects.
// Whatever involves the index or the files is asked in a stand-in: see [repository.apart].
type repository struct {
	ctx          context.Context
	program, top string
	// own and common are git's folders for this worktree and for all of them.
	own, common string
	settings    map[string][]string
	standIn     string
}

// openRepository takes git from neither the repository nor the checkout in which the action starts.
func openRepository(ctx context.Context, top, checkout string) (*repository, error) {
	program, err := exec.LookPath("git")
	if resolved := place.Resolve(program); err != nil || place.Within(resolved, top) || checkout != "" && place.Within(resolved, checkout) {
		return nil, errors.New("git is not installed outside the project")
	}
	r := &repository{ctx: ctx, program: program, top: top, settings: map[string][]string{}}
	r.own, r.common = new(place.Finder).GitFolders(top)
	list, err := r.ask("config", "--list", "-z")
	for _, entry := range records(list) {
		key, value, valued := strings.Cut(entry, "\n")
		if !valued {
			value = "true"
		}
		r.settings[key] = append(r.settings[key], value)
	}
	return r, err
}

func (r *repository) close() {
	if r.standIn != "" {
		_ = os.RemoveAll(r.standIn) // it holds nothing but a few of git's settings
	}
}

func (r *repository) setting(key string) string {
	if values := r.settings[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// ask runs a command that reads only settings, refs and objects.
func (r *repository) ask(args ...string) (string, error) {
	return r.run(r.top, []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(r.top)}, args)
}

// harmlessSettings decide what counts as changed or ignored, and name no program.
var harmlessSettings = []string{
	"core.autocrlf", "core.eol", "core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode",
	"core.trustctime", "core.checkstat",
}

// prepare makes the stand-in: a git folder of our own, with the repository's commit and none of its programs.
func (r *repository) prepare() (err error) {
	if r.standIn != "" {
		return nil
	}
	head := cmp.Or(r.commit("HEAD"), "ref: refs/heads/unborn")
	if r.standIn, err = os.MkdirTemp("", "byleave-git-"); err != nil {
		return err
	}
	files := map[string][]byte{"HEAD": []byte(head + "\n")}
	if r.setting("extensions.objectformat") == "sha256" {
		files["config"] = []byte("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n")
	}
	var finder place.Finder
	files["info/exclude"], _ = finder.ReadFile(filepath.Join(r.common, "info", "exclude"), largestOutput)
	// Git would touch the originals.
	for _, entry := range finder.Entries(r.own) {
		if strings.HasPrefix(entry.Name(), "sharedindex.") {
			files[entry.Name()], _ = finder.ReadFile(filepath.Join(r.own, entry.Name()), largestOutput)
		}
	}
	err = errors.Join(os.Mkdir(filepath.Join(r.standIn, "refs"), 0o700), os.Mkdir(filepath.Join(r.standIn, "info"), 0o700))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(r.standIn, name), content, 0o600))
	}
	return err
}

// apart runs a command in a folder, on the repository's files, index and objects, but with the stand-in's settings.
func (r *repository) apart(folder string, args ...string) (string, error) {
	if err := r.prepare(); err != nil {
		return "", err
	}
	var options []string
	for _, key := range harmlessSettings {
		if value := r.setting(key); value != "" {
			options = append(options, "-c", key+"="+value)
		}
	}
	return r.run(folder, []string{
		"GIT_DIR=" + r.standIn, "GIT_WORK_TREE=" + r.top, "GIT_INDEX_FILE=" + filepath.Join(r.own, "index"),
		"GIT_OBJECT_DIRECTORY=" + filepath.Join(r.common, "objects"),
		// The user's own filters, such as that of LFS, would write to the project.
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "HOME=" + r.standIn, "XDG_CONFIG_HOME=",
	}, slices.Concat(options, []string{"-c", "core.excludesfile=" + r.ignoreList()}, args))
}

// ignoreList is the user's own list of what git ignores.
func (r *repository) ignoreList() string {
	home, _ := os.UserHomeDir() // without one there is no such list
	usual := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	return action.ExpandHome(cmp.Or(r.setting("core.excludesfile"), usual), home)
}

func (r *repository) run(folder string, variables, args []string) (string, error) {
	git := exec.CommandContext(r.ctx, r.program, append([]string{"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	// With no protocol allowed, even a git that would fetch a missing object starts no helper.
	git.Env = slices.Concat(inherited, variables, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "LC_ALL=C"})
	output, complaint := &bounded{left: largestOutput}, &bounded{left: 64 << 10}
	git.Dir, git.Stdout, git.Stderr, git.WaitDelay = folder, output, complaint, time.Second
	hideWindow(git)
	switch err := git.Run(); {
	case err == nil:
		return output.text.String(), nil
	case r.ctx.Err() != nil || output.left < 0:
		return "", errTooSlow
	default:
		first, _, _ := strings.Cut(strings.TrimPrefix(complaint.text.String(), "fatal: "), "\n")
		return "", fmt.Errorf("git says: %s", cmp.Or(first, err.Error()))
	}
}

type bounded struct {
	text bytes.Buffer
	left int
}

func (b *bounded) Write(data []byte) (int, error) {
	if b.left -= len(data); b.left < 0 {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(data)
}

func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// revision returns what rev-parse says of a revision that an agent wrote, or "".
func (r *repository) revision(name string, options ...string) string {
	if name == "" || strings.ContainsAny(name[:1], "-:^") {
		return ""
	}
	answer, _ := r.ask(slices.Concat([]string{"rev-parse", "--verify", "--quiet"}, options, []string{name})...)
	return strings.TrimSpace(answer)
}

// commit returns the id of the commit that a revision names, or "".
func (r *repository) commit(name string) string { return r.revision(name + "^{commit}") }

// commits lists what rev-list selects.
func (r *repository) commits(selection ...string) (action.Commits, error) {
	list, err := r.ask(slices.Concat([]string{"rev-list", "--oneline", "--max-count=" + strconv.Itoa(mostCommits+1)}, selection, []string{"--"})...)
	lines := strings.FieldsFunc(list, func(r rune) bool { return r == '\n' })
	listed := make([]string, min(len(lines), mostListed))
	for i := range listed {
		listed[i] = strings.Clone(lines[i][:min(len(lines[i]), longestSubject)])
	}
	return action.Commits{Count: min(len(lines), mostCommits), More: len(lines) > mostCommits, Listed: listed}, err
}

// change is how a file differs, in the two letters of git's short status.
type change struct{ staged, unstaged byte }

// status returns what differs under some pathspecs, by path from the top. An ignored folder ends in a slash.
func (r *repository) status(folder string, withUntracked bool, pathspecs []string) (map[string]change, error) {
	// Looking into a submodule would run git there, with that one's settings.
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=no"}
	if withUntracked {
		args = append(args, "--untracked-files=normal", "--ignored=matching")
	}
	list, err := r.apart(folder, slices.Concat(args, []string{"--"}, pathspecs)...)
	changes := map[string]change{}
	for _, entry := range records(list) {
		if len(entry) > 3 {
			changes[entry[3:]] = change{entry[0], entry[1]}
		}
	}
	return changes, err
}
