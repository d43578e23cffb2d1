package memory

import (
	"testing"
	"testing/synctest"
	"time"

	"kalo/actors/session"
)

func TestARequestIsKnownForItsRetriesAndThenForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var v Service
		request := session.Occasion{Session: "trip", Entry: "e1"}
		if first, second := v.isRetry(request), v.isRetry(request); first || !second {
			t.Errorf("isRetry = %v, then %v", first, second)
		}
		time.Sleep(2 * time.Hour)
		if _, kept := v.traced.Load("trip"); kept {
			t.Error("the session is still in memory")
		}
	})
}
