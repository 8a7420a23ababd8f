package classify

import (
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/place"
	"byleave/backend/classify/program"
)

// printedFiles are files whose names a command put out. A name that is computed
// later in the text, as in "find … | xargs cat", may be any of them.
type printedFiles struct {
	from   origin
	files  []program.File
	filter place.Filter
	// onlyFiles is set when no name is that of a folder.
	onlyFiles bool
}

// followPrinted takes the names put out so far for the computed ones that the command uses.
func (c *command) followPrinted() {
	// A search that is handed a folder's name opens all that is below it.
	for ; c.searchesUnknown && c.printedSearched < len(c.printed); c.printedSearched++ {
		printed := c.printed[c.printedSearched]
		r := reach{job: c.job, part: &c.part, from: printed.from, filter: c.innermost.Filter, remote: c.inner.remote}
		for _, file := range printed.files {
			if !printed.onlyFiles {
				r.file(program.File{Name: file.Name, Role: program.Search})
			}
		}
	}
	for ; c.opensUnknown && c.printedOpened < len(c.printed); c.printedOpened++ {
		printed := c.printed[c.printedOpened]
		r := reach{job: c.job, part: &c.part, from: printed.from, filter: printed.filter, remote: c.inner.remote}
		r.files(printed.files)
	}
	for ; c.changesUnknown && c.printedChanged < len(c.printed); c.printedChanged++ {
		printed := c.printed[c.printedChanged]
		r := reach{job: c.job, part: &c.part, from: printed.from, filter: printed.filter}
		for _, file := range printed.files {
			if len(file.Name) > place.MaxPathBytes || c.err != nil {
				continue
			}
			for _, path := range c.locate(printed.from, file.Name) {
				r.guardListed(path, file.Role)
			}
		}
	}
}

// guardListed guards a change to whichever names a listing of path puts out.
func (r *reach) guardListed(path action.Path, listing program.Role) {
	if listing == program.Search && (len(r.filter.Globs) == 0 || strings.HasPrefix(r.filter.Globs[0], "!")) {
		r.guard(r.finder.Guard(path, place.Everything))
		return
	}
	r.guard(r.finder.Guard(path, place.NewFiles))
	for _, glob := range r.filter.Globs {
		if len(glob) > place.MaxPathBytes || strings.HasPrefix(glob, "!") || strings.Contains(glob, program.Unknown) || r.err != nil {
			continue
		}
		for _, name := range append(r.finder.Glob(path.Resolved, glob), glob) {
			r.guard(r.finder.GuardByName(r.finder.Path(path.Given, name)))
		}
	}
}
