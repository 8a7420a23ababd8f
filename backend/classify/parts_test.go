package classify

import (
	"slices"
	"strings"
	"testing"

	"byleave/backend/action"
)

func last(parts []action.Part) action.Part { return parts[len(parts)-1] }

func TestEachCommandIsAPart(t *testing.T) {
	m := newMachine(t)
	for text, want := range map[string][]string{
		"git add . && git commit -m 'a; b' | cat": {"git add .", "git commit -m 'a; b'", "cat"},
		"echo $(date) > now":                      {"date", "echo $(date) > now"},
		"bash -c 'make; ls'":                      {"bash -c 'make; ls'", "make", "ls"},
		`find . -exec chmod +x {} \;`:             {`find . -exec chmod +x {} \;`, "chmod +x {}"},
		"for n in 1 2 3; do make $n; done":        {"make $n"},
		"A=1; f() { ls; }":                        {"A=1", "f() { ls; }", "ls"},
		"{ ls; } > out":                           {"{ ls; } > out", "ls"},
		"cat <<EOF | wc\nhello\nEOF":              {"cat <<EOF\nhello\nEOF", "wc"},
		"# nothing":                               {"# nothing"},
	} {
		var got []string
		for _, part := range m.command(text) {
			got = append(got, part.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestKeysStateExactlyOneCommand(t *testing.T) {
	m := newMachine(t)
	seen := map[string]string{}
	// The last part of each text in a group has the same key, which no other group has.
	for _, group := range [][]string{
		{"make a b", `'make' "a"   \b`, "ls; make a b", "cd src && make a b", "x=1; make a b", "make {a,b}"},
		{"make 'a b'"}, {"make a b ''"}, {"make a"}, {"./make a"}, {"sudo make a"}, {"nice make a"},
		{"make *"}, {"make '*'", `make \*`},
		{"A=1 make a", "export A=1; make a"}, {"A=2 make a"}, {"env A=3 make a"},
		{"make a > x"}, {"make a >> x"}, {"make a 2> x"}, {"make a < x"}, {"make a '>' x"}, {"{ make a; } > x"},
		{"make a <<E\n1\nE"}, {"make a <<E\n2\nE"},
		{"echo 1 | make a"}, {"echo 2 | make a"}, {"echo 1 | cat | make a"}, {"echo 2 | cat | make a"},
		{"for i in 1; do echo; done | make a"}, {"for i in 1 2; do echo; done | make a"},
		{"ssh one make a"}, {"ssh two make a"}, {"tsc() { ls; }; tsc a"},
		{"git status"}, {"git status -s"},
		{"git commit -m 'a b'", "git commit -m \"$(cat <<'E'\na b\nE\n)\""},
		{"esptool -p A write_flash 0 a.bin", "esptool --port A write_flash 0 b.bin", "ESPTOOL_PORT=A esptool write_flash 0 a.bin"},
		{"esptool -p B write_flash 0 a.bin"}, {"esptool -p A erase_flash"}, {"esptool -p A write_flash -e 0 a.bin"},
		{"./esptool -p A write_flash 0 a.bin"}, {"sudo esptool -p A write_flash 0 a.bin"}, {"PATH=. esptool -p A write_flash 0 a.bin"},
		{"ssh one esptool -p A write_flash 0 a.bin"}, {"docker exec c esptool -p A write_flash 0 a.bin"},
		{"pio run -e a -t upload"}, {"pio run -e b -t upload"}, {"make flash"}, {"make flash publish"},
		{"avr-gdb a.elf"}, {"avr-gdb a.elf -ex 'shell make'"},
	} {
		key := last(m.command(group[0])).Key
		if other, taken := seen[key]; taken || key == "" {
			t.Errorf("%q has no key of its own (see %q)", group[0], other)
		}
		seen[key] = group[0]
		for _, text := range group[1:] {
			if last(m.command(text)).Key != key {
				t.Errorf("%q and %q have different keys", group[0], text)
			}
		}
	}
}

func TestWhatCannotBeStatedHasNoKey(t *testing.T) {
	m := newMachine(t)
	for _, text := range []string{
		"npm run $X", "x=a; npm run $x", "make $(date)", "make > $X", "A=$X make", "export A=$(date); make", "cat <<E > a\n$X\nE",
		"echo $X | make", "sh", "python", "sudo bash", "ssh host", "psql app", "docker exec -it c sh", "xargs make",
		"for n in 1 2; do make $n; done", `bash -c "make $X"`, "rm a", "echo '", "esptool -p $PORT erase_flash",
		"cat ports | xargs esptool erase_flash", "ssh -T host",
	} {
		if part := last(m.command(text)); part.Key != "" {
			t.Errorf("%q has a key", text)
		}
	}
}

func TestWordsAreGivenOnlyWhenTheyTellAll(t *testing.T) {
	m := newMachine(t)
	for text, want := range map[string][]string{
		`pytest -k "a b" ~/x *.py 2>&1 >/dev/null`: {"pytest", "-k", "a b", "~/x", "*.py"},
		"sudo pytest":        {"sudo", "pytest"},
		"bash -c pytest":     {"pytest"},
		"A=1 pytest":         nil,
		"env A=1 pytest":     nil,
		"export A=1; pytest": nil,
		"pytest > out":       nil,
		"pytest $X":          nil,
		"echo 1 | python":    nil,
		"ls | xargs pytest":  nil,
		"ssh host pytest":    nil,
		"sudo sh -c pytest":  nil,
		"A=1 sh -c pytest":   nil,
	} {
		if got := last(m.command(text)).Words; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestRestrictionsSeeThroughSpellings(t *testing.T) {
	m := newMachine(t)
	for text, want := range map[string][]string{
		"sudo -u me env A=1 /usr/bin/git -C src push origin": {"git", "push", "origin"},
		"kubectl -n prod apply -f a":                         {"kubectl", "apply", "-f", "a"},
		"python -m pip install a$X":                          {"pip", "install", action.UnknownWord},
		"ls | xargs npm publish":                             {"npm", "publish", action.UnknownWord},
		"c=npm; $c publish":                                  {"npm", "publish"},
		"byleave run -- npm publish":                         {"npm", "publish"},
	} {
		if got := last(m.command(text)).Spellings; !slices.ContainsFunc(got, func(s []string) bool { return slices.Equal(s, want) }) {
			t.Errorf("%s: got %q, want %q among them", text, got, want)
		}
	}
}

func TestHostsAreFound(t *testing.T) {
	m := newMachine(t)
	for _, a := range []action.Action{
		commandAction("curl -H 'A: b' -o out https://good.test@Example.COM:8443/%zz"),
		commandAction("wget example.com./a"),
		commandAction("ssh -p 22 me@example.com"),
		commandAction("scp a example.com:/srv"),
		commandAction("git clone git@example.com:a/b.git"),
		commandAction("pip install --index-url=https://example.com/simple a"),
		commandAction("cat < /dev/tcp/example.com/80"),
		toolAction("open", `{"a":[{"link":"https://example.com/x"}]}`),
		{Kind: action.KindFetch, URL: `https://example.com\@good.test/`},
	} {
		if got := m.parts(a)[0].Hosts; !slices.Equal(got, []string{"example.com"}) {
			t.Errorf("%s%s%s: got %q", a.Command, a.Arguments, a.URL, got)
		}
	}
}

func TestDeviceCardsGetTheirDetails(t *testing.T) {
	m := newMachine(t)
	for text, want := range map[string]action.Flash{
		"esptool.py --chip esp32 --port COM3 write_flash -e 0x0 a.bin":        {Operation: "flash", Target: "esp32", Device: "COM3", Firmware: "a.bin", Erase: true},
		"avrdude -pm328p -P COM4 -U flash:w:b.hex:i":                          {Operation: "flash", Target: "m328p", Device: "COM4", Firmware: "b.hex"},
		"ESPPORT=COM5 idf.py erase-flash":                                     {Operation: "erase", Device: "COM5", Erase: true},
		"pio run -e uno -t upload --upload-port COM6":                         {Operation: "flash", Target: "uno", Device: "COM6"},
		"openocd -f interface/stlink.cfg -f target/f4.cfg -c 'program c.elf'": {Operation: "flash", Target: "f4", Device: "stlink", Firmware: "c.elf"},
		"pyocd gdbserver -t nrf52":                                            {Operation: "debug", Target: "nrf52"},
	} {
		if got := m.command(text)[0].Flash; got == nil || *got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestPatternsAreLiteralWords(t *testing.T) {
	got, err := Words(`git commit -m "a b" \; ~/x *`)
	if want := []string{"git", "commit", "-m", "a b", ";", "~/x", "*"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
	for pattern, cause := range map[string]string{
		"a && b": "chain", "a; b": "chain", "a | b": "pipe", "a > b": "redirection", "a $(b)": "substitution",
		`a "$B"`: "variable", "A=1 b": "variable", "": "empty", "a '": "not a valid",
	} {
		if _, err := Words(pattern); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want an error about a %s", pattern, err, cause)
		}
	}
}
