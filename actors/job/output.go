package job

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"strings"

	"kalo/internal/mask"
)

const maxLog = 8 << 20

// output takes all that a job prints to its log and its metrics, without secrets.
type output struct {
	log     *boundedFile
	meter   meter
	secrets []string

	held string // may be the start of a secret
	err  error  // the first failure to save
}

func newOutput(o order, trim func(*boundedFile) error) (*output, error) {
	matchers, err := compile(o.Rules)
	if err != nil {
		return nil, err
	}
	out := &output{secrets: o.Secrets, meter: meter{matchers: matchers}}
	if len(matchers) > 0 {
		if out.meter.file, err = createBounded(o.Folder.path(o.ID, metricsFile), maxMetrics, (*boundedFile).halve); err != nil {
			return nil, err
		}
	}
	out.log, err = createBounded(o.Folder.path(o.ID, logFile), maxLog, trim)
	return out, err
}

// Write never fails: a full disk must not end the job with a broken pipe.
func (o *output) Write(p []byte) (int, error) {
	text := mask.Text(o.held+string(p), o.secrets)
	sure := len(text)
	for _, secret := range o.secrets {
		for i := max(0, len(text)-len(secret)+1); i < sure; i++ {
			if strings.HasPrefix(secret, text[i:]) {
				sure = i
			}
		}
	}
	o.held = text[sure:]
	o.save([]byte(text[:sure]))
	return len(p), nil
}

func (o *output) save(p []byte) { o.err = cmp.Or(o.err, o.log.append(p), o.meter.read(p)) }

// Close saves what is left, and says why if any output was lost.
func (o *output) Close() error {
	o.save([]byte(o.held))
	return cmp.Or(o.err, o.meter.close(), o.log.close())
}

// boundedFile is a file of lines that loses its older half at a limit.
type boundedFile struct {
	file  *os.File
	limit int64
	trim  func(*boundedFile) error // calls halve

	size, dropped int64
}

func createBounded(path string, limit int64, trim func(*boundedFile) error) (*boundedFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	return &boundedFile{file: file, limit: limit, trim: trim}, err
}

// append adds p, which must be smaller than half of the limit.
func (b *boundedFile) append(p []byte) error {
	if b.size+int64(len(p)) > b.limit {
		if err := b.trim(b); err != nil {
			return err
		}
	}
	n, err := b.file.WriteAt(p, b.size)
	b.size += int64(n)
	return err
}

// halve works in place, and so needs no room on the disk.
func (b *boundedFile) halve() error {
	kept := make([]byte, b.size/2)
	if _, err := b.file.ReadAt(kept, b.size-int64(len(kept))); err != nil {
		// It was emptied by hand, which leaves nothing to keep.
		kept = nil
	}
	kept = kept[bytes.IndexByte(kept[:min(len(kept), maxLine)], '\n')+1:]
	if _, err := b.file.WriteAt(kept, 0); err != nil {
		return err
	}
	b.dropped += b.size - int64(len(kept))
	b.size = int64(len(kept))
	return b.file.Truncate(b.size)
}

func (b *boundedFile) close() error { return errors.Join(b.file.Sync(), b.file.Close()) }
