package trash

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"kalo/internal/atomicfile"
)

// maxLoose is how many contents of one batch get a file each. The rest share a
// pack, so that a whole repository costs one sync.
const maxLoose = 4

// store holds contents by their SHA-256. It lives for one hold of the lock.
type store struct {
	dir     string
	packs   []*pack // nil until needed
	writing *packWriter
	loose   int
	added   int64 // bytes not yet counted in the usage file
	buffer  bytes.Buffer
}

// errUnreadable marks a failure of the user's file, rather than of the trash.
var errUnreadable = errors.New("cannot be read")

// load reads the content of path, which is in state st, and sets st.Hash. The
// bytes are valid until the next load.
func (s *store) load(path string, st *state) ([]byte, error) {
	s.buffer.Reset()
	var err error
	if st.Kind == link {
		var target string
		target, err = os.Readlink(path)
		s.buffer.WriteString(target)
	} else {
		var f *os.File
		if f, err = os.OpenFile(path, os.O_RDONLY|openFlags, 0); err == nil {
			s.buffer.Grow(int(st.Stamp.Size) + bytes.MinRead)
			_, err = s.buffer.ReadFrom(io.LimitReader(f, st.Stamp.Size))
			_ = f.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w: %w", path, errUnreadable, errors.Unwrap(err))
	}
	sum := sha256.Sum256(s.buffer.Bytes())
	st.Hash = string(sum[:])
	return s.buffer.Bytes(), nil
}

// save stores the content of path and sets st.Hash.
func (s *store) save(path string, st *state) error {
	data, err := s.load(path, st)
	if err != nil {
		return err
	}
	return s.put(st.Hash, data)
}

func (s *store) loosePath(hash string) string {
	return filepath.Join(s.dir, "objects", fmt.Sprintf("%x", hash))
}

// put stores data. It is durable, and can be read back, after the next flush.
func (s *store) put(hash string, data []byte) error {
	if s.writing.has(hash) {
		return nil
	}
	if _, err := os.Lstat(s.loosePath(hash)); err == nil {
		return nil
	}
	if r, err := s.packed(hash); r != nil || err != nil {
		return err
	}
	if s.loose++; s.loose <= maxLoose {
		return s.putLoose(hash, data)
	}
	return s.putPacked(hash, data)
}

func (s *store) putLoose(hash string, data []byte) error {
	s.added += int64(len(data))
	return atomicfile.Write(s.loosePath(hash), data, 0o600)
}

func (s *store) putPacked(hash string, data []byte) (err error) {
	if s.writing == nil {
		if s.writing, err = newPackWriter(filepath.Join(s.dir, "packs")); err != nil {
			return err
		}
	}
	s.added += int64(len(data)) + rowSize
	return s.writing.add(hash, data)
}

// get returns the content with this hash, checked against it.
func (s *store) get(hash string) ([]byte, error) {
	data, err := os.ReadFile(s.loosePath(hash))
	if errors.Is(err, os.ErrNotExist) {
		var r *io.SectionReader
		if r, err = s.packed(hash); r != nil {
			data = make([]byte, r.Size())
			_, err = io.ReadFull(r, data)
		}
	}
	if sum := sha256.Sum256(data); err == nil && string(sum[:]) != hash {
		err = errors.New("its copy in the trash is missing or damaged")
	}
	return data, err
}

// packed finds content in the packs; the reader is nil if it is not there.
func (s *store) packed(hash string) (*io.SectionReader, error) {
	if err := s.openPacks(); err != nil {
		return nil, err
	}
	for _, p := range s.packs {
		if r := p.find(hash); r != nil {
			return r, nil
		}
	}
	return nil, nil
}

func (s *store) openPacks() error {
	if s.packs != nil {
		return nil
	}
	s.packs = []*pack{}
	for _, path := range list(filepath.Join(s.dir, "packs")) {
		if filepath.Ext(path) != packExt {
			continue
		}
		p, err := openPack(path)
		if err != nil {
			s.close()
			return err
		}
		s.packs = append(s.packs, p)
	}
	return nil
}

// flush makes all that was put durable.
func (s *store) flush() error {
	if s.added > 0 {
		u := readUsage(s.dir)
		u.bytes, s.added = u.bytes+s.added, 0
		if err := u.write(s.dir); err != nil {
			return err
		}
	}
	if s.writing == nil {
		return nil
	}
	defer s.close()
	return s.writing.finish()
}

// close drops what was not flushed. The store opens again as needed.
func (s *store) close() {
	for _, p := range s.packs {
		_ = p.file.Close()
	}
	if s.writing != nil {
		s.writing.discard()
	}
	s.packs, s.writing, s.buffer = nil, nil, bytes.Buffer{}
}

// list returns the paths in one of the trash's folders, which may not exist yet.
func list(dir string) []string {
	entries, _ := os.ReadDir(dir)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	return paths
}
