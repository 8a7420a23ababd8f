package place

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"byleave/backend/action"
	"byleave/backend/classify/verb"
)

// privateNames are private in any folder, unless they match publicNames.
var (
	privateNames = []string{
		".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars",
		"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key",
		"*.pem", "*.key", "*.p12", "*.pfx", "*.p8", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.keytab", "*.ovpn",
		"credentials.json", ".credentials.json", "client_secret*.json", "service-account*.json", "service_account*.json",
		"application_default_credentials.json", "kubeconfig", "*.kubeconfig", "*.tfstate", "*.tfstate.backup",
		"byleave.db*",
	}
	publicNames = []string{
		"*.example", "*.sample", "*.template", "*.dist", "*.tmpl", "*.defaults", "*.md", "example.env", "sample.env",
		"*.pub", "known_hosts", "cacert.pem", "fullchain.pem", "cert.pem",
	}
)

// privatePlaces are private with everything below them.
var privatePlaces = newPatterns(map[string]string{
	"keys": `.ssh, .gnupg, .password-store, .local/share/keyrings, library/keychains, .config/sops, .config/age,
		etc/shadow, etc/gshadow, etc/ssl/private`,
	"credentials": `.aws, .azure, .config/gcloud, .kube/config, .docker/config.json, .oci, .config/doctl, .config/rclone,
		.netrc, _netrc, .git-credentials, .config/git/credentials, .config/gh/hosts.yml, .config/glab-cli, .npmrc, .pypirc, .pgpass, .my.cnf,
		.s3cfg, .boto, .vault-token, .terraformrc, .terraform.d/credentials.tfrc.json, .cargo/credentials, .cargo/credentials.toml,
		.gem/credentials, .codex/auth.json, .gemini/oauth_creds.json, .local/share/opencode/auth.json, .cache/huggingface/token,
		.config/hub, .config/op, .config/hcloud, .config/scw, .config/stripe, .config/github-copilot, .config/containers/auth.json,
		.config/configstore/firebase-tools.json, .config/netlify, .fly/config.yml, .wrangler/config, .aliyun, .bluemix, .databrickscfg,
		.m2/settings.xml, .m2/settings-security.xml, .gradle/gradle.properties, .composer/auth.json, .config/composer/auth.json,
		.mylogin.cnf, .pg_service.conf, .dockercfg, .htpasswd, .kaggle, .byleave/secrets`,
	"browser profiles": `.mozilla, .thunderbird, .config/google-chrome, .config/chromium, .config/bravesoftware, .config/microsoft-edge,
		.config/vivaldi, .config/opera, snap/chromium, .librewolf, .config/google-chrome-beta, .config/google-chrome-unstable,
		com.google.chrome, org.chromium.chromium, com.brave.browser, application support/google/chrome, application support/chromium,
		application support/firefox, application support/bravesoftware, application support/microsoft edge, application support/arc,
		library/safari, library/cookies, appdata/local/google/chrome, appdata/local/microsoft/edge, appdata/local/bravesoftware,
		appdata/roaming/mozilla`,
})

// Private reports whether either spelling of p holds secrets.
func (f *Finder) Private(p action.Path) bool {
	if privateByName(p.Given) || p.Resolved != p.Given && privateByName(p.Resolved) {
		return true
	}
	resolved := fold(p.Resolved)
	return f.DataDir != "" && strings.Contains(resolved, "/secrets") && below(resolved, fold(f.Resolve(f.DataDir))+"/secrets")
}

func privateByName(name string) bool {
	name = fold(name)
	base := path.Base(name)
	matches := func(pattern string) bool { return verb.Match(pattern, base) }
	if !slices.ContainsFunc(privateNames, matches) && privatePlaces.find(name, false) == "" {
		return base == "environ" && strings.HasPrefix(name, "/proc/")
	}
	return !slices.ContainsFunc(publicNames, matches)
}

// maxGlobs is how many globs a search may have before it counts as opening everything.
const maxGlobs = 64

// Filter says which files of a folder a search opens.
type Filter struct {
	// Hidden is set when it opens files whose names start with a dot.
	Hidden bool
	// Only, when not empty, are globs of which a name must match one, hidden or not.
	// A glob that starts with ! excludes instead.
	Only []string
}

func (s Filter) opens(name string) bool {
	limited, excluded := false, false
	for i, glob := range s.Only {
		glob, excludes := strings.CutPrefix(glob, "!")
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "**/")
		switch {
		case excludes:
			excluded = excluded || glob != "" && !strings.ContainsAny(glob, "[{") && matchesName(glob, name)
		case matchesName(strings.ToLower(glob), strings.ToLower(name)) || strings.Contains(glob, action.UnknownWord):
			return true
		default:
			// grep still opens what no glob matches, unless the first glob includes.
			limited = limited || i == 0 || !s.Hidden
		}
	}
	return !excluded && !limited && (s.Hidden || !strings.HasPrefix(name, "."))
}

// PrivateIn returns the private files that a search of p would open: those at
// the top of the folder, or else p itself if it is private.
func (f *Finder) PrivateIn(p action.Path, filter Filter) []action.Path {
	if len(filter.Only) > maxGlobs {
		filter = Filter{Hidden: true}
	}
	var found []action.Path
	inData := f.DataDir != "" && p.Resolved == f.Resolve(f.DataDir)
	inPrivate := f.Private(p)
	for _, entry := range f.Entries(p.Resolved) {
		name := entry.Name()
		// Most entries are settled by name, without another look at the disk.
		suspect := inData || inPrivate || entry.Type()&fs.ModeSymlink != 0 || privateByName(p.Resolved+separator+name)
		if !suspect || !filter.opens(name) || entry.IsDir() && name == ".env" { // a Python environment
			continue
		}
		if child := f.Path(p.Given, name); f.Private(child) {
			found = append(found, child)
		}
	}
	if len(found) == 0 && inPrivate {
		return append(found, p)
	}
	// A glob that names a private file outright finds it at any depth.
	for _, glob := range filter.Only {
		if len(found) == 0 && !strings.HasPrefix(glob, "!") && !strings.Contains(glob, action.UnknownWord) {
			if named := f.Path(p.Given, strings.TrimRight(path.Base(glob), "*")); privateByName(named.Given) {
				found = append(found, named)
			}
		}
	}
	return found
}
