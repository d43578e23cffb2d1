package evolver

import (
	"sync"
	"time"

	"kalo/actors/evolver/experiment"
	"kalo/actors/evolver/trace"
	"kalo/internal/fault"
)

// progressDelay gathers quick changes into one event.
const progressDelay = 100 * time.Millisecond

// run is a trace that this process has open. Effects and methods share it.
type run struct {
	ticket
	svc   *Service
	users int // guarded by svc.mu
	// lab is read on first use, which a pause or a hint never makes.
	lab   func() (lab, error)
	turns sync.Map // key → *sync.Mutex

	mu    sync.Mutex
	trace *trace.Writer
	// held keeps it open between effects, while the search is at work.
	held     bool
	progress *time.Timer // set while an event is due
	headline string      // as Changed last heard of it
}

// withRun lends use a run. Its trace is empty, or has the ticket's digest.
func withRun[T any](v *Service, t ticket, use func(*run) (T, error)) (result T, err error) {
	r, err := v.acquire(t)
	if err != nil {
		return result, err
	}
	defer v.release(r)
	if r.Digest != t.Digest {
		return result, errOtherDigest(t.place)
	}
	return use(r)
}

func errOtherDigest(p place) error {
	return fault.Conflict.Errorf("%s holds a run of other files than those approved; start this one under another name", p.path())
}

func (v *Service) acquire(t ticket) (*run, error) {
	id := t.id()
	v.mu.Lock()
	defer v.mu.Unlock()
	if r := v.open[id]; r != nil {
		r.users++
		return r, nil
	}
	w, err := trace.Open(t.path())
	if err != nil {
		return nil, err
	}
	if w.Records > 0 && w.Digest != t.Digest {
		w.Close()
		return nil, errOtherDigest(t.place)
	}
	w.TakeChanged()
	r := &run{ticket: t, svc: v, users: 1, trace: w}
	r.lab = sync.OnceValues(func() (lab, error) {
		e, err := experiment.Unseal(t.path(approvedDir), t.Digest)
		return lab{e, v, t.Dir, t.path()}, err
	})
	if v.open == nil {
		v.open = map[string]*run{}
	}
	v.open[id] = r
	return r, nil
}

func (v *Service) release(r *run) {
	v.mu.Lock()
	defer v.mu.Unlock()
	r.mu.Lock()
	held := r.held
	r.mu.Unlock()
	if r.users--; r.users > 0 || held {
		return
	}
	r.close()
	for id, open := range v.open {
		if open == r {
			delete(v.open, id)
		}
	}
}

func (r *run) close() {
	r.publish()
	r.trace.Close()
}

// locked lends use the tree, which nobody else changes meanwhile.
func (r *run) locked(use func(*trace.Tree) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return use(r.trace.Tree)
}

// note adds to the trace. The caller has the lock.
func (r *run) note(records ...trace.Record) error {
	if r.progress == nil {
		r.progress = time.AfterFunc(progressDelay, r.publish)
	}
	return r.trace.Append(r.svc.System.Now(), records...)
}

// record is note for a caller without the lock.
func (r *run) record(records ...trace.Record) error {
	return r.locked(func(*trace.Tree) error { return r.note(records...) })
}

// bank is record for what cost time or money.
func (r *run) bank(records ...trace.Record) error {
	if err := r.record(records...); err != nil {
		return err
	}
	return r.trace.Sync()
}

func (r *run) publish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.progress == nil {
		return
	}
	r.progress.Stop()
	r.progress = nil
	summary := summarize(r.place, r.trace.Tree, r.held)
	r.svc.System.Publish(r.actor(), EventProgress, SearchProgress{summary, compact(r.trace.TakeChanged())})
	if headline := summary.String(); headline != r.headline {
		r.headline = headline
		r.svc.Changed(summary.ID)
	}
}

// node returns a node as it is now.
func (r *run) node(id int) (n trace.Node, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if found := r.trace.Node(id); found != nil {
		return *found, true
	}
	return n, false
}

func (r *run) config() trace.Config {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trace.Config
}

// best returns the id of the best node, or -1.
func (r *run) best() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.trace.Best == nil {
		return -1
	}
	return r.trace.Best.ID
}

// turn waits until nobody else works on key: a node's id, or a program's hash.
func (r *run) turn(key any) (end func()) {
	mu, _ := r.turns.LoadOrStore(key, &sync.Mutex{})
	mu.(*sync.Mutex).Lock()
	return mu.(*sync.Mutex).Unlock
}
