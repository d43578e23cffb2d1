package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"kalo/internal/fault"
)

const scanTimeout = 15 * time.Minute

// The steps of a pairing by QR code.
const (
	stepWaiting = "waiting"
	stepScanned = "scanned"
	stepDigits  = "digits"
	stepFailed  = "failed"
)

// scan is a pairing by QR code. It implements Screen.
type scan struct {
	link   *link
	cancel context.CancelFunc
	digits chan string
	ready  chan struct{} // closed once there is a code or an outcome
	once   sync.Once
	shown  ChannelScan // guarded by link.mu
}

// Scan starts a pairing by QR code, in place of any under way, and returns the
// text of its first code. The channel starts by itself once the scan is confirmed.
func (h *Hub) Scan(ctx context.Context, name string) (qr string, err error) {
	l, err := h.link(name)
	if err != nil {
		return "", err
	}
	pairer, ok := l.service.(ScanPairer)
	if !ok {
		return "", fault.Invalid.Errorf("%s is not paired by QR code", l.Title)
	}
	if !h.Gateway.Serving {
		return "", fault.Unavailable.Errorf("pairing by QR code needs the server; start it with kalo serve")
	}
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), scanTimeout)
	s := &scan{link: l, cancel: cancel, digits: make(chan string, 1), ready: make(chan struct{})}
	l.replaceScan(s)
	h.scanning.Go(func() { s.run(lasting, pairer) })
	select {
	case <-s.ready:
	case <-ctx.Done():
		cancel()
		return "", ctx.Err()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.shown.QR == "" {
		return "", fault.Unavailable.Errorf("%s gave no QR code: %s", l.Title, cmp.Or(s.shown.Error, "it is paired already"))
	}
	return s.shown.QR, nil
}

func (l *link) replaceScan(s *scan) {
	defer l.changed()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.scan != nil {
		l.scan.cancel()
	}
	l.scan = s
}

func (l *link) cancelScan() { l.replaceScan(nil) }

func (s *scan) run(ctx context.Context, pairer ScanPairer) {
	defer s.cancel()
	err := s.pair(ctx, pairer)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = errors.New("nobody scanned the code in time")
	}
	var reason string
	if err != nil {
		reason = s.link.explain(err).Reason
	}
	s.update(func(shown *ChannelScan) {
		if err != nil {
			shown.Step, shown.Error = stepFailed, reason
		} else if s.link.scan == s {
			s.link.scan = nil
		}
	})
}

func (s *scan) pair(ctx context.Context, pairer ScanPairer) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("pairing failed: %v", failure)
		}
	}()
	account, err := pairer.Scan(ctx, accountOf(s.link.saved()), s)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return s.link.keep(account)
}

func (s *scan) update(change func(*ChannelScan)) {
	s.link.mu.Lock()
	change(&s.shown)
	s.link.mu.Unlock()
	s.once.Do(func() { close(s.ready) })
	s.link.changed()
}

func (s *scan) Show(text string) {
	s.update(func(shown *ChannelScan) { shown.Step, shown.QR = stepWaiting, text })
}

func (s *scan) Scanned() { s.update(func(shown *ChannelScan) { shown.Step = stepScanned }) }

func (s *scan) AskDigits(ctx context.Context) (string, error) {
	s.update(func(shown *ChannelScan) { shown.Step = stepDigits })
	select {
	case digits := <-s.digits:
		s.Scanned()
		return digits, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (l *link) enterDigits(digits string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.scan == nil || l.scan.shown.Step != stepDigits {
		return fault.Conflict.Errorf("%s is not asking for digits", l.Title)
	}
	select {
	case l.scan.digits <- strings.TrimSpace(digits):
	default: // a double click
	}
	return nil
}
