package documents

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"kalo/internal/fault"
)

// maxPDFMemory bounds what PDFium may allocate, in WebAssembly's 64 KiB pages.
const maxPDFMemory = 512 << 20 / (64 << 10)

var (
	cacheDir atomic.Pointer[string]
	// pdfTurn lets one PDF be read at a time, to bound memory.
	pdfTurn = sync.OnceValue(func() chan struct{} { return make(chan struct{}, 1) })
)

// CacheIn names a folder under which the compiled PDF engine is kept between
// uses. Without one, every PDF takes seconds longer. The folder holds machine
// code, so commands must not be able to write to it. CacheIn does no I/O.
func CacheIn(dir string) {
	dir = filepath.Join(dir, "pdf-engine")
	cacheDir.Store(&dir)
}

// readPDF runs PDFium, the engine in Chrome, as WebAssembly with no access to files.
func readPDF(ctx context.Context, data []byte) (string, error) {
	select {
	case pdfTurn() <- struct{}{}:
		defer func() { <-pdfTurn() }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	defer debug.FreeOSMemory()
	pool, stop, err := startPDFium(ctx)
	if dir := cacheDir.Load(); err != nil && ctx.Err() == nil && dir != nil && os.RemoveAll(*dir) == nil {
		pool, stop, err = startPDFium(ctx) // the cache may have been damaged
	}
	if err != nil {
		return "", refusal{fault.Unavailable, fmt.Sprintf("cannot be read, as the PDF engine did not start (%v)", err)}
	}
	defer stop()
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return "", err
	}
	return pdfText(engine, data)
}

func startPDFium(ctx context.Context) (pool pdfium.Pool, stop func(), err error) {
	cache := wazero.NewCompilationCache()
	if dir := cacheDir.Load(); dir != nil {
		if onDisk, err := wazero.NewCompilationCacheWithDir(*dir); err == nil { // else only slower
			cache = onDisk
		}
	}
	pool, err = webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, 2), // which also lets ctx end the compilation
		MaxTotal: 1,
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		FSConfig: wazero.NewFSConfig(), // the default mounts the whole disk
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCloseOnContextDone(true).
			WithMemoryLimitPages(maxPDFMemory).
			WithCompilationCache(cache),
	})
	if err != nil {
		return nil, nil, errors.Join(err, cache.Close(ctx))
	}
	return pool, func() { _, _ = pool.Close(), cache.Close(ctx) }, nil
}

func pdfText(engine pdfium.Pdfium, data []byte) (string, error) {
	doc, err := engine.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return "", encrypted()
	} else if err != nil {
		return "", errors.New("it is not a whole PDF")
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.Document})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	hasText := false
	for i := range count.PageCount {
		text, err := pageText(engine, doc.Document, i)
		if err != nil {
			return "", fmt.Errorf("page %d cannot be read", i+1) // the cause is a WebAssembly stack
		}
		if hasText = hasText || text != ""; text == "" {
			text = "[This page has no text: it is blank or a picture.]"
		}
		fmt.Fprintf(&out, "## Page %d\n\n%s\n\n", i+1, text)
		if out.Len() > maxText {
			return "", tooMuchText()
		}
	}
	if !hasText {
		return "", noText()
	}
	return out.String(), nil
}

// pageText fetches a page at once; the library's GetPageText makes a call a character.
func pageText(engine pdfium.Pdfium, doc references.FPDF_DOCUMENT, index int) (string, error) {
	page, err := engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{
		Page: requests.Page{ByIndex: &requests.PageByIndex{Document: doc, Index: index}},
	})
	if err != nil {
		return "", err
	}
	defer func() { _, _ = engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: page.TextPage}) }()
	chars, err := engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: page.TextPage})
	if err != nil || chars.Count <= 0 {
		return "", err
	}
	got, err := engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: page.TextPage, Count: chars.Count})
	if err != nil {
		return "", err
	}
	// U+FFFE is PDFium's mark for a hyphen at the end of a line.
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\uFFFE", "-", "\x00", "").Replace(got.Text)), nil
}
