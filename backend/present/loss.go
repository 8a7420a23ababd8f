package present

import (
	"cmp"
	"fmt"
	"strings"

	"byleave/backend/action"
)

// lossIntent completes "wants to …". It is empty where the command's own name says more.
func lossIntent(l *action.Loss, pending bool) string {
	counted := !pending && l.Files > 0
	target := l.Target
	if counted && !l.OneFile {
		target = strings.TrimSuffix(fileCount(l)+" in "+l.Target, " in ")
	}
	switch {
	case l.Kind == action.StashDrop && l.Target == "":
		return "drop every stash"
	case l.Kind == action.StashDrop:
		return "drop " + l.Target
	case l.Kind == action.BranchDeletion && strings.Contains(l.Target, ", "):
		return "delete the branches " + l.Target
	case l.Kind == action.BranchDeletion:
		return "delete the branch " + l.Target
	case l.Kind == action.BranchMove:
		return "overwrite the branch " + l.Target
	case l.Kind == action.Discarding && counted:
		return "discard changes to " + target
	case l.Kind == action.Discarding && l.Commits.Count > 0:
		return "discard " + commitCount(l.Commits)
	case l.Kind == action.Discarding:
		return "discard changes"
	case l.Unnamed || target == "":
		return ""
	case !counted && (l.AtMost || !l.OneFile && l.Several):
		target = "files in " + target
	}
	switch {
	case l.Kind == action.Replacement:
		return "replace " + target
	case l.Cleanup:
		return "clean up " + target
	}
	return "delete " + target
}

func fileCount(l *action.Loss) string {
	switch {
	case l.Partial && l.AtMost:
		return "some of over " + Count(l.Files, "file")
	case l.Partial:
		return "at least " + Count(l.Files, "file")
	case l.AtMost:
		return "up to " + Count(l.Files, "file")
	}
	return Count(l.Files, "file")
}

func commitCount(c action.Commits) string {
	if c.More {
		return "over " + Count(c.Count, "commit")
	}
	return Count(c.Count, "commit")
}

var lossHeadings = map[action.LossKind]string{
	action.Deletion: "Would be deleted", action.Replacement: "Would be replaced", action.Discarding: "Changes that would be discarded",
	action.StashDrop: "Stashed changes that would be dropped", action.BranchDeletion: "Would go with the branch", action.BranchMove: "Would leave the branch",
}

func lossFinding(l *action.Loss, pending bool) finding {
	f := finding{Heading: lossHeadings[l.Kind]}
	if pending {
		f.summary = "Looking at what would be lost…"
		return f
	}
	if note := filesNote(l); note != "" {
		f.Notes = append(f.Notes, note)
	}
	if l.Commits.Count > 0 {
		where := "no other branch, tag or remote holds"
		if l.Kind == action.Deletion {
			where = "no remote has"
		}
		f.Notes = append(f.Notes, commitCount(l.Commits)+" that "+where)
	} else if l.Problem == "" && (l.Kind == action.BranchDeletion || l.Kind == action.BranchMove) {
		f.Notes = append(f.Notes, "every commit stays on a branch, tag or remote")
	}
	if l.Unnamed {
		f.Notes = append(f.Notes, "some targets are settled only when it runs")
	}
	if l.Problem != "" {
		f.Notes = append(f.Notes, "what would be lost is not known: "+oneLine(l.Problem))
	}
	if l.Undo != nil {
		f.Notes = append(f.Notes, undoNote(l))
	}
	if note := historyUndoNote(l); note != "" {
		f.Notes = append(f.Notes, note)
	}
	if f.summary = capitalize(strings.Join(f.Notes, " · ")); l.Kind == action.Replacement && l.OneFile {
		// An ordinary write's title does not say so.
		f.summary = "Replaces " + Clip(l.Target, nameLimit) + " · " + strings.Join(f.Notes, " · ")
	}
	f.warns = l.Work > 0 || l.Commits.Count > 0 || l.Unnamed || !l.Cleanup && (l.Partial || l.Problem != "")
	for _, file := range l.Listed {
		line := action.Line{Text: EscapeLine(file.Path), Note: file.State, Marked: file.State != ""}
		if file.Unkept {
			line.Note = strings.TrimPrefix(line.Note+", not kept by Undo", ", ")
		}
		f.Lines = append(f.Lines, line)
	}
	f.Lines = append(andMore(f.Lines, l.Files-len(l.Listed)), commitLines(l.Commits, "", true)...)
	return f
}

// filesNote says how many files there are, and which hold work.
func filesNote(l *action.Loss) string {
	files := fileCount(l)
	if l.OneFile {
		files = "the file"
	}
	switch {
	case l.Files == 0 && (l.Problem != "" || l.Unnamed || l.Commits.Count > 0 || l.Kind == action.BranchDeletion || l.Kind == action.BranchMove):
		return ""
	case l.Files == 0 && l.Partial:
		return "its files could not be counted"
	case l.Files == 0 && l.Kind == action.Discarding:
		return "no file has changes to lose at present"
	case l.Files == 0:
		return "no file would go at present"
	case l.Cleanup:
		return fileCount(l) + ": only build output, caches or what this session made"
	case l.Work == l.Files && l.OneFile:
		return "the file holds work that is in no commit"
	case l.Work == l.Files:
		return files + " with work that is in no commit"
	case l.Work > 0:
		return fmt.Sprintf("%s, %s with work that is in no commit", files, number(l.Work))
	case l.Problem != "" || l.Partial:
		return files
	case l.OneFile:
		return "the file holds no uncommitted work"
	}
	return files + ", with no uncommitted work"
}

