// Package notes keeps a folder of Markdown notes, which the user may also edit,
// sync or keep in git.
//
// The files are the only truth. Whatever is overwritten or deleted is first
// copied to .trash/, and a change that was based on older content is refused.
// What Kalo writes is marked for review, here and not by the model.
//
// Searches, lists and links come from a catalog in memory. It is read at the
// first need, checked against the files at every use, and dropped when idle.
// A search that finds no catalog does not wait for one.
package notes

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// The limits of a library.
const (
	MaxNoteBytes = 8 << 20

	maxFileBytes    = 64 << 20 // of anything that must be copied to the trash
	maxFiles        = 300_000
	maxLibraryBytes = 1 << 30
)

// Inbox is the domain of what has not been filed yet.
const Inbox = "inbox"

// Options is what a Library works with. Every field may be left out.
type Options struct {
	// Now tells the time, in the user's zone.
	Now func() time.Time
	// Changed is called after notes have changed, by whatever hand.
	Changed func()
	// Scratch is the folder for a file as large as the notes; by default, the system's temporary one.
	Scratch string
}

// Library is one folder of notes. Its paths are relative to that folder, with
// slashes. It is safe for concurrent use.
type Library struct {
	dir     string
	scratch string
	now     func() time.Time
	changed func()

	writing sync.Mutex // orders changes to the files; taken before mu

	cataloged atomic.Bool  // a search would not wait long for mu
	skimming  sync.RWMutex // held by a search with no catalog, for which the reading of one pauses

	mu        sync.Mutex
	scanner   *scanner // nil while no catalog is held
	used      time.Time
	announced *catalog
	indexDue  bool // a write has changed what INDEX.md should say
	tending   bool
	timer     *time.Timer // of the next tend, if one is due
}

// Open returns the library in dir, which need not exist. It touches no file.
func Open(dir string, o Options) *Library {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Changed == nil {
		o.Changed = func() {}
	}
	return &Library{dir: dir, scratch: cmp.Or(o.Scratch, os.TempDir()), now: o.Now, changed: o.Changed}
}

// Dir returns the library's folder.
func (l *Library) Dir() string { return l.dir }

// Absolute returns where a path of the library is on disk.
func (l *Library) Absolute(path string) string { return filepath.Join(l.dir, filepath.FromSlash(path)) }
