// Package evidence finds out what a card shows about an action. It runs nothing that a project supplies.
package evidence

import (
	"errors"
	"fmt"
	"os"
)

const largestRead = 128 << 20

// Contents returns the text of a file that an edit would change.
func Contents(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > largestRead:
		return "", fmt.Errorf("it is larger than %d MiB", largestRead>>20)
	}
	data, err := os.ReadFile(path)
	return string(data), err
}
