package files

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"
	"unicode/utf8"

	"kalo/actors/tool/files/linesearch"
	"kalo/internal/clip"
	"kalo/internal/toolspec"
)

const (
	maxMatches    = 200
	maxMatchWidth = 300 // bytes shown of one line
	maxSearchers  = 8
	batchSize     = 64 // files
	grepTimeout   = time.Minute
)

type grepArgs struct {
	treeArgs
	Pattern    string `json:"pattern"`
	Glob       string `json:"glob"`
	IgnoreCase bool   `json:"ignore_case"`
	FilesOnly  bool   `json:"files_only"`
}

func (t *toolbox) grepTool() toolspec.Tool {
	return define(t, toolspec.Tool{
		Name:        "grep",
		Description: "Find lines matching an RE2 regex. ignored: in gitignored files too.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"pattern":{"type":"string"},"path":{"type":"string"},"glob":{"type":"string"},"ignore_case":{"type":"boolean"},"files_only":{"type":"boolean"},"ignored":{"type":"boolean"}},"required":["pattern"]}`),
	}, toolspec.Read, grep)
}

// search is one call of grep. Batches of files are searched in parallel but
// collected in the order of the walk, so the result is always the same.
type search struct {
	*place
	filesOnly bool
	idle      chan *linesearch.Searcher
	filling   *batch
	running   []*batch
	out       listing
	skipped   int // files that could not be searched to their end
}

// batch is files of one folder, which is then opened only once.
type batch struct {
	folder  string // relative to the place
	names   []string
	done    chan struct{}
	lines   []string
	skipped int
}

func grep(ctx context.Context, p *place, args grepArgs) (toolspec.Result, error) {
	pattern, err := linesearch.Compile(args.Pattern, args.IgnoreCase)
	if err != nil {
		return toolspec.Result{}, fmt.Errorf("%w; use RE2 syntax, with a backslash before punctuation that is meant literally", err)
	}
	filter, err := newNameFilter(p, args.Glob)
	if err != nil {
		return toolspec.Result{}, err
	}
	s := &search{place: p, filesOnly: args.FilesOnly, out: listing{limit: maxMatches}}
	s.idle = make(chan *linesearch.Searcher, min(runtime.GOMAXPROCS(0), maxSearchers))
	for range cap(s.idle) {
		s.idle <- pattern.NewSearcher()
	}
	ctx, cancel := context.WithTimeout(ctx, grepTimeout)
	err = s.run(ctx, args.Ignored, filter)
	cancel()
	for _, b := range s.running {
		<-b.done
	}

	result := s.out.result("No matches."+args.hint(), "use a narrower pattern, path or glob")
	if s.skipped > 0 {
		result.Text += fmt.Sprintf("\n[%d files were unreadable, or have a line over %d MiB.]", s.skipped, linesearch.MaxLine>>20)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		result.Text += "\n[The search ran out of time before its end; use a narrower path or glob.]"
	case err != nil && !errors.Is(err, fs.SkipAll):
		return toolspec.Result{}, err
	}
	return result, nil
}

func (s *search) run(ctx context.Context, ignored bool, filter nameFilter) error {
	if _, err := s.stat(); err == nil {
		s.filling = &batch{folder: "..", names: []string{filepath.Base(s.real)}}
	} else if err := s.walk(ctx, ignored, filter.mayEnter, func(name string, entry fs.DirEntry) error {
		if !entry.Type().IsRegular() || !filter.matches(name) {
			return nil
		}
		return s.add(ctx, path.Dir(name), entry.Name())
	}); err != nil {
		return err
	}
	if s.out.cut {
		return nil
	}
	s.start(ctx)
	return s.collect(ctx, 0)
}

func (s *search) add(ctx context.Context, folder, name string) error {
	if s.filling == nil || s.filling.folder != folder || len(s.filling.names) == batchSize {
		s.start(ctx)
		s.filling = &batch{folder: folder}
	}
	s.filling.names = append(s.filling.names, name)
	return s.collect(ctx, 16*cap(s.idle))
}

// start searches the batch that was being filled.
func (s *search) start(ctx context.Context) {
	b := s.filling
	if b == nil {
		return
	}
	b.done = make(chan struct{})
	s.running = append(s.running, b)
	go func() {
		searcher := <-s.idle
		defer func() {
			if recover() != nil {
				b.skipped++
			}
			s.idle <- searcher
			close(b.done)
		}()
		s.searchBatch(ctx, searcher, b)
	}()
}

// collect takes in the oldest batches, until at most keep are running.
func (s *search) collect(ctx context.Context, keep int) error {
	for len(s.running) > keep {
		b := s.running[0]
		s.running = s.running[1:]
		<-b.done
		if err := ctx.Err(); err != nil {
			return err
		}
		s.skipped += b.skipped
		for _, line := range b.lines {
			if err := s.out.add(line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) searchBatch(ctx context.Context, searcher *linesearch.Searcher, b *batch) {
	folder, err := s.root.OpenRoot(filepath.Join(s.rel, b.folder))
	if err != nil {
		b.skipped = len(b.names)
		return
	}
	defer folder.Close()
	for _, name := range b.names {
		if ctx.Err() != nil || len(b.lines) > maxMatches {
			return
		}
		if !s.guard.withholds(filepath.Join(s.real, b.folder, name)) && s.searchFile(ctx, searcher, b, folder, name) != nil {
			b.skipped++
		}
	}
}

func (s *search) searchFile(ctx context.Context, searcher *linesearch.Searcher, b *batch, folder *os.Root, name string) error {
	file, err := folder.OpenFile(name, openFlags, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || s.guard.isSecretFile(info) {
		return err
	}
	return searcher.Search(ctx, &textReader{file: file}, func(m linesearch.Match) bool {
		line := s.display(path.Join(b.folder, name))
		if !s.filesOnly {
			line = fmt.Sprintf("%s:%d:%s", line, m.Number, excerpt(m.Line, m.Start))
		}
		b.lines = append(b.lines, line)
		return !s.filesOnly && len(b.lines) <= maxMatches
	})
}

// textReader reads a file as text, and a binary one as empty. It judges by the
// first read, so plain text costs no copy and no further system call.
type textReader struct {
	file *os.File
	rest io.Reader
}

func (r *textReader) Read(buffer []byte) (int, error) {
	if r.rest != nil {
		return r.rest.Read(buffer)
	}
	n, err := r.file.Read(buffer)
	r.rest = r.file
	switch head := buffer[:n]; {
	case hasByteOrderMark(head):
		r.rest = decoded(io.MultiReader(bytes.NewReader(bytes.Clone(head)), r.file))
		return r.rest.Read(buffer)
	case isBinary(head):
		return 0, io.EOF
	}
	return n, err
}

// excerpt returns a line, or of a long one the part around a position.
func excerpt(line []byte, around int) string {
	if len(line) <= maxMatchWidth {
		return string(line)
	}
	start := max(0, around-maxMatchWidth/3)
	for start < around && !utf8.RuneStart(line[start]) {
		start++
	}
	part := clip.Head(line[start:], maxMatchWidth)
	return fmt.Sprintf("%s [bytes %d-%d of %d]", part, start, start+len(part), len(line))
}
