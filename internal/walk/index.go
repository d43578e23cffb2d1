package walk

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	maxIndexSize = 256 << 20
	// maxGrowth bounds the names by the size of the file, in which they may share their start.
	maxGrowth = 8
)

// index is the files that a repository tracks, which no rule hides. It is read
// here, on first need, because git could run a program that the repository names.
type index struct {
	top   string          // ending in a slash
	names func() []string // sorted, relative to top
}

func newIndex(top, gitDir string) *index {
	return &index{top, sync.OnceValue(func() []string {
		path := filepath.Join(gitDir, "index")
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxIndexSize {
			return nil
		}
		data, _ := os.ReadFile(path) // with no index, the rules alone decide
		return parseIndex(data)
	})}
}

// tracks reports whether path is tracked, or is a folder with a tracked file under it.
func (x *index) tracks(path string) bool {
	if x == nil {
		return false
	}
	name, names := strings.TrimPrefix(path, x.top), x.names()
	_, found := slices.BinarySearch(names, name)
	next, _ := slices.BinarySearch(names, name+"/")
	return found || next < len(names) && strings.HasPrefix(names[next], name+"/")
}

// parseIndex reads versions 2 to 4 of gitformat-index(5), with SHA-1 names.
// Anything else gives no names.
func parseIndex(data []byte) (names []string) {
	const (
		headerSize = 12
		fixedSize  = 62 // of an entry, ending in its flags
		extended   = 0x4000
		lengthMask = 0xfff
	)
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	data = data[headerSize:]
	previous, room := "", maxGrowth*len(data)
	for range count {
		if len(data) < fixedSize+2 {
			return nil
		}
		flags, at, shared := binary.BigEndian.Uint16(data[fixedSize-2:]), fixedSize, 0
		if flags&extended != 0 {
			at += 2
		}
		if version == 4 { // a name is the one before, less some bytes, and a new ending
			dropped, size := offsetNumber(data[at:])
			at, shared = at+size, len(previous)-dropped
		}
		length := bytes.IndexByte(data[at:], 0)
		if length < 0 || shared < 0 || min(shared+length, lengthMask) != int(flags&lengthMask) {
			return nil
		}
		if room -= shared + length; room < 0 {
			return nil
		}
		previous = previous[:shared] + string(data[at:at+length])
		names = append(names, previous)
		if at += length + 1; version != 4 {
			at = (at + 7) &^ 7
		}
		data = data[min(at, len(data)):]
	}
	return names
}

// offsetNumber reads git's variable-width number, of which a path needs at most three bytes.
func offsetNumber(data []byte) (n, size int) {
	n = -1
	for _, b := range data[:min(3, len(data))] {
		n, size = (n+1)<<7|int(b&0x7f), size+1
		if b&0x80 == 0 {
			break
		}
	}
	return max(n, 0), size
}
