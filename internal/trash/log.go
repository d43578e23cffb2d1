package trash

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"kalo/internal/atomicfile"
)

// A log is a file of records that only grows. A record is a gob, as paths need
// not be UTF-8, framed so that one torn by a crash is seen and passed over:
//
//	length, checksum, gob, length, checksum
const frameEdge = 8

func frame(record any) ([]byte, error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(record); err != nil {
		return nil, err
	}
	edge := binary.BigEndian.AppendUint32(nil, uint32(body.Len()))
	edge = binary.BigEndian.AppendUint32(edge, crc32.ChecksumIEEE(body.Bytes()))
	return bytes.Join([][]byte{edge, body.Bytes(), edge}, nil), nil
}

// readFrame returns the gob that r starts with; r holds left more bytes.
func readFrame(r io.Reader, left int64) ([]byte, bool) {
	var edge [frameEdge]byte
	if _, err := io.ReadFull(r, edge[:]); err != nil {
		return nil, false
	}
	n := int64(binary.BigEndian.Uint32(edge[:]))
	if n == 0 || n+2*frameEdge > left {
		return nil, false
	}
	rest := make([]byte, n+frameEdge)
	_, err := io.ReadFull(r, rest)
	return rest[:n], err == nil && bytes.Equal(rest[n:], edge[:]) && crc32.ChecksumIEEE(rest[:n]) == binary.BigEndian.Uint32(edge[4:])
}

// scanLog visits the whole frames from an offset on, and returns where they end.
func scanLog(f *os.File, offset int64, visit func(body []byte) error) (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	r := bufio.NewReader(io.NewSectionReader(f, offset, info.Size()))
	for {
		body, ok := readFrame(r, info.Size()-offset)
		if !ok {
			return offset, nil
		}
		if err := visit(body); err != nil {
			return 0, fmt.Errorf("read %s: %w", f.Name(), err)
		}
		offset += int64(len(body)) + 2*frameEdge
	}
}

// readLog returns the records from an offset on, and where they end. A missing
// log is an empty one.
func readLog[T any](path string, offset int64) (records []T, end int64, err error) {
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	defer func() { _ = f.Close() }()
	end, err = scanLog(f, offset, func(body []byte) error {
		var record T
		err := gob.NewDecoder(bytes.NewReader(body)).Decode(&record)
		records = append(records, record)
		return err
	})
	return records, end, err
}

// appendLog adds a record durably, and returns where it ends. The log is known
// to be whole up to the offset sound.
func (s *store) appendLog(path string, sound int64, record any) (end int64, err error) {
	data, err := frame(record)
	if err != nil {
		return 0, err
	}
	// Content first: no record may name what a power cut could lose.
	s.added += int64(len(data))
	if err := s.flush(); err != nil {
		return 0, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if end, err = mend(f, sound); err != nil {
		return 0, err
	}
	if _, err = f.WriteAt(data, end); err == nil {
		err = f.Sync()
	}
	if err == nil && end == 0 {
		err = atomicfile.SyncDir(filepath.Dir(path))
	}
	return end + int64(len(data)), err
}

// mend cuts off a torn record and returns the log's length. It reads only the
// edges of the last record, unless they disagree.
func mend(f *os.File, sound int64) (int64, error) {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return 0, err
	}
	var head, tail [frameEdge]byte
	if _, err := f.ReadAt(tail[:], size-frameEdge); err == nil {
		n := int64(binary.BigEndian.Uint32(tail[:]))
		if _, err := f.ReadAt(head[:], size-n-2*frameEdge); err == nil && n > 0 && head == tail {
			return size, nil
		}
	}
	if size, err = scanLog(f, sound, func([]byte) error { return nil }); err != nil {
		return 0, err
	}
	return size, f.Truncate(size)
}
