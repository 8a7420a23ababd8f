package network

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"byleave/backend/classify/verb"
	"byleave/backend/contain/fence"
)

var (
	publicRegistries = verb.NewSet(`registry.npmjs.org registry.npmjs.com registry.yarnpkg.com repo.yarnpkg.com npm.jsr.io jsr.io nodejs.org
		pypi.org files.pythonhosted.org conda.anaconda.org repo.anaconda.com proxy.golang.org sum.golang.org
		crates.io index.crates.io static.crates.io rubygems.org index.rubygems.org repo.packagist.org api.nuget.org repo.hex.pm`)
	// mirrors take no uploads. Their clients trust no authority that a variable names, so they are not looked into.
	mirrors = verb.NewSet("repo.maven.apache.org repo1.maven.org plugins-artifacts.gradle.org")
)

var (
	registryVariable = pattern(`(?i)^(?:(?:npm|pnpm|bun)_config_(?:@.*:)?registry|yarn_(?:npm_)?registry(?:_server)?|corepack_npm_registry|goproxy|gosumdb|` +
		`(?:pip|uv)_(?:(?:extra_|default_)?index(?:_url)?|find_links)|cargo_registries_.*_index)=`)
	// registrySetting takes in the indented lines over which pip continues a value.
	registrySetting = pattern(`(?im)^[ \t]*"?(?:(?:@[^\s:]+:)?registry|npmRegistryServer|(?:extra[-_])?index(?:[-_]url)?|find[-_]links|url)"?[ \t=:].*(?:\n[ \t]+"?http.*)*`)
	webAddress      = pattern(`https?://[^\s"',|\]]+`)
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// configuredRegistries finds those in the user's variables and settings. A project's own settings
// do not count, as a contained command can write them.
func configuredRegistries(env fence.Env, home string) map[string]*url.URL {
	var settings []string
	for _, entry := range env.WithGoSettings(home) {
		if registryVariable().MatchString(entry) {
			settings = append(settings, entry)
		}
	}
	settings = append(settings, registrySetting().FindAllString(toolSettings(env, home), -1)...)
	found := map[string]*url.URL{}
	for _, text := range webAddress().FindAllString(strings.Join(settings, "\n"), -1) {
		if address, err := url.Parse(text); err == nil && address.Hostname() != "" {
			found[destinationOf(address).key()] = &url.URL{Scheme: address.Scheme, Host: address.Host}
		}
	}
	return found
}

// toolSettings joins the settings files of the user's package managers.
func toolSettings(env fence.Env, home string) string {
	var all strings.Builder
	at := filepath.Join
	cargo, config := cmp.Or(env.Get("CARGO_HOME"), at(home, ".cargo")), env.SettingsFolder(home)
	for _, file := range []string{
		cmp.Or(env.Get("npm_config_userconfig"), env.Get("NPM_CONFIG_USERCONFIG"), at(home, ".npmrc")), "/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc",
		at(home, ".yarnrc"), at(home, ".yarnrc.yml"), at(home, ".bunfig.toml"), at(config, "pnpm", "rc"),
		env.Get("PIP_CONFIG_FILE"), at(config, "pip", "pip.conf"), at(home, ".pip", "pip.conf"), "/etc/pip.conf", at(home, ".config", "uv", "uv.toml"),
		at(cargo, "config.toml"), at(cargo, "config"),
	} {
		text, _ := os.ReadFile(file) // most are absent
		all.WriteString(strings.TrimPrefix(string(text), "\ufeff") + "\n")
	}
	return all.String()
}

func destinationOf(address *url.URL) Destination {
	port, err := strconv.Atoi(address.Port())
	if err != nil {
		port = map[string]int{"http": 80, "https": 443}[address.Scheme]
	}
	return To(address.Hostname(), port)
}

// registry returns the scheme and host of the registry at a destination, or nil.
func (c *Client) registry(d Destination) *url.URL {
	if origin := c.configured()[d.key()]; origin != nil {
		return origin
	}
	if d.Port == 443 && publicRegistries.Has(d.Host) {
		return &url.URL{Scheme: "https", Host: d.Host}
	}
	return nil
}

// downloads reports whether a request only fetches. An audit, which npm makes with each install, posts the list of packages.
func downloads(r *http.Request) bool {
	if r.Method == http.MethodPost {
		return auditPath().MatchString(r.URL.EscapedPath())
	}
	return (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.ContentLength == 0 && r.Header.Get("Upgrade") == ""
}

var auditPath = pattern(`^(?:/[\w-]+)*/-/npm/v1/security/(?:advisories/bulk|audits(?:/quick)?)$`)
