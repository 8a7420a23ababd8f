package gate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"byleave/backend/classify"
)

// Folder makes what a person typed into an absolute path, starting from their home.
func (d *Desk) Folder(typed string) string { return d.g.folder(typed) }

func (g *Gate) folder(typed string) string {
	if typed = strings.TrimSpace(typed); filepath.IsAbs(typed) {
		return filepath.Clean(typed)
	}
	return filepath.Join(g.opts.Home, strings.TrimPrefix(typed, "~"))
}

func (g *Gate) projectAt(typed string) (string, error) {
	folder := g.folder(typed)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder at %s", folder)
	}
	project, _ := classify.Project(folder, g.opts.Home)
	if project == "" {
		return "", errors.New("choose a project's folder; the home folder and / are never projects")
	}
	return project, nil
}
