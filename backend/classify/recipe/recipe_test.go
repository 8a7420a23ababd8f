package recipe

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var top = filepath.FromSlash("/app")

// files is a disk with one folder. Package classify tests plans against a real one.
type files map[string]string

func (f files) Read(path string) (string, error) {
	if !f.Exists(path) {
		return "", fs.ErrNotExist
	}
	return f[filepath.Base(path)], nil
}

func (f files) Exists(path string) bool {
	_, exists := f[filepath.Base(path)]
	return exists && filepath.Dir(path) == top
}

func (f files) Glob(_, pattern string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return !matches(pattern, name) })
}

func (files) Resolve(path string) string { return path }

func steps(plan Plan) string {
	var texts []string
	for _, r := range plan.Recipes {
		for _, step := range r.Steps {
			texts = append(texts, strings.Join(strings.Fields(strings.ReplaceAll(step.Shell, Unknown, "?")), " "))
		}
	}
	return strings.Join(texts, "; ")
}

var makeCases = map[string]string{
	"A = 1\nB := $(A)\nC = $(A)\nA = 2\nA += 3\nA ?= 4\nall:\n\techo $(B) ${C} $$x": "echo 1 2 3 $x",
	"S = $(wildcard *.c)\nall: $(S:.c=.o)\n\tld $^\n%.o: %.c\n\tcc $< -o $@":        "cc a.c -o a.o; cc b.c -o b.o; ld a.o b.o",
	".c.o:\n\tcc $<\nall: a.o":      "cc a.c",
	"a.x b.x: %.x: %.c\n\tcp $< $*": "cp a.c a",
	"ifeq ($(A),)\nB = 1\nelse ifdef C\nB = 2\nelse\nB = 3\nendif\nall:\n\techo $(B)":                  "echo 1",
	"all:\nifneq \"$(A)\" \"\"\n\ta\nelse\n\tb\nendif\n\n# note\n\tc":                                  "b; c",
	"all:\nifeq ($(shell uname),Linux)\n\ta\nelse\n\tb\nendif":                                         "uname; a; b",
	".DEFAULT_GOAL := b\na:\n\ta\nb::\n\tb\nb::\n\tc":                                                  "b; c",
	"all:\n\techo $(foreach x,a b,$(x).o) $(filter-out a,a b) $(notdir x/y) $(if ,a,b) $(subst a,b,a)": "echo a.o b.o b y b b",
	".ONESHELL:\nall:\n\tcd a\n\trm b":                                                                 "cd a rm b",
	".RECIPEPREFIX = >\nall:\n> rm $(DESTDIR)/a":                                                       "rm ?/a",
}

var justCases = map[string]string{
	"a := 'x'\nb := a / \"y\" + 'z'\nr:\n  echo {{b}} {{{{b}}":               "echo x/yz {{b}}",
	"r a='1' +b=('2' + a): (s a '3') && (s b b)\n  r\ns x y:\n  s {{x + y}}": "s 13; r; s 2121",
	"a:\n  a\n[group: 'x', default]\nb:\n  @b \\\n   c":                      `b \ c`,
	"v := `date`\nr:\n  echo {{v}} {{env('A', 'b')}}":                        "date; echo ? b",
	"v := '''\nx:\n'''\n[windows]\nr:\n  del\n[unix]\nr:\n  rm":              "rm",
	"set shell := ['python3', '-c']\nr:\n  print(1)":                         "",
}

func TestRecipesAreWorkedOut(t *testing.T) {
	for program, cases := range map[string]map[string]string{"make": makeCases, "just": justCases} {
		for text, want := range cases {
			if got := steps(For(Call{Words: []string{program}, Dir: top}, files{"Makefile": text, "justfile": text, "a.c": "", "b.c": ""})); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestPnpmListsItsPackagesInEitherForm(t *testing.T) {
	for _, text := range []string{"packages:\n  - a/* # one\n\n  - '!b'\nother:\n  - c", "packages:\n- \"a/*\"\n- \"!b\"", "x: 1\npackages: [a/*, '!b']\n"} {
		if got := pnpmPatterns(text); !slices.Equal(got, []string{"a/*", "!b"}) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func FuzzPlans(f *testing.F) {
	for _, cases := range []map[string]string{makeCases, justCases} {
		for text := range cases {
			f.Add(text, "")
		}
	}
	f.Add(`{"workspaces":["*"],"scripts":{"a":"b"}}`, "-r --filter ...a run a -- b")
	f.Add("define r\n$(1):\n\ta\nendef\n$(eval $(call r,x))\ninclude Makefile", "-sC. x A=1")
	f.Add("mod m 'justfile'\nimport? 'a'\nalias b := m::r\nr a=(if 'a' == 'b' { 'c' } else { 'd' }):\n a", "--set a b m r")
	f.Fuzz(func(t *testing.T, text, args string) {
		disk := files{"Makefile": text, "justfile": text, manifestName: text, pnpmListName: text}
		for program := range planners {
			for _, r := range For(Call{Words: append([]string{program}, strings.Fields(args)...), Dir: top}, disk).Recipes {
				if r.Name == "" || slices.ContainsFunc(r.Steps, func(step Step) bool { return step.Line < 1 }) {
					t.Errorf("%s: got %+v", program, r)
				}
			}
		}
	})
}
