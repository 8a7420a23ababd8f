package classify

import (
	"errors"
	"fmt"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
)

// fileOps says what each operation of a file tool amounts to.
var fileOps = map[action.FileOp]struct {
	kind  action.Kind
	class action.Class
	role  program.Role
	why   string
}{
	action.OpRead:    {action.KindRead, action.Read, program.Read, "reads a file"},
	action.OpList:    {action.KindRead, action.Read, program.List, "lists names of files"},
	action.OpSearch:  {action.KindRead, action.Read, program.Search, "searches files"},
	action.OpWrite:   {action.KindEdit, action.Write, program.Write, "writes a file"},
	action.OpReplace: {action.KindEdit, action.Write, program.Update, "changes a file"},
	action.OpDelete:  {action.KindEdit, action.Destructive, program.Change, "deletes a file"},
}

func fileKey(kind action.Kind, resolved string) string { return string(kind) + "\x00" + resolved }

// searchGlobs splits a list of globs, as some agents' search tools do.
func searchGlobs(list string) []string {
	if list == "" {
		return nil
	}
	globs := strings.FieldsFunc(list, func(r rune) bool { return r == ' ' || r == ',' && !strings.Contains(list, "{") })
	if len(globs) > 1 {
		globs = append([]string{list}, globs...)
	}
	return globs
}

// files adds a part for each file of a read or an edit.
func (j *job) files(a *action.Action, from origin) {
	if len(a.Files) == 0 {
		j.fail(errors.New("the action names no file"))
	}
	if len(a.Files) > MaxCommands {
		j.fail(fmt.Errorf("%w: it names more than %d files", ErrLimit, MaxCommands))
	}
	for i := 0; i < len(a.Files) && j.err == nil; i++ {
		file := &a.Files[i]
		op := fileOps[file.Op]
		if op.kind != a.Kind {
			j.fail(fmt.Errorf("%q is not an operation of a file %s", file.Op, a.Kind))
		}
		looksInFolder := file.Op == action.OpList || file.Op == action.OpSearch
		if file.Path == "" && !looksInFolder || len(file.Path) > place.MaxPathBytes || strings.Contains(file.Path, "\x00") {
			j.fail(errors.New("a file's path is empty, too long or holds a zero byte"))
		}
		if j.err != nil {
			return
		}
		if file.SkipsPrivate && j.finder.IsDir(file.Path) && !j.finder.Private(j.finder.Path("", file.Path)) {
			op.role = program.List
		}
		part := action.Part{Kind: op.kind, Class: op.class, Why: op.why}
		r := reach{job: j, part: &part, from: from}
		// Agents' search tools are rg with hidden files.
		r.filter = place.Filter{Ignores: true, PathGlobs: true, Globs: searchGlobs(file.Glob)}
		if file.Op == action.OpDelete && from.settles(file.Path) && j.allCleanup(j.locate(from, file.Path)) {
			part.Class, part.Why, part.Cleanup = action.Write, whyCleanup, true
		}
		r.file(program.File{Name: file.Path, Role: op.role})
		j.judgeLoss(&part, part.Paths, file.Op == action.OpWrite && strings.TrimSpace(file.New+file.Patch) == "")
		if part.Paths == nil { // a sink such as /dev/null, which commands pass over
			part.Paths = j.locate(from, file.Path)
			part.Paths[0].Access = action.Writes
		}
		part.Text, part.ProjectEdit = part.Paths[0].Given, r.editsOnlyProject() && !part.Cleanup
		if from.settles(file.Path) {
			part.Key = fileKey(op.kind, part.Paths[0].Resolved)
			if looksInFolder { // leave to list a private file is no leave to open it
				part.Key += "\x00" + string(file.Op)
			}
		}
		j.noteUnseen(&part)
		j.parts = append(j.parts, part)
	}
}
