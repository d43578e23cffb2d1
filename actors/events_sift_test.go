package actors

import (
	"fmt"
	"testing"
)

func TestAWatcherGetsExactlyItsOwnEventsAmongOthers(t *testing.T) {
	tests := []struct {
		name   string
		events int
	}{
		{"a few are read by number", 30},
		{"too many to remember are found again in the log", 2 * maxDueBacklog},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, emitting, func(t *testing.T, w *world) {
				stream := w.subscribe(0, "puppet/a")
				var want []byte
				w.must(w.commit(func(tx txn) error {
					for seq := 1; seq <= tt.events; seq++ {
						path := "puppet/b"
						if seq%3 != 0 {
							path, want = "puppet/a", fmt.Appendf(want, "%d:said ", seq)
						}
						tx.emit(path, "said", []byte("0"))
					}
					return nil
				}))
				if events, err := w.drain(stream); summarise(events) != string(want) || err != nil {
					t.Errorf("got %.200s(%v), want %.200s", summarise(events), err, want)
				}
			})
		})
	}
}
