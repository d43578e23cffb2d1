package actors

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"kalo/internal/linefile"
	"kalo/persistence"
)

const (
	// appendDelay gathers the lines of quick steps under one sync of the file.
	appendDelay = 50 * time.Millisecond
	appendRetry = 5 * time.Second
)

// appender carries committed lines to their files, and then deletes them from the store.
type appender struct {
	sys     *System
	nudged  signal
	backlog backlog

	mu sync.Mutex
	// written holds the files whose last append succeeded in this run. Any other
	// may already have some of its pending lines.
	written map[string]bool
}

// Unwritten returns the committed lines that may not have reached a file yet.
// Call it before reading the file, and no line is missed.
func (s *System) Unwritten(file string) [][]byte { return textsOf(s.appender.backlog.of(file)) }

func textsOf(lines []persistence.Line) (texts [][]byte) {
	for _, line := range lines {
		texts = append(texts, line.Body)
	}
	return texts
}

// Flush writes every committed line to its file now. A line that cannot be
// written stays in the store, and holds up no other file.
func (s *System) Flush() error { return s.appender.flush() }

func (a *appender) nudge() { a.nudged.raise() }

func (a *appender) run(ctx context.Context) {
	var reported string
	for wait := appendDelay; ; {
		select {
		case <-a.nudged:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		err := a.flush()
		if err == nil {
			wait, reported = appendDelay, ""
			continue
		}
		if err.Error() != reported {
			a.sys.opts.Log.Error(err.Error())
		}
		wait, reported = appendRetry, err.Error()
		a.nudge()
	}
}

func (a *appender) flush() (failure error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	pending := a.backlog.all()
	if len(pending) == 0 {
		return nil
	}
	for file, lines := range pending {
		if err := a.write(file, lines); err != nil {
			failure = cmp.Or(failure, err)
			delete(pending, file)
		}
	}
	err := a.sys.commit(func(tx txn) error {
		for _, lines := range pending {
			for _, line := range lines {
				tx.DeleteLine(line.Number)
			}
		}
		return nil
	})
	if err != nil {
		clear(a.written)
		return err
	}
	a.backlog.drop(pending)
	return failure
}

func (a *appender) write(file string, lines []persistence.Line) error {
	add := linefile.AppendMissing
	if a.written[file] {
		add = linefile.Append
	}
	path := file
	if !filepath.IsAbs(file) {
		path = filepath.Join(a.sys.opts.Dir, file)
	}
	err := add(path, textsOf(lines))
	if a.written[file] = err == nil; err != nil {
		return fmt.Errorf("%w; the new lines are kept, and will be written once that is mended", err)
	}
	return nil
}
