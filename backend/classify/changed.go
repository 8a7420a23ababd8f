package classify

import (
	"byleave/backend/action"
	"byleave/backend/classify/program"
)

// openChanges adds the private files that git would show or stage without their being named.
func (c *command) openChanges(effect *program.Effect) {
	if !effect.OpensChanged || c.inner.remote {
		return
	}
	var scopes []string
	for _, file := range effect.Files {
		for _, path := range c.locate(c.inner.origin, file.Name) {
			// Any other word is a revision, or a pattern that git expands.
			if c.finder.Exists(path.Resolved) {
				scopes = append(scopes, path.Resolved)
			}
		}
	}
	if scopes == nil {
		for _, dir := range c.inner.dirs {
			_, top := c.finder.Repository(c.finder.Resolve(dir))
			scopes = append(scopes, top)
		}
	}
	r := reach{job: c.job, part: &action.Part{}, from: c.inner.origin}
	for _, scope := range scopes {
		for _, path := range c.finder.PrivateChanges(scope, effect.OpensNew) {
			// To hide it from git would show it as emptied, or stage it so.
			r.addPrivate(path, c.inner.settles("."), false)
		}
	}
}
