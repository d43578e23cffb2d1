// Package actortest runs a feature's actors on a fake clock and a store in memory, for tests only.
package actortest

import (
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"kalo/actors"
	"kalo/persistence"
)

// Kernel is what outlasts a restart: a disk, and what the user has been told.
type Kernel struct {
	// Memory is the store's disk. Replace it between Stop and Open.
	Memory *persistence.Memory

	t      *testing.T
	store  *persistence.Store
	system *actors.System

	mu       sync.Mutex
	notified []string
}

// Run calls test on a clock that starts at midnight UTC, and moves only when all is at rest.
func Run(t *testing.T, test func(*testing.T, *Kernel)) {
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // protoactor throttles its log on a timer
		test(t, &Kernel{t: t, Memory: persistence.NewMemory()})
	})
}

// Open returns a new system for a home, yet to be started.
func (k *Kernel) Open(home string) *actors.System {
	var err error
	k.store, err = persistence.Open(persistence.Options{Dir: "state", Memory: k.Memory, Fatal: func(err error) { panic(err) }})
	k.must(err)
	k.system = actors.New(k.store, actors.Options{Dir: home, Log: slog.New(slog.DiscardHandler)})
	return k.system
}

// Start starts the system with a kind, and an outbox for Notified.
func (k *Kernel) Start(kind actors.Kind) {
	k.must(k.system.Start(kind, actors.Kind{Name: actors.Outbox.Kind(), New: func(string) actors.Actor { return &outbox{k} }}))
}

// Stop stops the actors, then calls release, and then closes the store.
func (k *Kernel) Stop(release func()) {
	err := k.system.Stop()
	release()
	k.must(errors.Join(err, k.store.Close()))
}

// Notified returns the text of each notification so far.
func (k *Kernel) Notified() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.notified)
}

func (k *Kernel) must(err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}

type outbox struct{ k *Kernel }

func (o outbox) Handle(_ *actors.Step, msg actors.Message) error {
	o.k.mu.Lock()
	defer o.k.mu.Unlock()
	o.k.notified = append(o.k.notified, msg.(actors.Notification).Text)
	return nil
}
