package actors

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"kalo/internal/rpc"
)

func TestAWatcherGetsExactlyItsOwnEventsAmongOthers(t *testing.T) {
	tests := []struct {
		name   string
		events int
		late   bool
	}{
		{"a few are read by number", 30, false},
		{"too many to remember are found again in the log", 2 * maxDueBacklog, false},
		{"a late watcher reads all pages from before it came", 3 * eventPage, true},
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
				if tt.late {
					stream = w.subscribe(0, "puppet/a")
				}
				if events, err := w.drain(stream); summarise(events) != string(want) || err != nil {
					t.Errorf("got %.200s(%v), want %.200s", summarise(events), err, want)
				}
			})
		})
	}
}

// Watchers come, read and stall at random, and each must get what it would by reading the whole log.
func TestSkippingOthersEventsLosesAndReordersNothing(t *testing.T) {
	type follower struct {
		prefix    string
		stream    rpc.Stream
		got, want string
	}
	paths := []string{"puppet/a", "puppet/ab", "puppet/b"}
	for seed := range uint64(20) {
		inWorld(t, nil, func(t *testing.T, w *world) {
			random := rand.New(rand.NewPCG(seed, 0))
			var followers []*follower
			var log []rpc.Event
			expect := func(e rpc.Event, among ...*follower) {
				for _, f := range among {
					if strings.HasPrefix(e.Actor, f.prefix) {
						f.want += summarise([]rpc.Event{e})
					}
				}
			}
			read := func(f *follower) {
				events, err := w.drain(f.stream)
				w.must(err)
				if f.got += summarise(events); f.got != f.want {
					t.Fatalf("with seed %d, %s\n got %s\nwant %s", seed, f.prefix, f.got, f.want)
				}
			}
			for turn := range 100 {
				path := paths[random.IntN(len(paths))]
				switch roll := random.IntN(10); {
				case roll == 0:
					after := random.IntN(len(log) + 1)
					f := &follower{prefix: path, stream: w.subscribe(uint64(after), path)}
					followers = append(followers, f)
					for _, e := range log[after:] {
						expect(e, f)
					}
				case roll == 1 && len(followers) > 0:
					read(followers[random.IntN(len(followers))])
				case roll < 4:
					e := rpc.Event{Actor: path, Type: fmt.Sprint("live", turn)}
					w.Publish(Path(path), e.Type, nil)
					expect(e, followers...)
				default:
					log = append(log, rpc.Event{Seq: uint64(len(log) + 1), Actor: path, Type: "said"})
					w.must(w.commit(func(tx txn) error { tx.emit(path, "said", []byte("0")); return nil }))
					expect(log[len(log)-1], followers...)
				}
			}
			for _, f := range followers {
				read(f)
			}
		})
	}
}

func TestAQuietWatcherOutlivesTheTrimmingOfOthersEvents(t *testing.T) {
	inWorld(t, emitting, func(t *testing.T, w *world) {
		quiet := w.subscribe(0, "puppet/b")
		w.tell("emit", "emit")
		w.trimAt(retention)
		w.must(w.Queue("puppet/b", "", order{"emit"}))
		if events, err := w.drain(quiet); summarise(events) != "3:said " || err != nil {
			t.Errorf("got %s(%v)", summarise(events), err)
		}
	})
}
