package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"kalo/internal/fault"
	"kalo/internal/stamp"
)

const (
	maxCachedBytes = 128 << 20 // of files; the one in use is kept whatever its size
	maxCacheIdle   = 5 * time.Minute
	sealSize       = 256
)

// Load returns the file's entries followed by the pending lines, which may repeat the
// file's last ones. A missing file is empty. Only what is new since the last call is parsed.
func (l *Library) Load(file string, pending [][]byte) (*Log, error) {
	log, size, err := l.readers.open(file).load(file, pending)
	if err != nil {
		l.readers.drop(file)
		return nil, fmt.Errorf("read the transcript: %w", err)
	}
	l.readers.account(file, size)
	return log, nil
}

// reader follows one file as it grows.
type reader struct {
	mu     sync.Mutex
	tree   tree
	stored cursor      // covers the whole lines of the file
	seen   fs.FileInfo // nil while there is no file
	offset int64       // where the whole lines end
	seal   []byte      // the bytes just before offset
	tail   []byte      // a last line with no newline, which may yet grow
}

func (r *reader) load(file string, pending [][]byte) (log *Log, size int64, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.catchUp(file); err != nil {
		return nil, 0, err
	}
	at := r.stored
	size = r.offset
	for _, line := range append([][]byte{r.tail}, pending...) {
		if len(line) > 0 {
			r.tree.add(&at, line)
			size += int64(len(line))
		}
	}
	return &Log{file: file, header: at.header, entries: slices.Clip(r.tree.entries[:at.count]), index: r.tree.index}, size, nil
}

func (r *reader) catchUp(file string) error {
	if info, err := os.Stat(file); err == nil && stamp.Same(r.seen, info) {
		return nil
	}
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		if r.seen != nil {
			r.reset()
		}
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if r.seen != nil && !r.onlyGrew(f, info) {
		r.reset()
	}
	if r.offset == 0 && isUTF16(f) {
		// Read as empty, it would be appended to in another encoding.
		return fault.Invalid.Errorf("%s is UTF-16; save it as UTF-8", file)
	}
	r.seen, r.tail = info, nil
	return eachLine(io.NewSectionReader(f, r.offset, info.Size()-r.offset), func(line []byte) bool {
		if !bytes.HasSuffix(line, []byte("\n")) {
			r.tail = bytes.Clone(line)
			return false
		}
		r.tree.add(&r.stored, line)
		r.offset += int64(len(line))
		r.seal = append(r.seal[:0], line[max(0, len(line)-sealSize):]...)
		return true
	})
}

func isUTF16(f *os.File) bool {
	var mark [2]byte
	_, _ = f.ReadAt(mark[:], 0) // a shorter file has no mark
	return mark == [2]byte{0xff, 0xfe} || mark == [2]byte{0xfe, 0xff}
}

// onlyGrew tells an append from a file that was replaced, cut, or rewritten in place.
func (r *reader) onlyGrew(f *os.File, info fs.FileInfo) bool {
	if !os.SameFile(r.seen, info) || info.Size() <= r.seen.Size() {
		return false
	}
	seal := make([]byte, len(r.seal))
	_, err := f.ReadAt(seal, r.offset-int64(len(seal)))
	return err == nil && bytes.Equal(seal, r.seal)
}

func (r *reader) reset() {
	r.tree, r.stored = tree{index: &index{}}, cursor{}
	r.seen, r.offset, r.seal, r.tail = nil, 0, nil, nil
}

// readerCache keeps the readers of recently used files.
type readerCache struct {
	limit int64

	mu     sync.Mutex
	byFile map[string]*cachedReader
	total  int64
}

type cachedReader struct {
	reader
	size   int64
	used   time.Time
	expiry *time.Timer
}

func (c *readerCache) open(file string) *reader {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, ok := c.byFile[file]
	if !ok {
		r = &cachedReader{expiry: time.AfterFunc(maxCacheIdle, func() { c.drop(file) })}
		r.reset()
		c.byFile[file] = r
	}
	r.used = time.Now()
	r.expiry.Reset(maxCacheIdle)
	return &r.reader
}

// account records the size of a file, and makes room for it.
func (c *readerCache) account(file string, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, ok := c.byFile[file]
	if !ok {
		return
	}
	c.total, r.size = c.total+size-r.size, size
	for c.total > c.limit && len(c.byFile) > 1 {
		oldest := ""
		for other, candidate := range c.byFile {
			if other != file && (oldest == "" || candidate.used.Before(c.byFile[oldest].used)) {
				oldest = other
			}
		}
		c.remove(oldest)
	}
}

func (c *readerCache) drop(file string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(file)
}

func (c *readerCache) remove(file string) {
	if r, ok := c.byFile[file]; ok {
		r.expiry.Stop()
		c.total -= r.size
		delete(c.byFile, file)
	}
}
