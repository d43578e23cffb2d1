package actors

import (
	"testing"
	"time"
)

func TestAClockSetBackNeitherFiresATimerEarlyNorAgain(t *testing.T) {
	script := acts{"hour": func(_ *puppet, s *Step) { s.At(s.Now().Add(time.Hour), alarm{"hour"}) }}
	inWorld(t, script, func(_ *testing.T, w *world) {
		w.tell("hour")
		w.skew.Add(-int64(time.Hour))
		time.Sleep(119 * time.Minute)
		w.wantHeard("puppet/a", "hour")
		time.Sleep(2 * time.Minute)
		w.wantHeard("puppet/a", "hour", "alarm{hour}")

		w.skew.Add(-int64(time.Hour))
		w.crash()
		time.Sleep(2 * time.Hour)
		w.wantHeard("puppet/a", "hour", "alarm{hour}")
	})
}

func TestAClockSetBackDoesNotLengthenAWait(t *testing.T) {
	script := acts{"hour": func(_ *puppet, s *Step) { s.After(time.Hour, alarm{"hour"}) }}
	inWorld(t, script, func(_ *testing.T, w *world) {
		w.tell("hour")
		w.skew.Add(-int64(8 * time.Hour))
		w.crash()
		time.Sleep(59 * time.Minute)
		w.wantHeard("puppet/a", "hour")
		time.Sleep(2 * time.Minute)
		w.wantHeard("puppet/a", "hour", "alarm{hour}")
	})
}
