package contained

import (
	"archive/zip"
	"cmp"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"byleave/backend/acceptance/rig"
	"byleave/backend/audit"
)

type files = map[string]string

// developer is a machine with this one's toolchains, and a registry that serves a folder over TLS.
type developer struct {
	machine
	registry, shelf string
}

func newDeveloper(t *testing.T) developer {
	t.Helper()
	home, err := os.UserHomeDir()
	rig.Must(t, err)
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	rig.Must(t, err)
	toolchains := files{
		"RUSTUP_HOME": cmp.Or(os.Getenv("RUSTUP_HOME"), home+"/.rustup"), "PYENV_ROOT": cmp.Or(os.Getenv("PYENV_ROOT"), home+"/.pyenv"),
		"GOCACHE": strings.TrimSpace(string(buildCache)), "GOPATH": "", "GOMODCACHE": "",
	}
	d := developer{machine: started(t), shelf: t.TempDir()}
	for name, value := range toolchains {
		t.Setenv(name, value)
	}
	server := httptest.NewTLSServer(http.FileServer(http.Dir(d.shelf)))
	t.Cleanup(server.Close)
	d.registry = server.URL
	d.Write("../company.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	t.Setenv("SSL_CERT_FILE", d.Home+"/company.crt")
	d.Write("../.gitconfig", "[user]\nname = T\nemail = t@example.com\n")
	return d
}

func (d developer) writeAll(folder string, all files) {
	for name, text := range all {
		d.Write(filepath.Join(folder, name), text)
	}
}

// publish puts an archive on the registry, and returns its SHA-256.
func (d developer) publish(name string, all files) string {
	folder, archive := d.T.TempDir(), filepath.Join(d.shelf, name)
	d.writeAll(folder, all)
	d.Write(archive, "")
	if strings.HasSuffix(name, ".tgz") {
		d.Output("sh", "-c", `cd "$0" && tar czf "$1" *`, folder, archive)
	} else {
		var packed strings.Builder
		writer := zip.NewWriter(&packed)
		for name, text := range all {
			entry, err := writer.Create(name)
			rig.Must(d.T, err)
			_, err = io.WriteString(entry, text)
			rig.Must(d.T, err)
		}
		rig.Must(d.T, writer.Close())
		d.Write(archive, packed.String())
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(d.Output("cat", archive))))
}

// work takes the steps, starts a server that writes its port to a file, visits that from inside and outside, and commits.
func (d developer) work(serve string, steps ...string) {
	d.T.Helper()
	for _, step := range append(steps, serve+" > server.log 2>&1 &", "until [ -s port ]; do sleep 0.1; done") {
		d.do(step).Exits(0)
	}
	address := "http://127.0.0.1:" + strings.TrimSpace(d.Output("cat", d.Path("port")))
	rig.Contains(d.T, d.do("curl -sS "+address).Exits(0).Stdout(), "hello from the registry")
	rig.Contains(d.T, d.Output("curl", "-sS", "--retry", "20", "--retry-connrefused", address), "hello from the registry")
	rig.Contains(d.T, d.do("git add -A && git commit -qm 'Greet' && git log --oneline").Exits(0).Stdout(), "Greet")
	for _, entry := range d.Log() {
		if entry.WaitedMS > 0 || entry.Kind == audit.KindStop {
			d.T.Errorf("the log has %s: %s", entry.Summary, entry.Reason)
		}
	}
}

func TestANodeProject(t *testing.T) {
	d := newDeveloper(t)
	t.Setenv("SSL_CERT_FILE", "")
	d.publish("greeting.tgz", files{"package/package.json": `{"name": "greeting", "version": "1.0.0"}`, "package/index.js": `module.exports = "hello from the registry"`})
	d.Write(d.shelf+"/greeting", `{"name": "greeting", "dist-tags": {"latest": "1.0.0"},
		"versions": {"1.0.0": {"name": "greeting", "version": "1.0.0", "dist": {"tarball": "`+d.registry+`/greeting.tgz"}}}}`)
	d.writeAll(".", files{
		"../.npmrc":    "cafile=~/company.crt\nregistry=" + d.registry + "\n" + strings.TrimPrefix(d.registry, "https:") + "/:_authToken=kX9mQ2vL7pR4wZ8n\n",
		".gitignore":   "node_modules\ndist\n",
		"package.json": `{"name": "app", "scripts": {"build": "node build.js", "test": "node --test", "dev": "node server.js"}}`,
		"build.js":     `const fs = require("fs"); fs.rmSync("dist", {recursive: true, force: true}); fs.mkdirSync("dist"); fs.writeFileSync("dist/page", require("greeting"))`,
		"page.test.js": `require("node:test")("page", t => t.assert.match(require("fs").readFileSync("dist/page", "utf8"), /hello/))`,
		"server.js":    `const fs = require("fs"), s = require("http").createServer((_, out) => out.end(fs.readFileSync("dist/page"))).listen(0, () => fs.writeFileSync("port", "" + s.address().port))`,
	})
	d.work("npm run dev", "npm install greeting", "npm ci", "npm run build", "npm test")
}

