package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"kalo/internal/clip"
)

const defaultLines = 2000

// pageReaders are reused, as a page is far larger than most files.
var pageReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxResult+1) }}

// page returns the part of a text that args ask for. It holds one page in
// memory, however long the text or its lines are.
func page(ctx context.Context, text io.Reader, args readArgs) (string, error) {
	r, _ := pageReaders.Get().(*bufio.Reader)
	defer pageReaders.Put(r)
	defer r.Reset(nil)
	r.Reset(text)
	first := max(args.Offset, 1)
	passed, err := skipLines(ctx, r, first-1)
	if err != nil {
		return "", err
	}
	if err := skipInLine(ctx, r, args.Skip); err != nil {
		return "", err
	}
	window, err := r.Peek(maxResult + 1)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case len(window) == 0 && first == 1 && args.Skip == 0:
		return "[The file is empty.]", nil
	case len(window) == 0:
		return "", fmt.Errorf("that is past the end of %s, which has %d lines", args.Path, max(passed, 1))
	}

	size, lines := wholeLines(window, cmp.Or(args.Limit, defaultLines))
	footer := ""
	switch {
	case lines == 0:
		size = len(clip.Head(window, maxResult))
		footer = fmt.Sprintf("\n[Line %d is cut after byte %d. For more, use offset=%d skip=%d.]", first, args.Skip+size, first, args.Skip+size)
	case size < len(window):
		footer = fmt.Sprintf("\n[Lines %d-%d. For more, use offset=%d.]", first, first+lines-1, first+lines)
	}
	if !utf8.Valid(window[:size]) {
		footer += "\n[This file is not UTF-8 (GBK, perhaps), so some characters show as \uFFFD. To read them, convert it with iconv.]"
	}
	return validText(withLF(string(window[:size]))) + footer, nil
}

// wholeLines measures the lines that fit a page: at most limit, in maxResult bytes.
func wholeLines(window []byte, limit int) (size, lines int) {
	for line := range bytes.Lines(window) {
		if lines == limit || size+len(line) > maxResult {
			break
		}
		size, lines = size+len(line), lines+1
	}
	return size, lines
}

// skipLines passes over n lines, or as many as there are, and says how many.
func skipLines(ctx context.Context, r *bufio.Reader, n int) (int, error) {
	passed, begun := 0, false
	for passed < n && ctx.Err() == nil {
		part, err := r.ReadSlice('\n')
		switch {
		case err == nil:
			passed, begun = passed+1, false
		case errors.Is(err, bufio.ErrBufferFull):
			begun = true
		case errors.Is(err, io.EOF) && (begun || len(part) > 0):
			return passed + 1, nil
		case errors.Is(err, io.EOF):
			return passed, nil
		default:
			return passed, err
		}
	}
	return passed, ctx.Err()
}

// skipInLine passes over n bytes of the current line, or all of it but its end.
func skipInLine(ctx context.Context, r *bufio.Reader, n int) error {
	for n > 0 && ctx.Err() == nil {
		part, err := r.Peek(min(n, r.Size()))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		part, _, ended := bytes.Cut(part, []byte("\n"))
		if _, err := r.Discard(len(part)); err != nil || ended || len(part) == 0 {
			return err
		}
		n -= len(part)
	}
	return ctx.Err()
}
