package org

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/natefinch/atomic"

	"byleave/backend/settings"
)

// signedType keeps a signature that the same key made for something else from passing as a policy.
const signedType = "byleave-policy"

// Key signs policies.
type Key struct{ private ed25519.PrivateKey }

// NewKey makes a key, and returns it as PKCS #8 in PEM form.
func NewKey() ([]byte, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
}

// ParseKey reads what NewKey returns.
func ParseKey(data []byte) (Key, error) {
	text, _ := settings.Text(data) // text that cannot be decoded holds no key
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if private, ok := parsed.(ed25519.PrivateKey); ok {
			return Key{private}, nil
		}
	}
	return Key{}, errors.New("that is not an Ed25519 private key in PEM form; `byleave policy keygen` makes one")
}

// Public returns the public key, as invitations and the machine file give it.
func (k Key) Public() string {
	return base64.RawURLEncoding.EncodeToString(k.private.Public().(ed25519.PublicKey))
}

func parsePublic(text string) (ed25519.PublicKey, error) {
	key, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return nil, errors.New("public_key is not the 43 characters that `byleave policy keygen` printed")
	}
	return key, nil
}

// Sign returns a policy file as a JSON Web Signature.
func (k Key) Sign(text []byte) ([]byte, error) {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: k.private}, (&jose.SignerOptions{}).WithType(signedType))
	if err != nil {
		return nil, err
	}
	signature, err := signer.Sign(text)
	if err != nil {
		return nil, err
	}
	compact, err := signature.CompactSerialize()
	if len(compact) >= LargestFile {
		return nil, fmt.Errorf("the signed policy would be larger than the limit of %d MiB", LargestFile>>20)
	}
	return []byte(compact + "\n"), err
}

// Publish signs a policy file and writes it to a path. Its version must be above that of the one already there.
func (k Key) Publish(text []byte, path string) (*Policy, error) {
	p, err := Parse(text)
	if err != nil {
		return nil, err
	}
	if old, err := ReadFile(path); err == nil {
		last, _, err := Verify(old, k.Public())
		if err != nil {
			return nil, fmt.Errorf("%s is in the way, and is not a policy signed with this key", path)
		}
		if err := p.Follows(last); err != nil {
			return nil, fmt.Errorf("devices would reject it: %w", err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	signed, err := k.Sign(text)
	if err != nil {
		return nil, err
	}
	return p, WriteShared(path, signed)
}

// WriteShared replaces a file whole, and lets others read it.
func WriteShared(path string, data []byte) error {
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

// Verify checks a signed policy against a public key, and returns it with its text.
func Verify(signed []byte, publicKey string) (*Policy, []byte, error) {
	key, err := parsePublic(publicKey)
	if err != nil {
		return nil, nil, err
	}
	compact, _ := settings.Text(signed) // text that cannot be decoded does not parse
	signature, err := jose.ParseSignedCompact(strings.TrimSpace(string(compact)), []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil {
		return nil, nil, errors.New("it is not a signed policy, or was cut short")
	}
	text, err := signature.Verify(key)
	if err != nil || signature.Signatures[0].Protected.ExtraHeaders[jose.HeaderType] != signedType {
		return nil, nil, errors.New("its signature does not match the organization's key")
	}
	p, err := Parse(text)
	return p, text, err
}

// Follows fails unless p may take the place of last.
func (p *Policy) Follows(last *Policy) error {
	if p.Identity() != last.Identity() {
		return fmt.Errorf("it is the policy of %s, not of %s", p.Organization, last.Organization)
	}
	if p.Version <= last.Version {
		return fmt.Errorf("its version, %d, is not above %d", p.Version, last.Version)
	}
	return nil
}
