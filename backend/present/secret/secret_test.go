package secret_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"byleave/backend/present/secret"
)

// key and token are put together here, so that no scanner takes this file for a leak.
var (
	key   = strings.Join([]string{"q7Zr2L", "mX9vKd", "4TbW8n", "Yc3HsF"}, "")
	token = "ghp" + "_" + strings.Repeat("hunter2", 3)
)

// forms returns the lines of a file in testdata, without its heading.
func forms(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r", "")), "\n")[1:]
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "⏎", "\n")
	}
	return lines
}

func fill(form, password string) string {
	return strings.NewReplacer("§", password, "¤", key, "¶", token).Replace(form)
}

// asArgument is a text as a chat stores it, inside a tool's arguments.
func asArgument(text string) string {
	encoded, _ := json.Marshal(map[string]string{"command": text})
	return string(encoded)
}

func TestSecretsAreHidden(t *testing.T) {
	for _, form := range forms(t, "secrets.txt") {
		for _, password := range []string{"hunter2x", "Hunter-2024!"} {
			text := fill(form, password)
			if got := secret.Hide(text) + "\n" + secret.Hide(asArgument(text)); strings.Contains(got, "unter") || strings.Contains(got, key[:8]) {
				t.Errorf("stored: %q", got)
				break
			}
		}
	}
}

func TestHarmlessTextStaysReadable(t *testing.T) {
	for _, text := range forms(t, "harmless.txt") {
		if got := secret.Hide(text); got != text || secret.Hide(asArgument(text)) != asArgument(text) {
			t.Errorf("hidden: %q", got)
		}
	}
}

func TestOnlyTheSecretIsHidden(t *testing.T) {
	for _, form := range []string{
		`mysql -e "show tables;" -p§ shop`, `curl "https://example.com?a=1&b=2" -u 'bob:§' -o out`, `A=1 PASS=§ make && ls`,
		`{"a":"one\ntwo","pass":"§","b":[1,2]}`, `curl -d 'a=%7B%22password%22%3A%22§%22%7D' example.com`,
	} {
		if got, want := secret.Hide(fill(form, "swordfish")), fill(form, secret.Mark); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestGeneratedKeysAreHiddenWithNoName(t *testing.T) {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{alphanumeric, alphanumeric + "+/", alphanumeric + "-_", alphanumeric[26:]} {
		kept := 0
		for range 1000 {
			generated := make([]byte, 32+random.IntN(32))
			for i := range generated {
				generated[i] = alphabet[random.IntN(len(alphabet))]
			}
			if strings.Contains(secret.Hide("./sync "+string(generated)), string(generated[8:24])) {
				kept++
			}
		}
		if kept > 30 {
			t.Errorf("%d in 1,000 keys of %s were kept", kept, alphabet)
		}
	}
}

func TestAResultIsJudgedWithItsCall(t *testing.T) {
	for _, tc := range []struct{ tool, arguments, result, want string }{
		{"sign_in", `{"pass":"sword\u0066ish"}`, "Signed in with swordfish.", "Signed in with [redacted]."},
		{"run_command", `{"command":"printenv DB_PASSWORD"}`, "swordfish\n", "[redacted]\n"},
		{"read_file", `{"path":"password.txt"}`, "swordfish", "[redacted]"},
		{"vault__get_secret", `{"id":"db"}`, "swordfish", "[redacted]"},
		{"run_command", `{"command":"grep -rl password ."}`, "src/login.go\n", "src/login.go\n"},
		{"run_command", `{"command":"pwd"}`, "/srv/app\n", "/srv/app\n"},
	} {
		if _, got := secret.HideCall(tc.tool, tc.arguments, tc.result); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

// Stored routines and published policies hold such text, and are checked again whenever they are used.
func TestTheEvidentFormsDoNotGrow(t *testing.T) {
	for _, text := range []string{`sqlcmd -P *`, `PASS=1 make`, `https://bob@example.com/mcp`, `keytool -storepass *`, `./sync ` + key} {
		if got := secret.HideEvident(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
	if got := secret.HideEvident("tool --password hunter2"); got != "tool --password [redacted]" {
		t.Error(got)
	}
}

func FuzzHide(f *testing.F) {
	for _, form := range forms(f, "secrets.txt") {
		f.Add(fill(form, "hunter2x"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		secret.HideStart(text, len(text)/2)
		if got := secret.Hide(text); strings.HasPrefix(text, "{") && json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
			t.Errorf("%s became %s", text, got)
		}
		if got := secret.Hide(asArgument(text)); !json.Valid([]byte(got)) {
			t.Errorf("%s became %s", asArgument(text), got)
		}
		if got := secret.Hide("PASS=hunter2x \n" + text); !strings.HasPrefix(got, "PASS="+secret.Mark) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func BenchmarkCommand(b *testing.B) {
	for name, text := range map[string]string{
		"short":         `git status --short`,
		"ordinary":      `cd web && npm run build -- --mode production && git add -A src/components && git commit -m "Fix the list"`,
		"with a secret": `mysql -h db -u app -phunter2 -e "show tables;"`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				secret.Hide(text)
			}
		})
	}
}

// BenchmarkRepeats shows that cost is linear: each piece has about the same rate at both sizes.
func BenchmarkRepeats(b *testing.B) {
	for _, piece := range []string{"a", "key=", "key: '", "mysql -p ", "a://", "a:", `{"a":`, `["`, "<token>", "token: |\n", `\"`, "%41", "aB1/", "$(", "curl -u a|"} {
		for _, size := range []int{1 << 13, 1 << 19} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(piece, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					secret.Hide(text)
				}
			})
		}
	}
}
