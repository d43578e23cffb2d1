package shell

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"kalo/internal/clip"
)

const (
	// maxOutput is how much of a stream a result holds: half from each end.
	maxOutput = 30_000

	// batch is how much is masked at a time, and so the longest line in which
	// a key is sure to be seen whole.
	batch = 256 << 10
)

// output collects a stream of any length in bounded memory. Text is masked
// before it is cut, so that no cut leaves half a key to be read.
type output struct {
	mask  func(string) string
	spill spill

	pending    []byte // not yet masked
	head, tail string
	size       int64
	garbled    bool // some bytes were not UTF-8
}

func (r *Runner) newOutput() *output {
	return &output{mask: r.options.Mask, spill: spill{dir: r.options.SpillDir}}
}

func (o *output) Write(p []byte) (int, error) {
	o.pending = append(o.pending, p...)
	if len(o.pending) >= batch {
		end := bytes.LastIndexByte(o.pending, '\n') + 1
		if end == 0 {
			end = len(clip.Head(o.pending, len(o.pending)-1)) // the last character may be incomplete
		}
		o.take(end)
	}
	return len(p), nil
}

// take moves the first n pending bytes on.
func (o *output) take(n int) {
	o.garbled = o.garbled || !utf8.Valid(o.pending[:n])
	text := o.mask(strings.ToValidUTF8(string(o.pending[:n]), "\uFFFD"))
	o.pending = append(o.pending[:0], o.pending[n:]...)
	o.size += int64(len(text))
	o.tail += text
	if o.size <= maxOutput {
		return
	}
	if o.head == "" {
		o.head = clip.Head(o.tail, maxOutput/2)
		text = o.tail // all so far
	}
	o.spill.write(text)
	o.tail = clip.Tail(o.tail, maxOutput/2)
}

// finish ends the stream and returns what the model is to read.
func (o *output) finish() string {
	o.take(len(o.pending))
	var note string
	if o.garbled {
		note = "\n[Some output is not UTF-8. If it is text, pipe it through iconv, as in: iconv -f GB18030 -t UTF-8]"
	}
	if o.head == "" {
		return o.tail + note
	}
	cut := o.size - int64(len(o.head)+len(o.tail))
	return fmt.Sprintf("%s\n[%d of %d bytes cut here; %s]\n%s", o.head, cut, o.size, o.spill.finish(), o.tail+note)
}
