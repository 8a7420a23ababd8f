package contain

import (
	"regexp"
	"strings"
	"testing"

	"byleave/backend/contain/fence"
)

func TestGlobsBecomeExpressions(t *testing.T) {
	for _, c := range []struct{ glob, matches, misses string }{
		{"/a/*.sql", "/A/x.SQL", "/a/b/x.sql"}, {"**/prod/**", "/x/y/prod", "/x/production"}, {"/a (1)/{b,c}?", "/a (1)/cd", "/a 1/cd"},
	} {
		if re := regexp.MustCompile("^" + expression(c.glob) + "(/|$)"); !re.MatchString(c.matches) || re.MatchString(c.misses) {
			t.Errorf("%s became %s", c.glob, re)
		}
	}
}

func TestAPathStaysTextInTheProfile(t *testing.T) {
	text := profile(&fence.Layout{Areas: []fence.Area{{Path: `/a") (allow default) ("\`, Zone: fence.Project}}}, fence.Terms{}, 1)
	if bare := regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllString(text, ""); strings.Contains(bare, "allow default") || strings.Count(bare, "(") != strings.Count(bare, ")") {
		t.Errorf("outside its strings the profile reads:\n%s", bare)
	}
}
