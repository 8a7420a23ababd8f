package classify

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
)

// withScripts is a project with work in src and data, and built output in dist.
func withScripts(tb testing.TB, files map[string]string) machine {
	tb.Helper()
	m := newMachine(tb, "app/data/orders.csv", "app/dist/main.js", "app/src/old.pyc", "Documents/thesis.md")
	m.write("app/data/orders.csv", "1,2\n")
	m.write("app/.gitignore", "dist\nlib\n*.o\n*.sqlite\n")
	for name, text := range files {
		m.script(name, text)
	}
	return m
}

func (m machine) script(name, text string) {
	m.write(filepath.Join("app", name), text)
	m.must(os.Chmod(m.path(filepath.Join("app", name)), 0o700))
}

// last is the part of a text's last command.
func (m machine) last(text string) action.Part {
	m.tb.Helper()
	parts := slices.DeleteFunc(m.command(text), func(part action.Part) bool { return part.Private })
	return parts[len(parts)-1]
}

func manifest(pairs ...string) string {
	scripts := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		scripts[pair[0]] = pair[1]
	}
	text, _ := json.Marshal(map[string]any{"version": "1.0.0", "scripts": scripts})
	return string(text)
}

// TestScriptsGiveTheirClass reads groups of files, each followed by what commands come to among them.
func TestScriptsGiveTheirClass(t *testing.T) {
	var m machine
	for _, line := range cases(t, "scripts.txt") {
		want, text, _ := strings.Cut(line, " ")
		switch want {
		case "project":
			m = withScripts(t, nil)
			continue
		case "file":
			name, content, _ := strings.Cut(text, " ")
			m.script(name, strings.ReplaceAll(content, "⇥", "\t"))
			continue
		case "script":
			m.script("x.sh", text)
			continue
		}
		if strings.HasPrefix(text, "$ ") {
			m.script("x.sh", text[2:])
			text = "./x.sh"
		}
		part := m.last(text)
		got := string(part.Class)
		if part.Class == action.Write {
			for _, mark := range []struct {
				name  string
				holds bool
			}{
				{"guarded", part.Guarded != ""}, {"outward", part.Outward}, {"once", part.Key == ""},
				{"private", slices.ContainsFunc(m.command(text), func(p action.Part) bool { return p.Private })},
				{"marked", slices.ContainsFunc(part.Scripts, func(s action.Script) bool { return len(s.Marks) > 0 })},
			} {
				if mark.holds && got == "write" {
					got = mark.name
				}
			}
		}
		if got != want || part.Cleanup {
			t.Errorf("%q: got %s (%s) with %+v", line, got, part.Why, part.Scripts)
		}
	}
}

func TestACardHasTheTextWithItsLinesMarked(t *testing.T) {
	m := withScripts(t, map[string]string{
		"package.json": manifest("pretidy", "echo soon", "tidy", "make tidy", "other", "rm -rf data"),
		"Makefile":     "DIR = src\ntidy:\n\techo a \\\n\t  b\n\t@./x.sh $(DIR)\n",
		"x.sh":         "#!/bin/sh\r\nrm -rf \"$OLD\"\r\nrm -rf \"$1\"\r\n",
	})
	part := m.last("npm run tidy")
	want := []action.Script{
		{Name: "pretidy in package.json", Text: "echo soon"},
		{Name: "tidy in package.json", Text: "make tidy"},
		{Name: "tidy in Makefile", Text: "tidy:\n\techo a \\\n\t  b\n\t@./x.sh $(DIR)"},
		{Name: "x.sh", Text: "#!/bin/sh\nrm -rf \"$OLD\"\nrm -rf \"$1\"\n", Marks: []action.Mark{{Line: 2, Why: whyUnknownTarget}, {Line: 3, Why: "deletes src", Raises: true}}},
	}
	if !reflect.DeepEqual(part.Scripts, want) || part.Why != "runs x.sh, which deletes src" {
		t.Errorf("got %q with %+v", part.Why, part.Scripts)
	}
	if !slices.ContainsFunc(part.Paths, func(p action.Path) bool { return p.Resolved == m.path("app/src") && p.Access == action.Deletes }) {
		t.Errorf("what would be lost is not among %+v", part.Paths)
	}
}

func TestALongScriptIsCutToItsMarkedLines(t *testing.T) {
	filler := strings.Repeat("echo a line of no interest\n", 2000)
	m := withScripts(t, map[string]string{"x.sh": filler + "rm -rf src\nrm -rf data\n" + filler + "rm -rf $X\n"})
	script := m.last("./x.sh").Scripts[0]
	var marked []string
	for _, mark := range script.Marks {
		marked = append(marked, strings.Split(script.Text, "\n")[mark.Line-1])
	}
	if !slices.Equal(marked, []string{"rm -rf src", "rm -rf data", "rm -rf $X"}) || len(script.Text) > maxShownBytes || !strings.Contains(script.Text, "lines 61 to 1998 are not shown") {
		t.Errorf("got %q in %s", marked, script.Text)
	}
}

