package org

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Publication says where and how to publish.
type Publication struct {
	// Folder receives the signed policy, a readable copy and an invitation.
	Folder string `json:"folder"`
	// Address is where devices will find the signed policy. Empty means in Folder itself.
	Address string `json:"address"`
	// KeyFile, if set, holds the signing key. Otherwise one is kept in the keyring.
	KeyFile string `json:"keyFile"`
}

// Publish signs the next version of the policy, writes it out, and returns the invitation link.
func (a *Administration) Publish(to Publication) (link string, err error) {
	if strings.TrimSpace(to.Folder) == "" {
		return "", errors.New("choose a folder to publish to")
	}
	folder := a.Book.Folder(to.Folder)
	signedPath := filepath.Join(folder, "policy.jws")
	key, err := a.signingKey(a.Book.Governance(), strings.TrimSpace(to.KeyFile))
	if err != nil {
		return "", err
	}
	source := Source{Address: cmp.Or(strings.TrimSpace(to.Address), signedPath), PublicKey: key.Public()}
	var sideErr error
	err = a.edit("Published the organization's policy", func(p *Policy) error {
		if p.Address != "" || a.Book.Governance().Organization.PublicKey != "" {
			p.Version++
		}
		p.Address = source.Address
		text, err := p.Text()
		if err == nil {
			err = os.MkdirAll(folder, 0o755)
		}
		if err == nil {
			_, err = key.Publish(text, signedPath)
		}
		if err != nil {
			return err
		}
		// The signed file is out, so its version counts even if these two fail.
		invitation, err := source.File()
		sideErr = errors.Join(err, WriteShared(filepath.Join(folder, "published.toml"), text), WriteShared(filepath.Join(folder, "invitation.toml"), invitation))
		return nil
	})
	return source.Link(), errors.Join(err, sideErr)
}

func (a *Administration) signingKey(v *Governance, file string) (Key, error) {
	if _, err := draft(v); err != nil {
		return Key{}, err
	}
	o, vault := v.Organization, a.Vault
	var pem []byte
	var err error
	switch {
	case file != "":
		pem, err = ReadFile(a.Book.Folder(file))
	case o.PublicKey != "":
		err = errors.New("this organization's key is not on this device; give its key file")
	default:
		if pem, err = vault.Get("signing-" + o.ID); errors.Is(err, fs.ErrNotExist) {
			if pem, err = NewKey(); err == nil {
				err = vault.Put("signing-"+o.ID, pem)
			}
		}
	}
	if err != nil {
		return Key{}, err
	}
	key, err := ParseKey(pem)
	if err == nil && o.PublicKey != "" && key.Public() != o.PublicKey {
		err = errors.New("that is not the key that this organization's devices have pinned")
	}
	return key, err
}
