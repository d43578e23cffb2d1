package notes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"kalo/internal/fold"
	"kalo/internal/stamp"
)

// A read that stops short inside a sector has met the file's end, which saves asking again.
const sector = 512

// reader reads the files of a catalog. It keeps its buffers from one to the
// next, so a text that it returns is good only until then.
type reader struct {
	root   string
	pinned *os.File // the root, if it is open, which spares the system a walk to it for each file
	raw    []byte
	folded []byte
}

// borrow saves copying every note, and collecting the copies.
func borrow(buffer []byte) string { return unsafe.String(unsafe.SliceData(buffer), len(buffer)) }

// read returns the entry of a file, or nil if it is gone.
func (r *reader) read(name string) *entry {
	e := &entry{NoteInfo: NoteInfo{Path: name}, kind: kindOf(name)}
	info, err := os.Lstat(r.absolute(name))
	var data []byte
	if err == nil {
		e.size, e.Modified, e.readSoon = info.Size(), info.ModTime(), !stamp.Settled(info)
	}
	if err == nil && e.kind != imageFile {
		data, err = r.load(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	text, exact := decode(data)
	e.hash, e.length = xxhash.Sum64(text), len(r.fold(text))
	e.fill(borrow(text))
	for l := range linksIn(borrow(text)) {
		l.target = strings.Clone(l.target)
		e.links = append(e.links, l)
	}
	switch {
	case err != nil:
		e.Problem, e.readSoon = fmt.Sprintf("%s cannot be read: %v", name, cause(err)), true
	case e.kind != imageFile && e.size > MaxNoteBytes:
		e.Problem = errTooLarge(name).Error()
	case !exact:
		e.Problem = errNotUTF8(name).Error()
	}
	return e
}

// load returns what a file holds, or nothing for one that is too large.
// It does without os.File, which would add a third to the time of a first search.
func (r *reader) load(name string) ([]byte, error) {
	fd, err := r.open(name)
	if errors.Is(err, syscall.EINTR) {
		return r.load(name)
	}
	if err != nil {
		return nil, err
	}
	defer syscall.Close(fd) //nolint:errcheck // nothing was written
	for r.raw = r.raw[:0]; len(r.raw) <= MaxNoteBytes; {
		r.raw = slices.Grow(r.raw, 32<<10)
		switch n, err := syscall.Read(fd, r.raw[len(r.raw):cap(r.raw)]); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return nil, err
		case (n == 0 || n%sector != 0) && len(r.raw)+n < min(cap(r.raw), MaxNoteBytes+1):
			return r.raw[:len(r.raw)+n], nil
		default:
			r.raw = r.raw[:len(r.raw)+n]
		}
	}
	return nil, nil
}

func (r *reader) absolute(name string) string {
	return r.root + string(filepath.Separator) + filepath.FromSlash(name)
}

func (r *reader) fold(text []byte) string {
	r.folded = fold.Append(r.folded[:0], text)
	return borrow(r.folded)
}

// foldedText returns what a search looks through. A note that cannot be read
// has no text, and the catalog reports it.
func (r *reader) foldedText(e *entry) string {
	if e.scratch != nil {
		r.folded = slices.Grow(r.folded[:0], e.length)[:e.length]
		if _, err := e.scratch.ReadAt(r.folded, e.offset); err == nil {
			return borrow(r.folded)
		}
	}
	data, _ := r.load(e.Path)
	text, _ := decode(data)
	return r.fold(text)
}