func TestALongScriptsRepeatedCommandIsJudgedWithEachValue(t *testing.T) {
	m := withScripts(t, map[string]string{"x.sh": "d=dist\n" + strings.Repeat("rm -rf $d\n", 5000) + "d=src\nrm -rf $d\n"})
	if part := m.last("./x.sh"); part.Class != action.Destructive {
		t.Errorf("got %s", part.Class)
	}
}

func TestAChoiceFollowsTheTextThatWasRead(t *testing.T) {
	files := map[string]string{
		"package.json": manifest("test", "jest && ./x.sh", "lint", "eslint ."), "x.sh": ". ./lib.sh\n", "lib.sh": "echo a\n", "tool.py": "print(1)\n",
		"Makefile": "include rules.mk\n-include main.d\n", "rules.mk": "all:\n\tcc main.c\n", "main.d": "main.o: main.c\n",
		"justfile": "import 'more.just'\n", "more.just": "test:\n  cargo test\n", ".git/hooks/pre-commit": "echo a\n",
	}
	for _, c := range []struct {
		command, file, text string
		asksAgain           bool
	}{
		{"npm test", "package.json", manifest("test", "mocha && ./x.sh"), true},
		{"npm test", "package.json", manifest("test", "jest && ./x.sh", "pretest", "echo"), true},
		{"npm test", "lib.sh", "echo b\n", true},
		{"npm test", "package.json", strings.Replace(manifest("test", "jest && ./x.sh", "lint", "biome"), "1.0.0", "2.0.0", 1), false},
		{"npm install", "package.json", manifest("postinstall", "echo"), true},
		{"npm install", "package.json", manifest("test", "echo"), false},
		{"timeout 9 bash x.sh", "x.sh", "echo\n", true},
		{"make", "rules.mk", "all:\n\tcc other.c\n", true},
		{"make", "main.d", "main.o: main.c main.h\n", false},
		{"make", "main.d", "all: more\nmore:\n\techo\n", true},
		{"just test", "more.just", "test:\n  cargo nextest\n", true},
		{"git commit -m a", ".git/hooks/pre-commit", "echo b\n", true},
		{"git commit -m a", ".git/hooks/pre-push", "echo b\n", false},
		{"python tool.py", "tool.py", "print(2)\n", false},
	} {
		m := withScripts(t, files)
		before := m.last(c.command).Key
		m.script(c.file, c.text)
		if after := m.last(c.command).Key; before == "" || after == "" || (before != after) != c.asksAgain {
			t.Errorf("%s after a change to %s: keys %q and %q", c.command, c.file, before, after)
		}
	}
	here, there := withScripts(t, files), withScripts(t, files)
	for _, text := range []string{"./x.sh", "sh x.sh", "source x.sh", "sh < x.sh", "python tool.py", "npm test", "make", "just test", "git commit"} {
		if here.last(text).Key == there.last(text).Key {
			t.Errorf("%s has the same key in another repository", text)
		}
	}
}

func TestWhatCannotBeReadSaysSo(t *testing.T) {
	m := withScripts(t, map[string]string{
		"binary.sh": "echo\x00", "huge.sh": strings.Repeat("#", MaxScriptBytes+1), "a.sh": "./b.sh", "b.sh": "./a.sh", "broken.sh": "if then (",
		"long.sh": strings.Repeat("a=1\n", MaxScriptCommands+1), "deeper.sh": "./deeper.sh x \"$@\"", "app": "\x7fELF\x00",
		"package.json": manifest("a", "npm run b", "b", "npm run a"), "bad/package.json": "{", "Makefile": "a: b\nb: a\n", "self/Makefile": "include Makefile\n",
		"bomb/Makefile": "a = $(a) $(a)\nall:\n\techo $(a)\n", "justfile": "a: b\nb: a\n", "folder.sh/a": "",
	})
	for text, want := range map[string]string{
		"./binary.sh": "not plain text", "sh huge.sh": "too large", "./a.sh": "calls itself", "./broken.sh": "valid shell", "./long.sh": "too long",
		"./deeper.sh": "too many other", "sh folder.sh": "not an ordinary file", "npm run a": "calls itself", "npm --prefix bad test": "JSON",
		"make a": "calls itself", "make -C self": "calls itself", "make -C bomb": "too long", "just a": "calls itself",
		"sed -i s/a/b/ a.sh && ./a.sh": "changed earlier", "cp x package.json; npm test": "changed earlier", "tar xf a.tgz && ./new.sh": "changed earlier",
		"npm ci && ./new.sh": "not there yet", "cd $X && make": "folder",
	} {
		part := m.last(text)
		if part.Key != "" || part.Class != action.Write || !slices.ContainsFunc(part.Scripts, func(s action.Script) bool { return strings.Contains(s.Unread, want) }) {
			t.Errorf("%s: got %s, key %q and %.300v", text, part.Class, part.Key, fmt.Sprint(part.Scripts))
		}
	}
	if part := m.last("./app"); part.Key == "" || part.Scripts[0].Unread != errCompiled.Error() {
		t.Errorf("a compiled program is remembered by its path, but got %+v", part)
	}
}

