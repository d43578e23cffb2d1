package persistence

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAStagedChangeIsOnlyPreviewedUntilASync(t *testing.T) {
	tests := []struct {
		name string
		then func(*Store) error
	}{
		{"the next commit syncs it", func(s *Store) error { return s.Commit(create("b")) }},
		{"so does a commit that writes nothing", func(s *Store) error { return s.Commit(func(*Tx) error { return nil }) }},
		{"so does a staged change that has a sequel", func(s *Store) error {
			return s.Stage(func(tx *Tx) error { tx.Then(func() {}); return nil })
		}},
		{"alone, it is synced a moment later", func(*Store) error { time.Sleep(syncDelay); return nil }},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				memory := NewMemory()
				s := open(t, Options{Dir: "state", Memory: memory})
				defer s.Close()
				want := func(synced bool) {
					t.Helper()
					synctest.Wait()
					after := open(t, Options{Dir: "state", Memory: memory.AfterPowerCut()})
					defer after.Close()
					var previewed bool
					_ = s.Preview(func(v View) { previewed = v.Actor("a") != nil })
					if !previewed || has(s, "a") != synced || has(after, "a") != synced {
						t.Errorf("previewed %t, viewed %t, on disk %t; want true, %t, %[4]t", previewed, has(s, "a"), has(after, "a"), synced)
					}
				}
				if err := s.Stage(create("a")); err != nil {
					t.Fatal(err)
				}
				want(false)
				if err := tt.then(s); err != nil {
					t.Fatal(err)
				}
				want(true)
			})
		})
	}
}
