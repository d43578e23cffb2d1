package rpc

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"kalo/internal/fault"
)

// A peer is the client's end of a Conn, in a synctest bubble.
type peer struct {
	*Conn
	inbox chan string
}

type job struct {
	Takes time.Duration `json:"takes"`
}

func newPeer(t *testing.T, s Subscribe) *peer {
	r := NewRegistry()
	for _, name := range []string{"send", "get"} {
		Method(r, name, func(ctx context.Context, j job) (Empty, error) {
			select {
			case <-time.After(j.Takes):
				return Empty{}, nil
			case <-ctx.Done():
				return Empty{}, ctx.Err()
			}
		})
	}
	p := &peer{inbox: make(chan string, 4*maxPending)}
	p.Conn = NewConn(r, s, func(_ context.Context, message []byte) error {
		time.Sleep(time.Microsecond) // lets anything overtake that can
		p.inbox <- summarise(message)
		return nil
	})
	t.Cleanup(p.Close)
	return p
}

// summarise gives a response's id, then its error code; or a notification's parameters.
func summarise(message []byte) string {
	var f frame
	switch err := json.Unmarshal(message, &f); {
	case err != nil:
		return "batch"
	case f.Error != nil:
		return fmt.Sprintf("%s %s", f.ID, f.Error.Data.Code)
	case f.ID != nil:
		return string(f.ID)
	default:
		return f.Method + " " + string(f.Params)
	}
}

func request(id int, method string, params any) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, encode(params))
}

// expect compares everything that the client gets in the next day.
func (p *peer) expect(t *testing.T, want ...string) {
	t.Helper()
	time.Sleep(24 * time.Hour)
	var got []string
	for len(p.inbox) > 0 {
		got = append(got, <-p.inbox)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the client got\n%q, want\n%q", got, want)
	}
}

func TestConnOrder(t *testing.T) {
	quick, slow := job{patience / 2}, job{time.Hour}
	tests := []struct {
		name           string
		requests, want []string
	}{
		{"quick calls run in the order sent", []string{request(1, "send", quick), request(2, "get", nil)}, []string{"1", "2"}},
		{"a slow call does not block another method", []string{request(1, "send", slow), request(2, "get", nil)}, []string{"2", "1"}},
		{"calls of one method keep their order, however slow", []string{request(1, "send", slow), request(2, "send", nil), request(3, "get", nil)}, []string{"3", "1", "2"}},
		{"a batch keeps its place among them", []string{request(1, "send", slow), "[" + request(2, "send", slow) + "," + request(3, "send", nil) + "]", request(4, "send", nil)}, []string{"1", "batch", "4"}},
		{"a malformed request harms no other", []string{"{", request(2, "get", nil)}, []string{"null invalid", "2"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newPeer(t, nil)
				for _, r := range tt.requests {
					p.Accept([]byte(r))
				}
				p.expect(t, tt.want...)
			})
		})
	}
}

func TestABurstOfCallsIsAllAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPeer(t, nil)
		var want []string
		for id := range 3 * maxPending {
			p.Accept([]byte(request(id, "send", job{time.Second})))
			want = append(want, fmt.Sprint(id))
		}
		p.expect(t, want...)
	})
}

func TestCloseFinishesQuickCallsAndCancelsSlowOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPeer(t, nil)
		p.Accept([]byte(request(1, "send", job{closingGrace / 2})))
		p.Accept([]byte(request(2, "get", job{time.Hour})))
		p.Close()
		p.Accept([]byte(request(3, "send", nil)))
		p.expect(t, "1", "2 internal")
	})
}

// A script is a stream whose every step is a function.
type script struct {
	steps  chan func() (Event, error)
	closed bool
}

func newScript(steps ...func() (Event, error)) *script {
	s := &script{steps: make(chan func() (Event, error), 10)}
	for _, step := range steps {
		s.steps <- step
	}
	return s
}

func (s *script) Next(ctx context.Context) (Event, error) {
	select {
	case step := <-s.steps:
		return step()
	case <-ctx.Done():
		return Event{}, ctx.Err()
	}
}

func (s *script) Close() { s.closed = true }

func emit(actor string) func() (Event, error) {
	return func() (Event, error) { return Event{Actor: actor, Type: "t", Data: json.RawMessage{}}, nil }
}

func emitted(actor string) string {
	return `event {"actor":"` + actor + `","type":"t","data":null}`
}

func TestANewSubscriptionReplacesTheOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		streams := map[string]*script{"a": newScript(emit("a")), "b": newScript(emit("b"))}
		p := newPeer(t, func(s Subscription) (Stream, error) {
			if s.After != nil {
				return nil, fault.TooOld.Errorf("reload")
			}
			return streams[s.Prefix], nil
		})
		// The slow call in the batch gives the event every chance to come first.
		p.Accept([]byte("[" + request(0, methodSubscribe, Subscription{Prefix: "a"}) + "," + request(1, "get", job{time.Hour}) + "]"))
		p.expect(t, "batch", emitted("a"))

		p.Accept([]byte(request(2, methodSubscribe, Subscription{After: new(uint64)})))
		p.expect(t, "2 too_old")
		streams["a"].steps <- emit("a")
		p.expect(t, emitted("a"))

		p.Accept([]byte(request(3, methodSubscribe, Subscription{Prefix: "b"})))
		p.expect(t, "3", emitted("b"))
		streams["a"].steps <- emit("a")
		p.expect(t)

		p.Close()
		if !streams["a"].closed || !streams["b"].closed {
			t.Error("a stream was left open")
		}
	})
}

func TestAClientIsToldWhenItsEventsStop(t *testing.T) {
	tests := []struct {
		name string
		step func() (Event, error)
		want string
	}{
		{"it fell behind the log", func() (Event, error) { return Event{}, fault.TooOld.Errorf("reload") }, `{"code":"too_old","message":"reload"}`},
		{"the stream panicked", func() (Event, error) { panic("bug") }, `{"code":"internal","message":"the events stopped through a bug in Kalo; the log has the details"}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newPeer(t, func(Subscription) (Stream, error) { return newScript(emit("a"), tt.step, emit("b")), nil })
				p.Accept([]byte(request(1, methodSubscribe, nil)))
				p.Accept([]byte(request(2, "get", job{time.Hour})))
				p.expect(t, "1", emitted("a"), "events.lost "+tt.want, "2")
			})
		})
	}
}
