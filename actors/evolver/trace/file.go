package trace

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"kalo/internal/fault"
)

// File is the name of the trace in a run's folder.
const File = "trace.jsonl"

const lockFile = ".lock"

// Read rebuilds the run in dir.
func Read(dir string) (*Tree, error) {
	tree, _, err := read(dir)
	return tree, err
}

func read(dir string) (tree *Tree, size int64, err error) {
	tree = &Tree{}
	size, err = scan(dir, tree.apply, func() { tree.Unreadable++ })
	return tree, size, err
}

// Events returns the raw events that another searcher recorded for a node.
func Events(dir string, node int) (events []json.RawMessage, err error) {
	_, err = scan(dir, func(r Record) {
		if r.Kind == EngineEvent && r.Node != nil && *r.Node == node {
			events = append(events, r.Event)
		}
	}, func() {})
	return events, err
}

// scan returns the size of the whole lines. A last one with no newline may yet grow.
func scan(dir string, use func(Record), unreadable func()) (size int64, err error) {
	f, err := os.Open(filepath.Join(dir, File))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	for lines := bufio.NewReaderSize(f, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return size, nil
		}
		if err != nil {
			return size, err
		}
		size += int64(len(line))
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) == 0 {
			continue
		}
		if r, ok := parse(line); ok {
			use(r)
		} else {
			unreadable()
		}
	}
}

// notFinite finds what Python writes for the numbers that JSON lacks.
var notFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([:,\[] ?)(NaN|-?Infinity)\b`) })

// parse leaves a field of an unexpected type empty, and reads the rest.
func parse(line []byte) (r Record, ok bool) {
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(line, &r)); broken {
		_ = json.Unmarshal(notFinite().ReplaceAll(line, []byte("${1}null")), &r)
	}
	return r, r.Kind != ""
}

// Writer is the right to add to a trace, which one process has at a time. It
// keeps its Tree in step with the file, and is not safe for concurrent use.
type Writer struct {
	*Tree
	lock *flock.Flock
	file *os.File
	size int64
}

// Open takes the trace in dir, and makes it if there is none.
func Open(dir string) (w *Writer, err error) {
	w = &Writer{lock: flock.New(filepath.Join(dir, lockFile))}
	// Busy holds the lock for a moment too.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if _, err := w.lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.Conflict.Errorf("another process is running %s; stop that one first", dir)
	} else if err != nil {
		return nil, err
	}
	if w.file, err = os.OpenFile(filepath.Join(dir, File), os.O_WRONLY|os.O_CREATE, 0o644); err == nil {
		w.Tree, w.size, err = read(dir)
	}
	if err == nil {
		err = w.file.Truncate(w.size) // a line that a crash has torn
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Busy reports whether some process has the trace in dir open for writing.
func Busy(dir string) bool {
	probe := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return !free && err == nil
}

// Append writes records, and applies them to the tree if all were written.
func (w *Writer) Append(now time.Time, records ...Record) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for i := range records {
		records[i].Seq, records[i].Time = w.Records+i, math.Round(float64(now.UnixMicro())/1e3)/1e3
		if err := encoder.Encode(records[i]); err != nil {
			return err
		}
	}
	if _, err := w.file.WriteAt(lines.Bytes(), w.size); err != nil {
		return fmt.Errorf("add to the trace: %w", errors.Join(err, w.file.Truncate(w.size)))
	}
	w.size += int64(lines.Len())
	for _, r := range records {
		w.apply(r)
	}
	return nil
}

// Sync makes what was appended survive a loss of power. It may run beside Append.
func (w *Writer) Sync() error { return w.file.Sync() }

// Close gives up the right.
func (w *Writer) Close() {
	_ = w.file.Close() // each write has been checked
	_ = w.lock.Close()
}
