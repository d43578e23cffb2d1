package persistence

import (
	"testing"
	"time"
)

func TestTrimsKeepCountOfTheLogBetweenThem(t *testing.T) {
	s := open(t, Options{Dir: "state", Memory: NewMemory()})
	defer s.Close()
	now := time.Now()
	steps := []struct {
		name   string
		add    int
		dated  time.Time
		since  time.Time
		oldest uint64
	}{
		{"what fits stays", 3, now, time.Time{}, 1},
		{"a trim with nothing new drops nothing", 0, now, time.Time{}, 1},
		{"new events push out the oldest", 3, now, time.Time{}, 3},
		{"age takes all but the newest", 0, now, now.Add(time.Second), 6},
		{"what age took makes room", 3, now, time.Time{}, 6},
		{"an event from a clock that is ahead stays", 1, now.AddDate(1, 0, 0), now.Add(time.Second), 10},
		{"but it shields none that follow", 2, now, now.Add(time.Second), 12},
	}
	for _, step := range steps {
		_ = s.Commit(func(tx *Tx) error {
			for range step.add {
				tx.AddEvent(Event{Payload: Payload{Body: make([]byte, 10_000)}, Time: step.dated})
			}
			return nil
		})
		if err := s.Trim(Retention{Since: step.since, EventBytes: 35_000}); err != nil {
			t.Fatal(err)
		}
		_ = s.View(func(v View) {
			if oldest := v.Events(1, 100)[0].Seq; oldest != step.oldest {
				t.Errorf("%s: the oldest event is %d, want %d", step.name, oldest, step.oldest)
			}
		})
	}
}
