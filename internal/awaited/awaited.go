// Package awaited lets a fake server, and the test that drives it, wait for each other's changes.
package awaited

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
)

// patience only turns a hang into a failure.
const patience = 60 * time.Second

// Lock is a mutex whose holder may wait for a condition. The zero value is ready.
type Lock struct {
	mu      sync.Mutex
	changed chan struct{}
}

// Do runs change under the lock, and wakes whoever waits.
func (l *Lock) Do(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

// Wait runs ready under the lock after each change, until it holds or ctx ends. It reports which.
func (l *Lock) Wait(ctx context.Context, ready func() bool) bool {
	for {
		changed, ok := l.look(ready)
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func (l *Lock) look(ready func() bool) (<-chan struct{}, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.changed, ready()
}

// Require is Wait for a test, which fails with what describe says, under the lock.
func (l *Lock) Require(t testing.TB, ready func() bool, describe func() string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if !l.Wait(ctx, ready) {
		var what string
		l.Do(func() { what = describe() })
		t.Fatalf("waited in vain for %s", what)
	}
}

// First returns the first item that ok accepts, once a list under the lock has one.
// If none comes, the test fails with what it waited for and a line for each item.
func First[T any](t testing.TB, l *Lock, items *[]T, what string, ok func(T) bool, line func(T) string) (found T) {
	t.Helper()
	l.Require(t, func() bool {
		i := slices.IndexFunc(*items, ok)
		if i >= 0 {
			found = (*items)[i]
		}
		return i >= 0
	}, func() string {
		for _, item := range *items {
			what += fmt.Sprintf("\nthere is: %.200q", line(item))
		}
		return what
	})
	return found
}
