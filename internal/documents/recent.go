package documents

import (
	"context"
	"crypto/sha256"
	"sync/atomic"
	"time"
)

// recentTime is how long the last document's text is kept: a model that pages
// through a long one asks for it again and again.
const recentTime = 2 * time.Minute

type extracted struct {
	sum  [sha256.Size]byte
	text string
}

var recent atomic.Pointer[extracted]

func (read reader) unlessRecent(ctx context.Context, data []byte) (string, error) {
	sum := sha256.Sum256(data)
	if last := recent.Load(); last != nil && last.sum == sum {
		return last.text, nil
	}
	text, err := read(ctx, data)
	if err != nil {
		return "", err
	}
	recent.Store(&extracted{sum, text})
	time.AfterFunc(recentTime, func() {
		if last := recent.Load(); last != nil && last.sum == sum {
			recent.CompareAndSwap(last, nil)
		}
	})
	return text, nil
}
