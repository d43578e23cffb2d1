package trash

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

type kind uint8

const (
	absent kind = iota
	file
	link
	folder
	opaque  // a folder whose content is not followed, such as node_modules
	unknown // something that cannot be saved: a device, a file brought in from elsewhere
)

// state is what stood at a path at one moment.
type state struct {
	Kind  kind
	Mode  fs.FileMode
	Hash  string // of a file's content or a link's target; empty if that is not saved
	Stamp stamp
	// Racy says that the file was read so soon after a change that another
	// change could leave the stamp as it is.
	Racy bool
}

// stamp changes whenever a file does.
type stamp struct {
	Size, Modified, Changed int64
	Inode, Links            uint64
}

// look returns the state of path, without reading its content.
func look(path string) (state, error) {
	now := time.Now()
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return state{}, nil
	} else if err != nil {
		return state{Kind: unknown}, err
	}
	s := state{Mode: info.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)}
	switch info.Mode().Type() {
	case 0:
		s.Kind = file
	case fs.ModeSymlink:
		s.Kind = link
	case fs.ModeDir:
		s.Kind = folder
		return s, nil
	default:
		return state{Kind: unknown}, nil
	}
	s.Stamp = stampOf(info)
	last, tick := max(s.Stamp.Modified, s.Stamp.Changed), 20*time.Millisecond
	if last%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second // FAT and other coarse clocks
	}
	s.Racy = now.Sub(time.Unix(0, last)) < tick
	return s, nil
}

func (s state) isDir() bool { return s.Kind == folder || s.Kind == opaque }

func (s state) hasContent() bool { return s.Kind == file || s.Kind == link }

// restorable reports whether the trash holds all it takes to bring s back.
func (s state) restorable() bool {
	return s.Kind == absent || s.Kind == folder || s.Hash != ""
}

// same reports whether going from s to other changes nothing that matters.
func (s state) same(other state) bool {
	switch {
	case s.isDir() && other.isDir():
		return s.Mode == other.Mode
	case s.Kind != other.Kind || s.Mode != other.Mode:
		return false
	case s.Hash != "" && other.Hash != "":
		return s.Hash == other.Hash
	}
	return s.Stamp == other.Stamp
}

// edit is the change of one path.
type edit struct {
	Path          string // absolute, with no link among its folders
	Before, After state
}

// trivial reports whether e leaves nothing to undo. The sockets and caches that
// come and go around a test run must not make its turn the one that undo picks.
func (e edit) trivial() bool {
	gone := func(s state) bool { return s.Kind == absent || s.Kind == unknown }
	return e.Before.same(e.After) || gone(e.Before) && (gone(e.After) || e.After.Kind == opaque)
}
