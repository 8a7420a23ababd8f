package account

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
	"github.com/zalando/go-keyring"
)

const keyringService = "Byleave"

// Vault keeps secrets through the OS keyring. The keyring holds a short key for
// each, since Windows and macOS limit its entries to under 3 KB, and the secret
// itself is encrypted with that key in the data folder.
//
// Any call can block on the keyring's unlock dialog, so none is made while deciding.
type Vault struct {
	folder string
	// open ends with Close.
	open  context.Context
	close context.CancelFunc
}

// NewVault returns the vault of a data folder. It does not touch the keyring.
func NewVault(dataFolder string) *Vault {
	v := &Vault{folder: filepath.Join(dataFolder, "secrets")}
	v.open, v.close = context.WithCancel(context.Background())
	return v
}

// Close makes every call that waits on the keyring fail, now and later.
func (v *Vault) Close() { v.close() }

// unlockPatience is how long a person has for the keyring's unlock dialog.
const unlockPatience = 2 * time.Minute

// withKeyring runs a call that cannot be cancelled, and stops waiting for it in time.
func (v *Vault) withKeyring(call func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeout(v.open, unlockPatience)
	defer cancel()
	var key string
	done := make(chan error, 1)
	go func() {
		var err error
		key, err = call()
		done <- err
	}()
	var err error
	select {
	case err = <-done:
		if err == nil {
			return key, nil
		}
	case <-ctx.Done():
		err = errors.New("it was not unlocked")
	}
	return "", fmt.Errorf("secrets need the OS keyring, which is missing or locked: %w", err)
}

// Put stores a secret under an id, which must be usable as a file name.
func (v *Vault) Put(id string, secret []byte) error {
	key, err := v.withKeyring(func() (string, error) {
		key, err := keyring.Get(keyringService, id)
		if errors.Is(err, keyring.ErrNotFound) {
			key = rand.Text() + rand.Text()
			err = keyring.Set(keyringService, id, key)
		}
		return key, err
	})
	if err != nil {
		return err
	}
	aead, err := sealer(key)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(v.folder, 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(v.folder, id), bytes.NewReader(aead.Seal(nil, nil, secret, []byte(id))))
}

// Get returns a secret. The error is fs.ErrNotExist if none was stored.
func (v *Vault) Get(id string) ([]byte, error) {
	sealed, err := os.ReadFile(filepath.Join(v.folder, id))
	if err != nil {
		return nil, err
	}
	key, err := v.withKeyring(func() (string, error) { return keyring.Get(keyringService, id) })
	if err != nil {
		return nil, err
	}
	aead, err := sealer(key)
	if err != nil {
		return nil, err
	}
	secret, err := aead.Open(nil, nil, sealed, []byte(id))
	if err != nil {
		return nil, fmt.Errorf("a stored secret does not match its key in the OS keyring: %w", err)
	}
	return secret, nil
}

// IDs returns the ids of the stored secrets that begin with a prefix. It does not touch the keyring.
func (v *Vault) IDs(prefix string) ([]string, error) { return fs.Glob(os.DirFS(v.folder), prefix+"*") }

// Delete erases a secret. If there is none, it does not touch the keyring.
func (v *Vault) Delete(id string) error {
	if err := os.Remove(filepath.Join(v.folder, id)); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := v.withKeyring(func() (string, error) { return "", keyring.Delete(keyringService, id) }); !errors.Is(err, keyring.ErrNotFound) {
		return err
	}
	return nil
}

func sealer(key string) (cipher.AEAD, error) {
	sum := sha256.Sum256([]byte(key))
	block, err := aes.NewCipher(sum[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
