package audit

import (
	"encoding/json"

	"byleave/backend/store"
)

// Point ties a row to the restore point that was taken before its action, in one checkout.
type Point struct {
	Folder string `json:"folder"`
	// ID is 0 if there is none. Unkept says why, or what one lacks.
	ID     int64  `json:"id,omitempty"`
	Unkept string `json:"unkept,omitempty"`
	// Shared is set if the action ran in a worktree whose git data is in Folder.
	Shared bool `json:"shared,omitempty"`
}

// Points is a JSON list of [Point], kept as the text that the chain covers.
type Points = List[Point]

// NewPoints encodes points. A row with none stays out of their index.
func NewPoints(points []Point) Points {
	if len(points) == 0 {
		return ""
	}
	return newList(points)
}

// List is a JSON list, kept as the text that the chain covers.
type List[T any] string

func newList[T any](items []T) List[T] {
	text, _ := json.Marshal(items) // plain data always encodes
	return List[T](text)
}

// List decodes it. A row that has none, or that was tampered with, gives none.
func (l List[T]) List() (items []T) {
	_ = json.Unmarshal([]byte(l), &items)
	return items
}

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if !json.Valid([]byte(l)) {
		return []byte("[]"), nil
	}
	return []byte(l), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *List[T]) UnmarshalJSON(text []byte) error {
	*l = List[T](text)
	return nil
}

// Kept returns up to limit of a user's rows that have a restore point in a folder, or should have had.
// They start at a row and go forwards or, from 0, start at the newest and go backwards.
func (l *Log) Kept(userID, folder string, from int64, limit int) ([]Entry, error) {
	order := "DESC"
	if from > 0 {
		order = "ASC"
	}
	name, _ := json.Marshal(folder) // a string always encodes
	return store.All(l.store, (*Entry).columns, `SELECT `+entryColumns+` FROM log
		WHERE points != '' AND user_id = ? AND seq >= ? AND instr(points, ?) ORDER BY seq `+order+` LIMIT ?`, userID, from, `{"folder":`+string(name), limit)
}