func TestPrivateFilesAreNeverShownAsScripts(t *testing.T) {
	m := withScripts(t, map[string]string{".env": "TOKEN=hunter2\n", "x.sh": ". ./.env\n", "Makefile": "include .env\nall:\n\trm -rf /$(TOKEN)\n", "../.bashrc": "export A=hunter2\n"})
	for _, text := range []string{"source .env", "sh .env", "./x.sh", "make", ". ~/.bashrc"} {
		if shown := fmt.Sprint(m.command(text)); strings.Contains(shown, "hunter2") {
			t.Errorf("%s: %s", text, shown)
		}
	}
}

func TestNoScriptIsReadWhenBlind(t *testing.T) {
	m := withScripts(t, map[string]string{"package.json": manifest("test", "rm -rf src"), "x.sh": "rm -rf src"})
	m.Blind = true
	for _, text := range []string{"npm test", "./x.sh"} {
		if part := m.last(text); part.Scripts != nil || part.Key != "" || part.Unseen == "" {
			t.Errorf("%s: got %+v", text, part)
		}
	}
}

func TestHooksAreGuardedWhereverTheyAreKept(t *testing.T) {
	for _, c := range []struct{ settings, text, hook string }{
		{"app/.git/config", "[core]\n\thooksPath = .husky/_\n", ".husky/pre-commit"},
		{"app/.git/config", "\ufeff[Core]\r\n\tHOOKSPATH = \"tools/git hooks\" # ours\r\n", "tools/git hooks/pre-commit"},
		{"app/.git/config", "[core] hooksPath = config/husky/_\n", "config/husky/pre-commit"},
		{"app/.git/config", "[core]\nhooksPath = .\n", "pre-commit"},
		{"app/.git/config", "[include]\npath = ../shared.cfg\n", "checks/pre-commit"},
		{".gitconfig", "[core]\nhooksPath = ~/hooks\n", "../hooks/pre-commit"},
	} {
		m := withScripts(t, map[string]string{"shared.cfg": "[core]\nhooksPath = checks\n"})
		m.write(c.settings, c.text)
		if m.parts(fileAction(action.OpWrite, c.hook))[0].Guarded == "" || m.last("echo x > '"+c.hook+"'").Guarded == "" {
			t.Errorf("%q: writing %s is not guarded", c.text, c.hook)
		}
		if m.parts(fileAction(action.OpWrite, "src/main.go"))[0].Guarded != "" {
			t.Errorf("%q: ordinary files are guarded", c.text)
		}
		if m.script(c.hook, "rm -rf src"); m.last("git commit -m a").Class != action.Destructive {
			t.Errorf("%q: %s is not read", c.text, c.hook)
		}
	}
	m := newMachine(t, "app/tools/check.sh", "app/.git/hooks/pre-commit -> ../../tools/check.sh")
	if m.parts(fileAction(action.OpWrite, "tools/check.sh"))[0].Guarded == "" {
		t.Error("the target of a linked hook is not guarded")
	}
}

func FuzzScripts(f *testing.F) {
	for _, line := range cases(f, "scripts.txt") {
		if _, text, found := strings.Cut(line, " $ "); found {
			f.Add(text)
		}
	}
	f.Add("[core]\nhooksPath = \"a\\\"\n[include]\npath = config")
	m := withScripts(f, nil)
	f.Fuzz(func(t *testing.T, text string) {
		m.tb = t
		m.script("x.sh", text)
		m.write("app/.git/config", text)
		for _, script := range m.command("./x.sh a; git commit")[0].Scripts {
			for _, mark := range script.Marks {
				if mark.Line < 1 || mark.Line > 1+strings.Count(script.Text, "\n") {
					t.Errorf("%+v is outside the text", mark)
				}
			}
		}
	})
}

func BenchmarkScripts(b *testing.B) {
	check := "if test \"x$ac_cv_a\" = xyes; then\n  cat confdefs.h - <<_EOF >conftest.$ac_ext\nint main() { return 0; }\n_EOF\n  printf '%s\\n' \"$as_me: checking\" >&5\n  ac_cv_a=`$CC -c conftest.c`\nfi\nrm -f core conftest.err conftest.$ac_objext\n"
	m := withScripts(b, map[string]string{
		"package.json": manifest("pretest", "rm -rf dist && tsc", "test", "vitest run"),
		"Makefile":     "OBJECTS = $(patsubst %.go,%.o,$(wildcard src/*.go))\napp: $(OBJECTS)\n\t$(CC) -o $@ $^\n%.o: %.go\n\t$(CC) -c $<\n",
		"gradlew":      "#!/bin/sh\nhome=$(cd \"${0%/*}\" && pwd)\n" + strings.Repeat("case \"$(uname)\" in Darwin*) mac=true;; esac\n", 30) + "exec \"$JAVA\" -jar \"$home/w.jar\" \"$@\"\n",
		"configure":    strings.Repeat(check, 2500),
	})
	for _, text := range []string{"npm test", "make", "./gradlew test", "./configure", "git commit -m a"} {
		b.Run(strings.TrimPrefix(text, "./"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m.command(text)
			}
		})
	}
}
