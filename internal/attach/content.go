package attach

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"kalo/internal/clip"
	"kalo/internal/documents"
	"kalo/internal/fault"
	"kalo/internal/transcript"
)

const (
	maxFileText    = 60_000  // bytes of one file's text in a message
	maxMessageText = 240_000 // bytes of all the files' text, shared evenly

	listOpen   = "<attachments>\n"
	listHint   = "The user attached these files; read_file opens them by path.\n"
	listClose  = "</attachments>"
	entryOpen  = `<file path="`
	entryClose = `" />`
	textOpen   = `<attachment path="`
	textClose  = "\n</attachment>"
)

// Content returns the user's message: the typed text with a list of the files,
// then a block for each. An image is an image block; any other file gives the
// start of its text. A file that cannot be read is an error that names it.
func Content(ctx context.Context, text string, paths []string) (transcript.Content, error) {
	if len(paths) > MaxFiles {
		return nil, fault.TooLarge.Errorf("a message takes at most %d attachments, not %d; send them in several messages", MaxFiles, len(paths))
	}
	var blocks transcript.Content
	var list strings.Builder
	for _, path := range paths {
		block, err := fileBlock(ctx, path, min(maxFileText, maxMessageText/len(paths)))
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, block)
		if block.Type == transcript.BlockText {
			list.WriteString(entryOpen + path + entryClose + "\n")
		}
	}
	if list.Len() > 0 {
		if text != "" {
			text += "\n\n"
		}
		text += listOpen + listHint + list.String() + listClose
	}
	if text == "" && len(blocks) > 0 {
		return blocks, nil // providers refuse an empty text block
	}
	return append(transcript.Text(text), blocks...), nil
}

func fileBlock(ctx context.Context, path string, limit int) (transcript.Block, error) {
	name := baseName(path)
	data, err := read(path)
	if err != nil {
		return transcript.Block{}, fault.Invalid.Errorf("cannot attach %s: %w", name, err)
	}
	switch mime := http.DetectContentType(data); mime {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		if len(data) > MaxImageBytes {
			return transcript.Block{}, fault.TooLarge.Errorf("%s is over the %d MB limit for an image; scale it down and attach it again", name, MaxImageBytes>>20)
		}
		return transcript.Block{Type: transcript.BlockImage, MimeType: mime, Data: base64.StdEncoding.EncodeToString(data)}, nil
	}
	text, ok, err := documents.Extract(ctx, name, data)
	if err != nil {
		return transcript.Block{}, err
	}
	var note string
	if !ok {
		text, note, ok = decode(data[:min(len(data), 4*maxFileText)])
	}
	if !ok {
		text = "[This file is not text; use a command to look inside it.]"
	}
	return transcript.Block{Type: transcript.BlockText, Text: textOpen + path + "\">\n" + excerpt(text, limit) + note + textClose}, nil
}

// read returns a file, up to one byte past the limit so that an excess shows.
func read(path string) ([]byte, error) {
	if strings.ContainsAny(path, "\r\n") {
		return nil, fault.Invalid.Errorf("its path has a line break; rename it")
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.Invalid.Errorf("it is a folder or a device; attach files one by one")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, MaxFileBytes+1))
}

// excerpt bounds text, at a line's end if it can, and says how to get the rest.
func excerpt(text string, limit int) string {
	// The file must not be able to end its own quotation.
	text = strings.ReplaceAll(text, "</attachment>", `<\/attachment>`)
	if len(text) <= limit {
		return strings.TrimSuffix(text, "\n")
	}
	text = clip.Head(text, limit)
	next := strings.Count(text, "\n") + 1
	if end := strings.LastIndexByte(text, '\n'); end > limit/2 {
		text = text[:end]
	}
	return fmt.Sprintf("%s\n[The file goes on. For the rest, call read_file with this path, from line %d.]", text, next)
}

// Split is the inverse of Content, for display: it returns what the user typed
// and the names of the listed files. Images have no names; they stay in content.
func Split(content transcript.Content) (text string, names []string) {
	var typed []string
	for _, block := range content {
		isFile := names != nil && strings.HasPrefix(block.Text, textOpen)
		if block.Type != transcript.BlockText || isFile {
			continue
		}
		rest, listed := cutList(block.Text)
		names = append(names, listed...)
		if rest != "" {
			typed = append(typed, rest)
		}
	}
	return strings.Join(typed, "\n"), names
}

// cutList removes the list of files that ends text, if there is one.
func cutList(text string) (rest string, names []string) {
	start := strings.LastIndex("\n"+text, "\n"+listOpen)
	if start < 0 || !strings.HasSuffix(strings.TrimSpace(text), listClose) {
		return text, nil
	}
	for line := range strings.Lines(text[start:]) {
		if path, ok := strings.CutPrefix(strings.TrimSpace(line), entryOpen); ok {
			names = append(names, baseName(strings.TrimSuffix(path, entryClose)))
		}
	}
	if names == nil {
		return text, nil
	}
	return strings.TrimSuffix(text[:start], "\n\n"), names
}
