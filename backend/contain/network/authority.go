package network

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"byleave/backend/action"
	"byleave/backend/contain/fence"
)

// bundleVariables each name a file that takes the place of a tool's trusted authorities.
var bundleVariables = []string{
	"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "CURL_CA_BUNDLE", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO", "DENO_CERT",
	"npm_config_cafile", "NPM_CONFIG_CAFILE", "CONDA_SSL_VERIFY", "BUNDLE_SSL_CA_CERT",
}

// bundleSetting names such a file in a tool's settings, which those variables override.
var bundleSetting = pattern(`(?im)^[ \t]*(?:cafile|cert|cainfo)[ \t=:]+["']?([^"'\r\n]*[^"'\s])`)

const nodeVariable = "NODE_EXTRA_CA_CERTS"

var systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// Authority vouches for registries inside one sandbox. Its key never leaves the gate's memory, and nothing outside trusts it.
type Authority struct {
	// Bundle holds all that the user trusts, and NodeBundle what they add for Node. Both end with this authority.
	Bundle, NodeBundle []byte

	key     *ecdsa.PrivateKey
	root    *x509.Certificate
	trusted func() *x509.CertPool
	issued  sync.Map
}

// NewAuthority makes a key, and gathers what the user's variables and settings trust.
func NewAuthority(env fence.Env, home string) (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	root := template("Byleave sandbox")
	root.IsCA, root.KeyUsage, root.SubjectKeyId = true, x509.KeyUsageCertSign, []byte(rand.Text()[:20])
	signed, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err != nil {
		return nil, err
	}
	own := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	files := slices.Clone(systemBundles)
	for _, name := range append([]string{nodeVariable}, bundleVariables...) {
		files = append(files, env.Get(name))
	}
	for _, setting := range bundleSetting().FindAllStringSubmatch(toolSettings(env, home), -1) {
		files = append(files, action.ExpandHome(setting[1], home))
	}
	theirs := certificatesIn(files...)
	a := &Authority{key: key, root: root, Bundle: slices.Concat(theirs, own), NodeBundle: append(certificatesIn(env.Get(nodeVariable)), own...)}
	a.trusted = sync.OnceValue(func() *x509.CertPool {
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		pool.AppendCertsFromPEM(theirs)
		return pool
	})
	return a, nil
}

// certificatesIn leaves out keys, which such a file may hold too.
func certificatesIn(files ...string) (bundle []byte) {
	var seen []os.FileInfo
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		seen = append(seen, info)
		text, _ := os.ReadFile(file) // what cannot be read is not trusted outside either
		for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				bundle = append(bundle, pem.EncodeToMemory(block)...)
			}
		}
	}
	return bundle
}

// Trusting points tools at the files where the sandbox keeps Bundle and NodeBundle.
func Trusting(env fence.Env, bundle, nodeBundle string) fence.Env {
	for _, name := range bundleVariables {
		env = env.With(name, bundle)
	}
	return env.With(nodeVariable, nodeBundle)
}

func template(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(1, 0, 0), BasicConstraintsValid: true}
}

func (a *Authority) certificate(host string) (*tls.Certificate, error) {
	if known, ok := a.issued.Load(host); ok {
		return known.(*tls.Certificate), nil
	}
	leaf := template("registry")
	leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if address := net.ParseIP(host); address != nil {
		leaf.IPAddresses = []net.IP{address}
	} else {
		leaf.DNSNames = []string{host}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	signed, err := x509.CreateCertificate(rand.Reader, leaf, a.root, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	certificate := &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
	a.issued.Store(host, certificate)
	return certificate, nil
}
