package gate

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"byleave/backend/classify"
	"byleave/backend/classify/place"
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
	if !place.IsDir(folder) {
		return "", fmt.Errorf("there is no folder at %s", folder)
	}
	project, _ := classify.Project(folder, g.opts.Home)
	if project == "" {
		return "", errors.New("choose a project's folder; the home folder and / are never projects")
	}
	return project, nil
}