func undoNote(l *action.Loss) string {
	them := "them"
	if l.Files == 1 {
		them = "it"
	}
	switch {
	case l.Undo.Missing == 0 && l.Partial:
		return "Undo can bring back those counted"
	case l.Undo.Missing == 0:
		return "Undo can bring " + them + " back"
	case l.Undo.Missing < l.Files:
		them = number(l.Undo.Missing) + " of them"
	}
	return strings.TrimSuffix("Undo cannot bring "+them+" back: "+oneLine(l.Undo.Obstacle), ": ")
}

// historyUndoNote says nothing where the note on the files holds for the commits too.
func historyUndoNote(l *action.Loss) string {
	what := "the commits"
	if l.Kind == action.StashDrop {
		what = "the stashed changes"
	} else if l.Commits.Count == 1 {
		what = "the commit"
	}
	switch history := l.HistoryUndo; {
	case history == nil, l.Undo != nil && l.Undo.Obstacle == history.Obstacle && (history.Obstacle != "" || l.Undo.Missing+history.Missing == 0):
		return ""
	case history.Missing == 0:
		return "Undo can bring " + what + " back"
	}
	return strings.TrimSuffix("Undo cannot bring "+what+" back: "+oneLine(l.HistoryUndo.Obstacle), ": ")
}

func commitLines(c action.Commits, note string, marked bool) (lines []action.Line) {
	for _, commit := range c.Listed {
		lines = append(lines, action.Line{Text: oneLine(commit), Note: note, Marked: marked})
	}
	return andMore(lines, c.Count-len(c.Listed))
}

func andMore(lines []action.Line, more int) []action.Line {
	if more > 0 {
		return append(lines, action.Line{Text: "… and " + number(more) + " more"})
	}
	return lines
}

// pushIntent completes "wants to …".
func pushIntent(p *action.Push) string {
	verb := "push"
	for _, u := range p.Updates {
		if u.Forced && !u.Tag && (u.Behind.Count > 0 || u.Unfetched || p.After != "") {
			verb = "force-push"
		}
	}
	switch n := len(p.Updates) + p.Others; {
	case n == 0 || p.After != "" && p.Switches:
		return strings.TrimSuffix(verb+" to "+p.Remote, " to ")
	case n > 1:
		return fmt.Sprintf("%s %s branches or tags to %s", verb, number(n), p.Remote)
	}
	switch u := &p.Updates[0]; {
	case u.Deletes:
		return "delete " + destination(p, u)
	case u.Tag:
		return "push the tag " + u.Name + " to " + p.Remote
	case u.Sent.Count == 0 || p.After != "":
		return verb + " to " + destination(p, u)
	default:
		return verb + " " + commitCount(u.Sent) + " to " + destination(p, u)
	}
}

func destination(p *action.Push, u *action.Update) string {
	switch {
	case u.Tag:
		return "the tag " + u.Name + " at " + oneLine(p.Remote)
	case strings.ContainsAny(p.Remote, ":/."):
		return u.Name + " at " + oneLine(p.Remote)
	}
	return p.Remote + "/" + u.Name
}

func pushFindings(p *action.Push, pending bool) (findings []finding) {
	whole := finding{Heading: "Push"}
	switch {
	case pending:
		whole.summary = "Looking at what it would send…"
	case p.Problem != "":
		whole.Notes, whole.warns = []string{"what it would push is not known: " + oneLine(p.Problem)}, true
	case p.Others > 0:
		whole.Notes, whole.warns = []string{number(p.Others) + " more branches or tags were not looked at"}, true
	case len(p.Updates) == 0:
		whole.Notes = []string{"nothing to push, as last fetched"}
	}
	for i := range p.Updates {
		findings = append(findings, updateFinding(p, &p.Updates[i]))
	}
	if whole.summary = cmp.Or(whole.summary, capitalize(strings.Join(whole.Notes, ""))); whole.summary != "" {
		findings = append(findings, whole)
	}
	return findings
}

func updateFinding(p *action.Push, u *action.Update) finding {
	to := destination(p, u)
	f := finding{Heading: "Push to " + to}
	drops := u.Behind.Count > 0 && (u.Forced || u.Deletes)
	what := "sends " + commitCount(u.Sent) + " to " + to
	switch {
	case u.Deletes && drops:
		what = "deletes " + to + ", with " + commitCount(u.Behind) + " that no other branch there holds"
	case u.Deletes:
		what = "deletes " + to
	case drops:
		what = "drops " + commitCount(u.Behind) + " from " + to + " and sends " + commitCount(u.Sent)
	case u.Behind.Count > 0:
		what = "git would refuse it: " + to + " has " + commitCount(u.Behind) + " that the push lacks"
	case u.Creates:
		what = "creates " + to + " with " + commitCount(u.Sent)
	case u.Forced && u.Unfetched:
		what += ", and what it would overwrite is not known"
	case u.Forced:
		what += " and drops none"
	}
	if what += ", as last fetched"; p.After != "" {
		what = "before " + p.After + " runs, which may change this: " + what
	}
	f.summary, f.Notes, f.warns = capitalize(what), []string{what}, drops || u.Deletes || u.Forced && (u.Unfetched || p.After != "")
	if p.Address != "" {
		f.Notes = append(f.Notes, "the remote is "+oneLine(p.Address))
	}
	if drops {
		f.Lines = commitLines(u.Behind, "dropped", true)
	}
	f.Lines = append(f.Lines, commitLines(u.Sent, "sent", false)...)
	return f
}
