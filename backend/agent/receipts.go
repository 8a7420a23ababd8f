package agent

import (
	"os"
	"path/filepath"
	"time"
)

// Receipts remember which calls the gate has allowed, from Codex's first hook
// to its second. Codex trusts each hook separately, so the second cannot assume
// that the first has run. A receipt that is lost only costs a prompt.
type Receipts struct {
	folder string
}

// NewReceipts returns the receipts of a call's session.
func NewReceipts(dataFolder string, call *Call) Receipts {
	return Receipts{filepath.Join(dataFolder, "receipts", digest(call.Caller.Session))}
}

// Leave records that a call was allowed.
func (r Receipts) Leave(receipt string) {
	if os.MkdirAll(r.folder, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(r.folder, receipt), nil, 0o600)
	}
}

// Take reports whether a call was allowed. It does so once.
func (r Receipts) Take(receipt string) bool {
	return os.Remove(filepath.Join(r.folder, receipt)) == nil
}

// Clear removes the session's receipts, and those of sessions that never said that they ended.
func (r Receipts) Clear() {
	_ = os.RemoveAll(r.folder)
	all := filepath.Dir(r.folder)
	sessions, _ := os.ReadDir(all)
	for _, session := range sessions {
		if info, err := session.Info(); err == nil && time.Since(info.ModTime()) > LongTimeout {
			_ = os.RemoveAll(filepath.Join(all, session.Name()))
		}
	}
}
