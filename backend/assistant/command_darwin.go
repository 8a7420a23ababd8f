package assistant

import "os"

func ownProgram() (string, error) { return os.Executable() }

// adoptOrphans cannot be done on macOS, where an orphan is found only by its session.
func adoptOrphans() error { return nil }
