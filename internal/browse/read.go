package browse

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kalo/internal/clip"
	"kalo/internal/fault"
)

const (
	maxTextBytes  = 512 << 10
	maxImageBytes = 8 << 20
)

// FilePreview is the result of workspace.read.
type FilePreview struct {
	Kind    string `json:"kind"`    // text, image, or binary for one that cannot be shown
	Content string `json:"content"` // the text, or the image as a data: address
	Size    int64  `json:"size"`
	Clipped bool   `json:"clipped"` // the text is only the start of the file
}

// Read returns a file for showing. An SVG or HTML file is text like any other.
func (b Browser) Read(_ context.Context, p WorkspacePath) (FilePreview, error) {
	w, name, err := b.open(p)
	if err != nil {
		return FilePreview{}, err
	}
	defer w.Close()
	info, err := w.Stat(name)
	if err != nil {
		return FilePreview{}, explain(p.Path, err)
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return FilePreview{}, fault.Invalid.Errorf("%s is not a plain file", p.Path)
	}
	f, err := w.Open(name)
	if err != nil {
		return FilePreview{}, explain(p.Path, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxImageBytes))
	if err != nil {
		return FilePreview{}, explain(p.Path, err)
	}

	preview := FilePreview{Kind: "binary", Size: info.Size()}
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // it replaces what is invalid
	switch kind := http.DetectContentType(data); {
	case !bytes.Contains(text, []byte{0}) && kind != "application/pdf":
		// Masked before it is cut, so that no key is cut in half and missed.
		masked := b.Mask(string(text))
		preview.Kind, preview.Clipped = "text", len(masked) > maxTextBytes
		preview.Content = clip.Head(masked, maxTextBytes)
	case strings.HasPrefix(kind, "image/") && info.Size() <= maxImageBytes:
		preview.Kind, preview.Content = "image", "data:"+kind+";base64,"+base64.StdEncoding.EncodeToString(data)
	}
	return preview, nil
}
