package undo

import (
	"slices"
	"strings"
)

// node is a path as it was last seen.
type node struct {
	// stamp is zero unless the same stamp on the disk proves the version, or a folder's list of names, current.
	stamp stamp
	name  string
	// judged is set once this process has asked whether the path is left out.
	judged bool
	// watch is positive while the watcher vouches for the stamp.
	watch    int32
	children []*node // by name
	Version
}

func (n *node) search(name string) (int, bool) {
	return slices.BinarySearchFunc(n.children, name, func(child *node, name string) int { return strings.Compare(child.name, name) })
}

// child finds a child, or adds it as absent.
func (n *node) child(name string) *node {
	i, found := n.search(name)
	if !found {
		n.children = slices.Insert(n.children, i, &node{name: name})
	}
	return n.children[i]
}

// find gives the node at path, or an absent one.
func (n *node) find(path string) *node {
	if path == "" {
		return n
	}
	for name := range strings.SplitSeq(path, "/") {
		i, found := n.search(name)
		if !found {
			return &node{}
		}
		n = n.children[i]
	}
	return n
}

func (n *node) dropAbsent() {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child.Kind == Absent })
}
