package place

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/secret"
	"byleave/backend/classify/verb"
)

// names are patterns for a file's folded name.
type names []string

func (n names) match(base string) bool {
	return base != "" && slices.ContainsFunc(n, func(pattern string) bool {
		// A search asks for every file, and most patterns fail at either end.
		first, last := pattern[0], pattern[len(pattern)-1]
		return (first == '*' || first == base[0]) && (last == '*' || last == base[len(base)-1]) && verb.Match(pattern, base)
	})
}

var (
	// privateNames are private in any folder, unless they match publicNames.
	privateNames = names{
		".env", ".env.*", ".env-*", ".env_*", "*.env", ".dev.vars", ".dev.vars.*",
		"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key",
		"*.p12", "*.pfx", "*.p8", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.keytab", "*.ovpn",
		"credentials.json", ".credentials.json", "client_secret*.json", "secrets.toml", ".vault_pass*", ".vault-pass*",
		"application_default_credentials.json", "kubeconfig", "*.kubeconfig", "*.tfstate", "*.tfstate.backup",
		"*accesskeys.csv", "*credentials.csv", "rootkey.csv", "token.pickle", "credentials.sbt", "*.secret.exs",
		"byleave.db*",
	}
	publicNames = names{
		"*.example", "*.sample", "*.template", "*.dist", "*.tmpl", "*.defaults", "*.md", "example.env", "sample.env", "*.example.*", "*.sample.*",
		"*.pub", "known_hosts*", "authorized_keys", "*.d.ts", ".env.schema",
	}
	// settingsNames are private when they give a secret a value.
	settingsNames = names{
		".npmrc", ".yarnrc", ".yarnrc.yml", "*bunfig.toml", ".pypirc", "pip.conf", "pip.ini", ".condarc", ".gemrc", "nuget.config", "settings.xml", "auth.toml",
		"gradle.properties", "local.properties", "key*.properties", "signing.properties", "sentry.properties", ".sentryclirc", "rclone.conf", "wg*.conf",
		".envrc", "*.env.*", "env.json", ".flaskenv", ".renviron", "*.tfvars", "*.tfvars.json", "local.settings.json", "wp-config.php", "*.publishsettings", ".gitconfig", ".wakatime.cfg",
		"*service*account*.json", "*adminsdk*.json", "token.json", "secret.*", "secrets.*", "*.secret", "*.secrets", "secrets", "*.postman_environment.json", "credentials", "credentials.*",
		".claude.json*", "*mcp*.json", "claude_desktop_config.json", "opencode.json*", ".aider.conf.yml",
		".bashrc", ".bash_profile", ".bash_aliases", ".profile", ".zshrc*", ".zshenv", ".zprofile", "config.fish", "fish_variables", ".*_history",
	}
	// settingsPlaces are so with the settings below them, also inside a private place.
	settingsPlaces = newPatterns(map[string]string{"settings": `.claude/settings.json, .claude/settings.local.json, .codex/config.toml, .gemini/settings.json,
		.qwen/settings.json, .continue/config.json, .continue/config.yaml, .config/zed/settings.json, .config/goose/config.yaml, .vscode/settings.json, user/settings.json,
		.git/config, .config/git/config, .bundle/config, .cargo/config.toml, .aws/config, .ssh/config, .docker/config.json, .dbt/profiles.yml`})

	codeFormats     = verb.NewSet(".go .py .js .mjs .cjs .jsx .ts .tsx .rb .rs .java .kt .c .h .cpp .cs .swift .html .css .rst .pyc .tf")
	settingsFormats = verb.NewSet(".json .jsonc .yaml .yml .toml .ini .cfg .conf .config .properties .xml .plist .txt .token .pass .password .creds .cnf .bak .local .hcl .http .har .service .xcconfig")
	// codeSettings are source files that are kept for secrets, and samplePlaces hold files that only look as if they had some.
	codeSettings = names{"secret*", "credentials*", "local_settings.*", "*_secrets.*", "*.local.*", "keys.*", "ecosystem.config.*"}
	taskFiles    = names{"*makefile", "*justfile"}
	// shellSettings are scripts that are kept for their variables.
	shellSettings = names{"env*.sh", "*env.sh", "*vars.sh", "*openrc.sh", "exports.sh", "*.fish"}
	samplePlaces  = newPatterns(map[string]string{"samples": "test, tests, testdata, fixtures, __fixtures__, __tests__, spec, examples, docs, locales, locale, i18n, l10n, messages, lang, translations"})
)

