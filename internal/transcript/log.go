package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"
)

// Log is a snapshot of one transcript, safe for concurrent use.
// The slices that it returns are shared: append to them freely, but change no element.
type Log struct {
	file    string
	header  Header
	entries []*Entry
	index   *index
}

// Header returns the first line, or the zero Header if there is none.
func (l *Log) Header() Header { return l.header }

// Entries returns every entry, in file order.
func (l *Log) Entries() []*Entry { return l.entries }

// Leaf returns the id of the last entry, or "" if there is none.
func (l *Log) Leaf() string {
	if len(l.entries) == 0 {
		return ""
	}
	return l.entries[len(l.entries)-1].ID
}

// Entry returns the entry with this id, or nil.
func (l *Log) Entry(id string) *Entry {
	if l.index == nil {
		return nil
	}
	return l.index.among(len(l.entries), id)
}

// Path returns the entries from the root to leaf. It is empty if there is no such entry.
func (l *Log) Path(leaf string) []*Entry {
	e := l.Entry(leaf)
	if e == nil {
		return nil
	}
	if e.depth == e.position { // nothing has branched, so the path is the file
		return slices.Clip(l.entries[:e.position+1])
	}
	path := make([]*Entry, e.depth+1)
	for ; e != nil; e = e.parent {
		path[e.depth] = e
	}
	return path
}

// Title returns the session's latest name, else the first sentence that the user wrote.
func (l *Log) Title() string {
	var t titler
	for _, e := range l.entries {
		t.see(e)
	}
	return t.title()
}

// index finds entries by id. It only grows, so snapshots share it.
type index struct{ byID sync.Map }

// among looks for id in the first n entries.
func (x *index) among(n int, id string) *Entry {
	found, _ := x.byID.Load(id)
	if e, ok := found.(*Entry); ok && e.position < n {
		return e
	}
	return nil
}

// tree links lines into entries. It only appends, so snapshots share its memory.
type tree struct {
	entries []*Entry
	index   *index
}

// cursor is how far into a tree a reader's lines have led.
// Entries beyond it were pending once, and wait to be met again.
type cursor struct {
	header    Header
	hasHeader bool
	count     int
}

// add moves the cursor over one line, which is parsed only if it is new.
func (t *tree) add(at *cursor, line []byte) {
	line = trim(line)
	checksum := xxhash.Sum64(line)
	if at.count < len(t.entries) && t.entries[at.count].checksum == checksum {
		at.count++
		return
	}
	if at.hasHeader && t.index.among(at.count, gjson.GetBytes(line, "id").Str) != nil {
		return
	}
	r, ok := decode(line)
	switch {
	case !ok:
	case r.Type == typeHeader:
		if !at.hasHeader {
			at.header, at.hasHeader = r.header(), true
		}
	case t.index.among(at.count, r.ID) == nil:
		t.truncate(at.count)
		t.link(r, checksum)
		at.count++
	}
}

// truncate forgets pending entries that the file turned out not to hold.
func (t *tree) truncate(n int) {
	if n == len(t.entries) {
		return
	}
	t.entries, t.index = slices.Clip(t.entries[:n]), &index{}
	for _, e := range t.entries {
		t.index.byID.Store(e.ID, e)
	}
}

func (t *tree) link(r *record, checksum uint64) {
	e := new(r.Entry)
	e.position, e.checksum = len(t.entries), checksum
	e.ParentID = "" // a key in another case is decoded into it, and may name nothing
	if e.ID == "" {
		// The same at every reading, so that appended entries can name it as their parent.
		e.ID = fmt.Sprintf("%016x", xxhash.Sum64(fmt.Append(nil, checksum, e.position)))[:8]
	}
	if e.parent = t.parent(r.Parent); e.parent != nil {
		e.ParentID, e.depth = e.parent.ID, e.parent.depth+1
	}
	if i := r.FirstKeptEntryIndex - 1; e.FirstKeptEntryID == "" && i >= 0 && i < e.position {
		e.FirstKeptEntryID = t.entries[i].ID
	}
	e.forModel = e.ForModel()
	t.entries = append(t.entries, e)
	t.index.byID.Store(e.ID, e)
}

// parent looks only backwards, so there are no cycles. Where the parent is not named, or its
// line is damaged, the entry before stands in for it, and the earlier history stays in reach.
func (t *tree) parent(id json.RawMessage) *Entry {
	if len(t.entries) == 0 || bytes.Equal(id, []byte("null")) {
		return nil
	}
	if e := t.index.among(len(t.entries), gjson.ParseBytes(id).Str); e != nil {
		return e
	}
	return t.entries[len(t.entries)-1]
}
