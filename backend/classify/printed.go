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
	from  origin
	files []program.File
	globs []string
}

// followPrinted takes the names put out so far for the computed ones that the command uses.
func (c *command) followPrinted() {
	for ; c.opensUnknown && c.printedOpened < len(c.printed); c.printedOpened++ {
		printed := c.printed[c.printedOpened]
		r := reach{job: c.job, part: &c.part, from: printed.from, globs: printed.globs, remote: c.inner.remote}
		r.files(printed.files)
	}
	for ; c.changesUnknown && c.printedChanged < len(c.printed); c.printedChanged++ {
		printed := c.printed[c.printedChanged]
		r := reach{job: c.job, part: &c.part, from: printed.from, globs: printed.globs}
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
	if listing == program.Search && len(r.globs) == 0 {
		r.guard(r.finder.Guard(path, place.Everything))
		return
	}
	r.guard(r.finder.Guard(path, place.NewFiles))
	for _, glob := range r.globs {
		if len(glob) > place.MaxPathBytes || strings.Contains(glob, program.Unknown) || r.err != nil {
			continue
		}
		for _, name := range append(r.finder.Glob(path.Resolved, glob), glob) {
			r.guard(r.finder.GuardByName(r.finder.Path(path.Given, name)))
		}
	}
}
