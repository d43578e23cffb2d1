package trash

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"kalo/internal/atomicfile"
)

// A pack holds contents end to end, then a table of rows sorted by hash (hash,
// offset, size), then the number of rows. It never changes once it is named.
const (
	packExt = ".pack"
	rowSize = sha256.Size + 16
)

type pack struct {
	file  *os.File
	table io.ReaderAt
	rows  int
	finds int
}

// openPack opens a pack; one that is cut short reads as empty.
func openPack(path string) (*pack, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	p := &pack{file: f}
	var rows uint64
	end, err := f.Seek(-8, io.SeekEnd)
	if err == nil && binary.Read(f, binary.BigEndian, &rows) == nil && rows <= uint64(end)/rowSize {
		size := int64(rows) * rowSize
		p.rows, p.table = int(rows), io.NewSectionReader(f, end-size, size)
	}
	return p, nil
}

func (p *pack) row(i int) (hash string, content *io.SectionReader) {
	var row [rowSize]byte
	_, _ = p.table.ReadAt(row[:], int64(i)*rowSize) // a row that cannot be read matches no hash
	offset, size := binary.BigEndian.Uint64(row[sha256.Size:]), binary.BigEndian.Uint64(row[sha256.Size+8:])
	return string(row[:sha256.Size]), io.NewSectionReader(p.file, int64(offset), int64(min(size, MaxFileBytes)))
}

// find searches the table on disk, and in memory once that is the cheaper.
func (p *pack) find(hash string) *io.SectionReader {
	if p.finds++; p.finds == 32 && p.rows > 0 {
		table := make([]byte, p.rows*rowSize)
		if _, err := p.table.ReadAt(table, 0); err == nil {
			p.table = bytes.NewReader(table)
		}
	}
	i := sort.Search(p.rows, func(i int) bool {
		found, _ := p.row(i)
		return found >= hash
	})
	if i < p.rows {
		if found, content := p.row(i); found == hash {
			return content
		}
	}
	return nil
}

type packWriter struct {
	file  *os.File
	out   *bufio.Writer
	size  uint64
	spans map[string][2]uint64
}

// newPackWriter writes under a fixed name, so that crashes leave no pile.
func newPackWriter(dir string) (*packWriter, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(filepath.Join(dir, "unfinished"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	return &packWriter{file: f, out: bufio.NewWriterSize(f, 256<<10), spans: map[string][2]uint64{}}, nil
}

func (w *packWriter) has(hash string) bool {
	if w == nil {
		return false
	}
	_, ok := w.spans[hash]
	return ok
}

func (w *packWriter) add(hash string, data []byte) error {
	w.spans[hash] = [2]uint64{w.size, uint64(len(data))}
	w.size += uint64(len(data))
	_, err := w.out.Write(data)
	return err
}

func (w *packWriter) finish() error {
	var table []byte
	for _, hash := range slices.Sorted(maps.Keys(w.spans)) {
		table = append(table, hash...)
		table = binary.BigEndian.AppendUint64(table, w.spans[hash][0])
		table = binary.BigEndian.AppendUint64(table, w.spans[hash][1])
	}
	_, err := w.out.Write(binary.BigEndian.AppendUint64(table, uint64(len(w.spans))))
	if err = errors.Join(err, w.out.Flush(), w.file.Sync(), w.file.Close()); err != nil {
		return err
	}
	dir := filepath.Dir(w.file.Name())
	if err := os.Rename(w.file.Name(), filepath.Join(dir, rand.Text()+packExt)); err != nil {
		return err
	}
	return atomicfile.SyncDir(dir)
}

// discard removes an unfinished pack; after finish it does nothing.
func (w *packWriter) discard() {
	_ = w.file.Close()
	_ = os.Remove(w.file.Name())
}
