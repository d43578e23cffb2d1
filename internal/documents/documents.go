// Package documents turns PDF, Word, Excel and PowerPoint files into text.
//
// Nothing is loaded until a document is read, and it is let go afterwards.
package documents

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kalo/internal/fault"
)

// The limits on one document.
const (
	MaxBytes = 64 << 20 // the file

	maxUnpacked = 256 << 20 // the XML read from an Office file
	maxText     = 16 << 20
	maxDepth    = 200       // nested XML elements
	maxNodes    = 2_000_000 // XML elements held at once
	maxTime     = 2 * time.Minute
)

// refusal completes a sentence that begins with the file's name.
type refusal struct {
	code fault.Code
	text string
}

func (r refusal) Error() string { return r.text }

func tooLarge(limit string, args ...any) error {
	return refusal{fault.TooLarge, "is too large to read (" + fmt.Sprintf(limit, args...) + "); split it, or export the part that matters"}
}

func tooMuchText() error { return tooLarge("over %d MB of text", maxText>>20) }

func noText() error {
	return refusal{fault.Invalid, "has no text: it is empty, or scanned pictures; run it through OCR, or attach its pages as images"}
}

func encrypted() error {
	return refusal{fault.Invalid, "is encrypted; save a copy without the password and use that"}
}

// Extract returns the text of a document. ok is false if the file is not a
// PDF or Office document; an error is a sentence for the user that names it.
func Extract(ctx context.Context, name string, data []byte) (text string, ok bool, err error) {
	read := readerFor(strings.ToLower(filepath.Ext(name)), data)
	if read == nil {
		return "", false, nil
	}
	limited, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	if len(data) > MaxBytes {
		err = tooLarge("over %d MB", MaxBytes>>20)
	} else if text, err = read.unlessRecent(limited, data); err == nil {
		return strings.TrimSpace(text) + "\n", true, nil
	}
	if ctx.Err() != nil {
		return "", true, ctx.Err()
	}
	if limited.Err() != nil {
		err = tooLarge("it takes over %v", maxTime)
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return "", true, r.code.Errorf("%s %s", name, r.text)
	}
	return "", true, fault.Invalid.Errorf("%s is damaged (%w); open it in its own program and save it again", name, err)
}

type reader func(ctx context.Context, data []byte) (string, error)

// readerFor goes by content first, as chat apps often drop or mangle names.
func readerFor(ext string, data []byte) reader {
	office := slices.Contains([]string{".docx", ".xlsx", ".pptx", ".docm", ".xlsm", ".pptm"}, ext)
	switch {
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return readPDF
	case bytes.HasPrefix(data, []byte("PK\x03\x04")) && (office || isOffice(data)):
		return readOffice
	case bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1")):
		if office || slices.Contains([]string{".doc", ".xls", ".ppt", ".wps", ".et", ".dps"}, ext) {
			return refuseCompound
		}
	case ext == ".pdf":
		return readPDF
	case office:
		return readOffice
	}
	return nil
}

// refuseCompound explains a compound file, the container of both the old
// Office formats and the encrypted new ones.
func refuseCompound(_ context.Context, data []byte) (string, error) {
	stream := strings.Join(strings.Split("EncryptedPackage", ""), "\x00") // in UTF-16
	if bytes.Contains(data, []byte(stream)) {
		return "", encrypted()
	}
	return "", refusal{fault.Invalid, "is in the old binary Office format; save it as .docx, .xlsx, .pptx or PDF and use that"}
}
