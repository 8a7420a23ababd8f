package secret

import "testing"

func TestVariablesAreKnownByName(t *testing.T) {
	for name, want := range map[string]bool{
		"PGPASSWORD": true, "MYSQL_PWD": true, "STRIPE_KEY_LIVE": true, "npm_config__authToken": true, "MONGODB_URI": true, "SECRET_KEY_BASE": true, "OPENAI_KEY_2": true,
		"PWD": false, "OLDPWD": false, "SSH_AUTH_SOCK": false, "KEY_PATH": false, "CACHE_KEY": false, "API_URL": false, "KEYBOARD": false, "DESKTOP": false, "": false,
	} {
		if got := Name(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

var settings = map[string]bool{
	"//r.test/:_authToken=made-up\r\n": true, `"//r.test/:_authToken" "made-up"`: true, `<add key="ClearTextPassword" value="made-up" />`: true,
	`define('DB_PASSWORD', 'made-up');`: true, "- name: API_KEY\n  value: made-up\n": true, `{"url":"https://a.test/mcp?api_key=made-up"}`: true, "set -gx GH_TOKEN made-up": true,

	"always-auth=true": false, `"API_KEY": "${API_KEY}"`: false, `env_key = "OPENAI_API_KEY"`: false, `"key": "ctrl+k"`: false, "token: ''": false, "max_tokens: 4096": false,
	"url = postgres://postgres:postgres@db/a": false, "url = ssh://git@a.test/b": false,
}

func TestSettingsHoldASecretWhenOneHasAValue(t *testing.T) {
	for text, want := range settings {
		if got := In(text); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func FuzzIn(f *testing.F) {
	for text := range settings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if PlainlyIn(text) && !In(text) {
			t.Errorf("%q holds a secret plainly, but not at all", text)
		}
	})
}
