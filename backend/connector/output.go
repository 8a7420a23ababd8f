package connector

import (
	"strings"
	"sync"

	"byleave/backend/present"
)

const (
	outputKept = 8 << 10
	// Shorter values, such as "true" or a port, are settings and not secrets.
	shortestSecret = 6
)

// outputTail keeps the end of a server's error stream.
type outputTail struct {
	secrets map[string]string

	mu   sync.Mutex
	tail []byte
	cut  bool
}

func (o *outputTail) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tail = append(o.tail, p...)
	if extra := len(o.tail) - outputKept; extra > 0 {
		o.tail, o.cut = o.tail[extra:], true
	}
	return len(p), nil
}

// String returns the output escaped, and without the server's secrets.
func (o *outputTail) String() string {
	o.mu.Lock()
	text, cut := string(o.tail), o.cut
	o.mu.Unlock()
	if cut {
		// The first line may start in the middle of a secret.
		_, text, _ = strings.Cut(text, "\n")
	}
	for _, secret := range o.secrets {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, present.Redacted)
		}
	}
	return present.Escape(present.Redact(strings.ReplaceAll(text, "\r\n", "\n")))
}
