//go:build peers && linux

package peers

import (
	"bytes"
	"slices"
	"strings"
	"sync"
)

// lines collects what a peer writes, so that it never waits for its reader.
type lines struct {
	mu      sync.Mutex
	partial []byte
	whole   []string
}

func (l *lines) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	parts := bytes.Split(append(l.partial, data...), []byte("\n"))
	for _, line := range parts[:len(parts)-1] {
		l.whole = append(l.whole, string(line))
	}
	l.partial = parts[len(parts)-1]
	return len(data), nil
}

// matching returns the whole lines so far that contain text.
func (l *lines) matching(text string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.whole), func(line string) bool { return !strings.Contains(line, text) })
}
