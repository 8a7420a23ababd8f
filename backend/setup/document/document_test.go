package document

import (
	"strings"
	"testing"
)

var entry = Object{"command": `/it's "here"/byleave`, "args": []any{"mcp"}, "env": Object{"A": "<b>&"}}

var samples = map[string][]string{
	"a.json": {
		"{}", "{}\n", `{"a":1}`, `{ "servers": { "x": {} } }`, "\ufeff{\r\n\t\"a\": 1\r\n}\r\n",
		"// top\n{\n    \"a\": 1, // one\n    \"servers\": {\n        \"x\": [1, 2] /* two */ // three\n    },\n}\n// end",
		"{\"big\": 12345678901234567890, \"servers\": {\"x\": 1,}}", "{\"servers\": 1, \"servers\": {\"x\": 1}}",
		"{\n  \"servers\": {\n    // none yet\n  }\n}\n",
	},
	"a.toml": {
		"", "a = 1", "# top\r\na = 1 # one \r\n\r\n[servers.x]\r\nb = '''\r\n[servers.new]\r\n'''\r\n# end\r\n", "\ufeffa = nan\n",
		"servers = { x = { b = 1 } } # inline\n", "servers.x.b = 1\n[other]\n", "[servers]\nx = { b = 1 }\n\n[[list]]\nc = 2\n",
		"[servers.x]\nb = 1\n\n# secrets\n[servers.x.env]\nK = 'v'\n\n[other]\n",
	},
}

func parse(t *testing.T, name, text string) *Document {
	t.Helper()
	d, err := Parse(name, text)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDeletingWhatWasAddedRestoresEveryByte(t *testing.T) {
	path := Path{"servers", "new"}
	for name, texts := range samples {
		for _, text := range texts {
			d := parse(t, name, text)
			d.Set(path, entry)
			if added := d.String(); d.Err() != nil || !Same(parse(t, name, added).Get(path), entry) {
				t.Errorf("%q became %q: %v", text, added, d.Err())
			} else if strings.Contains(text, "\r\n") && strings.Count(added, "\n") != strings.Count(added, "\r\n") {
				t.Errorf("the line endings are mixed in %q", added)
			}
			if d.Delete(path); d.String() != text || d.Err() != nil {
				t.Errorf("%q came back as %q: %v", text, d, d.Err())
			}
		}
	}
}

func TestRestoringWhatWasReplacedRestoresEveryByte(t *testing.T) {
	path := Path{"servers", "x"}
	for name, texts := range samples {
		for _, text := range texts {
			d := parse(t, name, text)
			source := d.Source(path)
			if source == "" {
				continue
			}
			if d.Set(path, entry); !Same(d.Get(path), entry) {
				t.Errorf("%q became %q: %v", text, d, d.Err())
			}
			if d.Restore(path, source); d.String() != text {
				t.Errorf("%q came back as %q: %v", text, d, d.Err())
			}
		}
	}
}

func TestAnAdditionFollowsTheFilesLayout(t *testing.T) {
	d := parse(t, "a.json", "{\n\t\"list\": [\n\t\t1 // one\n\t]\n}")
	d.Append(Path{"list"}, Object{"a": 2})
	if want := "{\n\t\"list\": [\n\t\t1, // one\n\t\t{\n\t\t\t\"a\": 2\n\t\t}\n\t]\n}"; d.String() != want {
		t.Errorf("got %q", d)
	}
}

func TestFaultsNameTheFileAndLine(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", "{\n\"a\": 1\n\"b\": 2}", "a.json, line 3: this is not valid JSON"},
		{"a.json", "{\n\"a\": hunter2}", "a.json, line 2: this is not valid JSON (invalid literal)"},
		{"a.json", "\n[]", "a.json, line 2: the file should hold one JSON object"},
		{"a.json", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"a.json", "{\n\"servers\": []}", "a.json, line 2: servers should be an object"},
		{"a.toml", "a = 1\nb = \n", "a.toml, line 2: this is not valid TOML"},
		{"a.toml", "a = 1\n\na = 2\n", "a.toml, line 3: this is not valid TOML"},
	} {
		d, err := Parse(c[0], c[1])
		if err == nil {
			d.Set(Path{"servers", "new"}, entry)
			err = d.Err()
		}
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, want %s", c[1], err, c[2])
		}
	}
}

func FuzzAnEditWorksOrChangesNothing(f *testing.F) {
	for name, texts := range samples {
		for _, text := range texts {
			f.Add(name == "a.toml", text)
		}
	}
	f.Fuzz(func(t *testing.T, isTOML bool, text string) {
		name := map[bool]string{true: "a.toml", false: "a.json"}[isTOML]
		d, err := Parse(name, text)
		if err != nil {
			return
		}
		path := Path{"servers", "x"}
		others := without(d.root, path)
		if d.Set(path, entry); d.Err() != nil {
			if d.String() != text {
				t.Fatalf("a failed edit left %q", d)
			}
			return
		}
		if !Same(parse(t, name, d.String()).Get(path), entry) {
			t.Fatalf("the value is missing from %q", d)
		}
		// Deleting one of a repeated key uncovers the other.
		if d.Delete(path); !Same(without(d.root, path), others) && strings.Count(text, "servers") < 2 {
			t.Fatalf("other settings changed in %q", d)
		}
	})
}
