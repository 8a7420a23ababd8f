package org

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"byleave/backend/present"
	"byleave/backend/settings"
)

// LargestFile bounds a policy, signed or not, an invitation and the machine file.
const LargestFile = 4 << 20

// ReadAll reads one of the package's files, up to its limit.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, LargestFile+1))
	if len(data) > LargestFile {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", LargestFile>>20)
	}
	return data, err
}

// ReadFile is ReadAll for a path.
func ReadFile(path string) ([]byte, error) {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}

// mistake is an error that a piece of a file's text leads to.
type mistake struct {
	near string
	error
}

func mistakef(near, format string, args ...any) error {
	return mistake{near, fmt.Errorf(format, args...)}
}

// decode reads TOML strictly, since a key that was skipped could be a restriction. Errors name their line.
func decode(data []byte, into interface{ check() error }) error {
	text, err := settings.Text(data)
	if err != nil {
		return err
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	if unknown := (*toml.StrictMissingError)(nil); errors.As(err, &unknown) {
		line, _ := unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		if strings.HasPrefix(strings.ToLower(key), "workspaces.allow") {
			return fmt.Errorf("line %d: a workspace can only tighten, so it has no allow", line)
		}
		return fmt.Errorf("line %d: unknown key %s", line, present.Brief(key, 100))
	}
	if invalid := (*toml.DecodeError)(nil); errors.As(err, &invalid) {
		line, _ := invalid.Position()
		return fmt.Errorf("line %d: %s", line, present.Brief(strings.TrimPrefix(invalid.Error(), "toml: "), 300))
	}
	var tree map[string]any
	if err == nil {
		err = toml.Unmarshal(text, &tree)
	}
	if err == nil {
		err = distinctKeys(tree)
	}
	if err == nil {
		err = into.check()
	}
	if m := (mistake{}); errors.As(err, &m) {
		if at := bytes.LastIndex(text, []byte(m.near)); at >= 0 && m.near != "" {
			return fmt.Errorf("line %d: %w", bytes.Count(text[:at], []byte("\n"))+1, err)
		}
	}
	return err
}

// distinctKeys fails for keys that differ only in case, of which the decoder would keep one.
func distinctKeys(value any) error {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := distinctKeys(item); err != nil {
				return err
			}
		}
	case map[string]any:
		seen := map[string]string{}
		for key, inner := range value {
			folded := strings.ToLower(key)
			if other, twice := seen[folded]; twice {
				return mistakef(min(key, other), "%s is set twice", folded)
			}
			seen[folded] = key
			// Tools and variables are told apart by case.
			if err := distinctKeys(inner); err != nil && folded != "reviewed" && folded != "settings" {
				return err
			}
		}
	}
	return nil
}

// Parse reads and checks a policy file.
func Parse(data []byte) (*Policy, error) {
	p := &Policy{}
	if err := decode(data, p); err != nil {
		return nil, err
	}
	return p, nil
}

// Text checks a policy and returns its file.
func (p *Policy) Text() ([]byte, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	return toml.Marshal(p)
}
