package settings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"byleave/backend/action"
	"byleave/backend/settings"
)

func folderWith(t testing.TB, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, settings.FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "permission_mode = \"plan\"\ncard_timeout = \"30m\"\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{
		clean, "\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ToUpper(clean),
		"# mine\n\n  permission-mode='Plan' # for now\ncard_timeout = '30 m'",
	} {
		got, err := new(settings.Cache).Read(folderWith(t, text), settings.User)
		if want := (settings.Settings{Mode: action.ModePlan, CardTimeout: 30 * time.Minute}); got != want || err != nil {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestAMistakeNamesTheFileLineAndKey(t *testing.T) {
	for text, want := range map[string]string{
		"\npermission_mode = \"yolo\"":                           `line 2: permission_mode: "yolo" is not a mode`,
		"# a\r\n# b\r\npermision_mode = \"plan\"":                "line 3: permision_mode: unknown setting",
		"\n\npermission_mode = plan\n":                           "line 3: permission_mode: the value is not valid TOML",
		"permission_mode = “plan”\n":                             "line 1: permission_mode: the value is not valid TOML",
		"permission_mode = 3":                                    "line 1: permission_mode: needs text in quotes",
		"permission_mode = \"plan\"\nPermission_Mode = 'bypass'": "line 2: Permission_Mode: is set twice",
		"[byleave]\npermission_mode = \"plan\"":                  "line 1: byleave: this file has no sections",
		"\npermission_mode: plan":                                "line 2: expected a line such as",
		"card_timeout = \"1h\"":                                  "line 1: card_timeout: only your own",
	} {
		dir := folderWith(t, text)
		_, err := new(settings.Cache).Read(dir, settings.Project)
		if err == nil || !strings.Contains(err.Error(), filepath.Join(dir, settings.FileName)+", "+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestSettingTheModeKeepsTheRestOfTheFile(t *testing.T) {
	for before, want := range map[string]string{
		"": "permission_mode = \"plan\"\n",
		"# mine\npermission_mode = 'manual' # why\n": "# mine\npermission_mode = \"plan\" # why\n",
		"# mine\r\ncard_timeout = \"5m\"":            "# mine\r\ncard_timeout = \"5m\"\r\npermission_mode = \"plan\"\r\n",
		"broken = ":                                  "broken = ",
	} {
		dir := folderWith(t, before)
		err := settings.SetMode(dir, action.ModePlan)
		got, _ := os.ReadFile(filepath.Join(dir, settings.FileName))
		if string(got) != want || (err != nil) != (before == want) {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

func TestAChangeIsSeenAtOnce(t *testing.T) {
	var cache settings.Cache
	dir := folderWith(t, "")
	for _, mode := range []action.Mode{action.ModeManual, action.ModeBypass, action.ModeManual} {
		if err := os.WriteFile(filepath.Join(dir, settings.FileName), []byte(`permission_mode = "`+mode+`"`), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := cache.Read(dir, settings.User); got.Mode != mode || err != nil {
			t.Errorf("got %v, %v; want %s", got.Mode, err, mode)
		}
	}
}

func FuzzAFileThatReadsCanHaveItsModeSet(f *testing.F) {
	f.Add("permission_mode = '''manual'''\ncard_timeout = \"1h\" # x")
	f.Add("[a.b]\nc = [1, {d = 2}]")
	f.Fuzz(func(t *testing.T, text string) {
		dir := folderWith(t, text)
		if _, err := new(settings.Cache).Read(dir, settings.User); err != nil {
			return
		}
		err := settings.SetMode(dir, action.ModePlan)
		if got, readErr := new(settings.Cache).Read(dir, settings.User); got.Mode != action.ModePlan {
			t.Errorf("got %v, %v, %v", got, err, readErr)
		}
	})
}
