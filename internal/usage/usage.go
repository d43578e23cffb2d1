// Package usage counts model calls, and keeps the ledger that the daily budget
// is checked against: a file of JSON lines for each day.
package usage

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"kalo/internal/transcript"
)

// Spent adds up model calls.
type Spent struct {
	Calls  int     `json:"calls"`
	Input  int     `json:"input"` // cached tokens included
	Output int     `json:"output"`
	Cached int     `json:"cached"`
	Cost   float64 `json:"cost"`
}

// Of returns what one call spent; nothing, if u is nil.
func Of(u *transcript.Usage) Spent {
	if u == nil {
		return Spent{}
	}
	return Spent{1, u.Input + u.CacheRead + u.CacheWrite, u.Output, u.CacheRead, u.Cost.Total}
}

// Add adds more to s.
func (s *Spent) Add(more Spent) {
	*s = Spent{s.Calls + more.Calls, s.Input + more.Input, s.Output + more.Output, s.Cached + more.Cached, s.Cost + more.Cost}
}

// Tokens returns input and output together.
func (s Spent) Tokens() int { return s.Input + s.Output }

func (s Spent) String() string {
	calls := "calls"
	if s.Calls == 1 {
		calls = "call"
	}
	text := fmt.Sprintf("%d %s, %d tokens in (%d cached), %d out", s.Calls, calls, s.Input, s.Cached, s.Output)
	if s.Cost > 0 {
		text += fmt.Sprintf(", cost %.4f", s.Cost)
	}
	return text
}

// Record is one line of the ledger.
type Record struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Model   string    `json:"model"`
	Source  string    `json:"source"` // chat, subagent, judge or compaction
	Spent
}

// Line returns the record as JSON.
func (r Record) Line() []byte {
	line, _ := json.Marshal(r) // plain fields
	return line
}

func parseLine(line []byte) (r Record, ok bool) {
	err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &r)
	return r, err == nil
}

// File returns the ledger file of a day, relative to the home.
func File(day time.Time) string {
	return filepath.Join("agent", "usage", day.Format(time.DateOnly)+".jsonl")
}

// Ledger sums a day's file, reading each line once.
type Ledger struct {
	Home string

	mu     sync.Mutex
	seen   fs.FileInfo
	offset int64
	total  Spent
}

// Day returns what was spent on the day that holds the given time, in its zone.
func (l *Ledger) Day(day time.Time) (Spent, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f, err := os.Open(filepath.Join(l.Home, File(day)))
	if errors.Is(err, fs.ErrNotExist) {
		l.seen = nil
		return Spent{}, nil
	}
	if err != nil {
		return Spent{}, err
	}
	defer f.Close()

	info, err := f.Stat()
	if err != nil {
		return Spent{}, err
	}
	if !os.SameFile(l.seen, info) || l.seen.Name() != info.Name() || info.Size() < l.offset { // another day's, or a person has edited it
		l.offset, l.total = 0, Spent{}
	}
	l.seen = info
	lines := bufio.NewReader(io.NewSectionReader(f, l.offset, 1<<62))
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return l.total, nil
		}
		if err != nil {
			return Spent{}, err
		}
		l.offset += int64(len(line))
		if record, ok := parseLine(line); ok {
			l.total.Add(record.Spent)
		}
	}
}
