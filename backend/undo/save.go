package undo

import (
	"context"
	"errors"
)

var errMoving = errors.New("changed while it was read")

// save copies a file. It is quiet if nothing was writing to it.
func (s *scan) save(ctx context.Context, dir folder, name string, st stamp) (v Version, quiet bool, err error) {
	file, err := dir.open(name)
	if err != nil {
		return v, false, err
	}
	defer file.Close()
	if opened, err := stampOf(file); err != nil {
		return v, false, err
	} else if opened.Inode != st.Inode || opened.Mode != st.Mode {
		return v, false, errMoving
	}
	quiet = !hasWriter(file)
	v = Version{Kind: File, Mode: st.Mode & modeBits}
	v.content, v.Size, err = digest(ctx, file, st.Size, func(hash, data []byte) error {
		s.read.Add(int64(len(data)))
		s.keeper.beat()
		if err := s.saver.keep(hash, data); err != nil {
			return belowError{err}
		}
		return nil
	})
	if err != nil {
		return v, false, err
	}
	after, err := stampOf(file)
	if err != nil || quiet && after == st {
		return v, quiet, err
	}
	// A copy is whole if a second reading agrees with it, as it does for a log that only grows.
	again, _, err := digest(ctx, file, st.Size, keepNothing)
	if err == nil && (again != v.content || v.Size != st.Size) {
		err = errMoving
	}
	return v, false, err
}