// privatePlaces are private with everything below them.
var privatePlaces = newPatterns(map[string]string{
	"keys": `.ssh, .gnupg, .password-store, .local/share/keyrings, library/keychains, .config/sops, .config/age,
		etc/shadow, etc/gshadow, etc/ssl/private`,
	"credentials": `.aws, .azure, .config/gcloud, .kube/config, .docker/config.json, .oci, .config/doctl, .config/rclone,
		.netrc, _netrc, .git-credentials, .config/git/credentials, .config/gh/hosts.yml, .config/glab-cli, .pgpass, .my.cnf,
		.s3cfg, .boto, .vault-token, .terraformrc, .terraform.d/credentials.tfrc.json, .cargo/credentials, .cargo/credentials.toml,
		.gem/credentials, .codex/auth.json, .gemini/oauth_creds.json, .local/share/opencode/auth.json, .cache/huggingface/token,
		.config/hub, .config/op, .config/hcloud, .config/scw, .config/stripe, .config/github-copilot, .config/containers/auth.json,
		.config/configstore/firebase-tools.json, .config/netlify, .fly/config.yml, .wrangler/config, .aliyun, .bluemix, .databrickscfg,
		.m2/settings-security.xml, .composer/auth.json, .config/composer/auth.json,
		.mylogin.cnf, .pg_service.conf, .dockercfg, .htpasswd, .kaggle,
		.huggingface/token, .pulumi/credentials.json, .config/heroku, .config/ngrok, .ngrok2, .railway/config.json, .supabase/access-token, com.vercel.cli/auth.json,
		.config/.wrangler, .snowsql/config, .mc/config.json, .config/argocd, .config/helm/registry, run/secrets, .secrets, .microsoft/usersecrets, .byleave/secrets,
		playwright/.auth`,
	"browser profiles": `.mozilla, .thunderbird, .config/google-chrome, .config/chromium, .config/bravesoftware, .config/microsoft-edge,
		.config/vivaldi, .config/opera, snap/chromium, .librewolf, .config/google-chrome-beta, .config/google-chrome-unstable,
		com.google.chrome, org.chromium.chromium, com.brave.browser, application support/google/chrome, application support/chromium,
		application support/firefox, application support/bravesoftware, application support/microsoft edge, application support/arc,
		library/safari, library/cookies, appdata/local/google/chrome, appdata/local/microsoft/edge, appdata/local/bravesoftware,
		appdata/roaming/mozilla`,
})

const (
	// largestSettings is the most that is read of a file to clear it, and largestKey of one whose name gives no sign.
	largestSettings = 256 << 10
	largestKey      = 16 << 10
	// maxGuesses is how many files, plus kilobytes, one action reads although their names give no sure sign of a secret.
	maxGuesses = 4000
)

// suspicion is what a file's name says of its secrets.
type suspicion uint8

const (
	never suspicion = iota
	// ifKey and ifPlain are guesses: the file is private if it holds a private key, or a value that looks like a secret.
	ifKey
	ifPlain
	ifSet
	unlessCertificate
	always
)

func suspect(name string) suspicion {
	name = fold(name)
	base := path.Base(name)
	format := path.Ext(base)
	found := never
	switch {
	case settingsPlaces.find(name, false) != "":
		found = ifSet
	case privateNames.match(base), privatePlaces.find(name, false) != "", base == "environ" && strings.HasPrefix(name, "/proc/"):
		found = always
	case codeFormats.Has(format):
		if codeSettings.match(base) && !strings.Contains(base, "test") && !isInstalled(name) && format != ".go" {
			found = ifPlain
		}
	case format == ".pem", format == ".key":
		found = unlessCertificate
	case settingsNames.match(base):
		found = ifSet
	case format != "" && format != base && format != ".asc" && !settingsFormats.Has(format) && !shellSettings.match(base),
		isInstalled(name), strings.Contains(name, "/.git/"):
	case samplePlaces.find(name, false) != "":
		found = ifKey
	default:
		found = ifPlain
	}
	if found != never && publicNames.match(base) {
		return never
	}
	return found
}

func isInstalled(name string) bool {
	return strings.Contains(name, "/node_modules/") || strings.Contains(name, "/site-packages/")
}

// IsPrivate reports whether the file at an absolute path holds secrets, or the folder holds nothing else.
// It opens a file only where the name leaves a doubt. Byleave's own folder takes a [Finder].
func IsPrivate(path string) bool {
	var f Finder
	return f.Private(action.Path{Given: path, Resolved: f.Resolve(path)})
}

// PrivateByName reports whether a file that cannot be looked at must be taken to hold secrets.
func PrivateByName(p action.Path) bool { return max(suspect(p.Given), suspect(p.Resolved)) >= ifSet }

// Private reports whether p holds secrets, going by either spelling.
func (f *Finder) Private(p action.Path) bool {
	level := suspect(p.Given)
	if p.Resolved != p.Given {
		level = max(level, suspect(p.Resolved))
	}
	if level == always {
		return path.Base(fold(p.Given)) != ".env" || !f.IsDir(p.Resolved) // a Python environment
	}
	resolved := fold(p.Resolved)
	if f.DataDir != "" && strings.Contains(resolved, "/secrets") && below(resolved, fold(f.Resolve(f.DataDir))+"/secrets") {
		return true
	}
	return level != never && f.holdsSecret(p.Resolved, level)
}

func (f *Finder) holdsSecret(file string, level suspicion) bool {
	if level < ifSet {
		if f.guesses > maxGuesses {
			return false
		}
		content, _ := f.ReadFile(file, largestKey)
		f.guesses += 1 + len(content)>>10
		text := string(content)
		if taskFiles.match(fold(filepath.Base(file))) {
			text = withoutRules(text)
		}
		// Source code and fixtures mention the marks of a key too.
		isKey := strings.HasPrefix(text, "-----BEGIN") || strings.HasPrefix(text, "# created:") || strings.Contains(text, `"private_key"`)
		return isKey && secret.KeyIn(text) || level == ifPlain && (secret.PlainlyIn(text) || secret.Bare(filepath.Base(file), text))
	}
	if !f.IsFile(file) {
		return false
	}
	content, whole := f.ReadFile(file, largestSettings)
	text := string(content)
	if level == unlessCertificate {
		return !whole || secret.KeyIn(text) || text != "" && (!strings.Contains(text, "-----BEGIN ") || strings.Contains(text, "Static key"))
	}
	return !whole || strings.Contains(text, "\x00") || secret.In(text) || secret.Bare(filepath.Base(file), text)
}

// withoutRules drops a task file's lines such as "rotate-secret: build", which only look like settings.
func withoutRules(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.Contains(line, ":") && !strings.Contains(line, "=") && line == strings.TrimLeft(line, " \t")
	}), "\n")
}