func TestAGoProject(t *testing.T) {
	d := newDeveloper(t)
	t.Setenv("GOPROXY", d.registry)
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOFLAGS", "-trimpath -modcacherw")
	const module = "example.com/greeting"
	d.publish(module+"/@v/v1.0.0.zip", files{module + "@v1.0.0/go.mod": "module " + module, module + "@v1.0.0/text.go": `package greeting; const Text = "hello from the registry"`})
	d.writeAll(d.shelf+"/"+module+"/@v", files{"list": "v1.0.0\n", "v1.0.0.info": `{"Version": "v1.0.0"}`, "v1.0.0.mod": "module " + module})
	d.writeAll(".", files{
		".gitignore":   "/app\n",
		"main_test.go": `package main; import ("testing"; "` + module + `"); func TestText(t *testing.T) { if greeting.Text == "" { t.Fail() } }`,
		"main.go": `package main; import ("fmt"; "net"; "net/http"; "os"; "` + module + `")
			func main() {
				l, _ := net.Listen("tcp", "127.0.0.1:0")
				os.WriteFile("port", fmt.Append(nil, l.Addr().(*net.TCPAddr).Port), 0o644)
				http.Serve(l, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, greeting.Text) }))
			}`,
	})
	d.work("./app", "go mod init app", "go mod tidy", "go build", "go test ./...")
}

func TestAPythonProject(t *testing.T) {
	d := newDeveloper(t)
	const wheel, about = "greeting-1.0-py3-none-any.whl", "greeting-1.0.dist-info/"
	d.publish("simple/greeting/"+wheel, files{
		"greeting.py": `text = "hello from the registry"`, about + "RECORD": "",
		about + "METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n", about + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
	})
	d.writeAll(".", files{
		"../.config/pip/pip.conf": "[global]\nindex-url = " + d.registry + "/simple\n",
		".gitignore":              ".venv\n__pycache__\n",
		"requirements.txt":        "greeting\n",
		"test_page.py":            "import unittest, greeting\nclass Page(unittest.TestCase):\n  def test_text(self): self.assertIn('hello', greeting.text)\n",
		"server.py": `import pathlib, secrets, greeting, wsgiref.simple_server as web
server = web.make_server("127.0.0.1", 0, lambda _, start: start("200 OK", []) and [greeting.text.encode()])
pathlib.Path("port").write_text(str(server.server_port))
server.serve_forever()`,
	})
	d.work(".venv/bin/python server.py", "python3 -m venv .venv", "source .venv/bin/activate && pip install -r requirements.txt",
		".venv/bin/python -m compileall -q server.py", ".venv/bin/python -m unittest")
}

func TestARustProject(t *testing.T) {
	d := newDeveloper(t)
	manifest := func(name string) string {
		return "[package]\nname = \"" + name + "\"\nversion = \"1.0.0\"\nedition = \"2021\"\n"
	}
	sum := d.publish("greeting.tgz", files{"greeting-1.0.0/Cargo.toml": manifest("greeting"), "greeting-1.0.0/src/lib.rs": `pub const TEXT: &str = "hello from the registry";`})
	d.writeAll(d.shelf, files{
		"config.json":    `{"dl": "` + d.registry + `/{crate}.tgz"}`,
		"gr/ee/greeting": `{"name": "greeting", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "` + sum + `"}`,
	})
	d.writeAll(".", files{
		"../.cargo/config.toml": "[source.crates-io]\nreplace-with = \"company\"\n[source.company]\nregistry = \"sparse+" + d.registry + "/\"\n",
		".gitignore":            "/target\n",
		"Cargo.toml":            manifest("app") + "[dependencies]\ngreeting = \"1\"\n",
		"src/main.rs": `use std::io::{Read, Write};
			fn main() {
				let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
				std::fs::write("port", server.local_addr().unwrap().port().to_string()).unwrap();
				for mut visit in server.incoming().flatten() {
					let _ = visit.read(&mut [0; 4096]);
					let _ = write!(visit, "HTTP/1.0 200 OK\r\n\r\n{}", greeting::TEXT);
				}
			}
			#[test] fn greets() { assert!(greeting::TEXT.contains("hello")) }`,
	})
	d.work("cargo run", "cargo fetch", "cargo build", "cargo test")
}
