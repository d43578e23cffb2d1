package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/sjson"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
)

// Fork writes a new transcript, headed by h, that holds the path to leaf.
// Its parent session is the log's file, unless h names another.
func (l *Library) Fork(log *Log, leaf string, h Header) (file string, err error) {
	path := log.Path(leaf)
	if leaf != "" && len(path) == 0 {
		return "", fault.NotFound.Errorf("the session has no entry %q to fork from", leaf)
	}
	file = l.PathFor(h)
	if _, err := os.Lstat(file); err == nil {
		return "", fault.Conflict.Errorf("the session %q already exists", h.ID)
	}
	// An Entry holds only the fields that Kalo knows, so the lines come from the file.
	lines := map[uint64][]byte{}
	err = scan(log.file, func(line []byte) bool {
		lines[xxhash.Sum64(line)] = bytes.Clone(line)
		return true
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("fork the session: %w", err)
	}
	h.ParentSession = cmp.Or(h.ParentSession, log.file)
	out := append(h.Line(), '\n')
	for _, e := range path {
		line, err := upgrade(lines[e.checksum], e)
		if err != nil {
			return "", fmt.Errorf("fork entry %s: %w", e.ID, err)
		}
		out = append(append(out, line...), '\n')
	}
	return file, atomicfile.Write(file, out, 0o600)
}

// upgrade returns e's line in the current version, with the links that reading worked out.
func upgrade(line []byte, e *Entry) ([]byte, error) {
	if line == nil {
		return e.Line(), nil // it is still pending
	}
	var errs []error
	set := func(path string, value any) {
		var err error
		line, err = sjson.SetBytes(line, path, value)
		errs = append(errs, err)
	}
	set("id", e.ID)
	set("parentId", orNull(e.ParentID))
	switch e.Type {
	case TypeCompaction:
		set("firstKeptEntryId", e.FirstKeptEntryID)
	case TypeMessage:
		set("message.role", e.Message.Role)
	}
	return line, errors.Join(errs...)
}
