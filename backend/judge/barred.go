package judge

import (
	"slices"
)

// Barred returns the globs of the path restrictions that a sandbox must keep from a command.
// An Ask on a path that the command names is left out, as the person has answered that.
func Barred(c *Case, s *Snapshot) (globs []string) {
	if s.Rules == nil {
		return nil
	}
	// A program can reach any workspace's folder, and so is bound by the rules of those in its project too.
	b := binding{certain: []string{"", c.Workspace}}
	s.Workspaces.bind(&b, &c.Origin)
	s.Workspaces.bind(&b, &Place{Folder: c.Origin.Project, Project: c.Origin.Project, Tree: true})
	for i := range c.Parts {
		b = s.Workspaces.bindPart(b, &c.Parts[i])
	}
	for i := range s.Rules.all {
		rule := &s.Rules.all[i]
		if rule.Target != TargetPath || rule.Effect == Allow || !slices.Contains(b.certain, rule.Workspace) && !slices.Contains(b.perhaps, rule.Workspace) {
			continue
		}
		if rule.Effect == Deny || !slices.ContainsFunc(c.Parts, func(p Part) bool { return rule.restricts(&p.Part, false) }) {
			globs = append(globs, rule.Terms...)
		}
	}
	return globs
}
